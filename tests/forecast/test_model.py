"""The posterior's steps, by hand and against plain simulation from the priors."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from edgesieve.forecast import priors
from edgesieve.forecast.mortality import Splits
from edgesieve.forecast.posterior import POPULATIONS, Model, Posterior, fit_posterior, pool
from edgesieve.forecast.selection_bias import Survivors
from edgesieve.scoring.clustering import Clusters
from edgesieve.scoring.screen import screen
from edgesieve.stats.correlation import Dependence
from tests.portfolio.books import exact
from tests.portfolio.by_hand import universe

INDEPENDENT = Dependence(0.0, 0.0, 0.0)


def loners(count):
    return Clusters(np.arange(count), np.arange(count), np.ones(count))


def pair(correlation):
    return Clusters(np.zeros(2, int), np.zeros(2, int), np.array([1, correlation]))


def model(sharpe, fall=0.0):
    """Of records with an error of 0.5, whose last fifth was worse than the rest by `fall`."""
    sharpe, none = np.array(sharpe), np.zeros(len(sharpe))
    splits = Splits(*(np.array([none + value]) for value in (0.8, 4, fall, 1)))
    return Model(pool(sharpe, none + 0.5, loners(len(sharpe))), INDEPENDENT, splits, sharpe / 2)


def test_an_idea_is_its_variants_mean_by_precision_and_copies_add_little_certainty():
    ideas = pool(np.array([1.0, 2.0]), np.array([0.5, 1.0]), pair(0.75))
    assert ideas.sharpe == approx(0.8 * 1 + 0.2 * 2)
    assert ideas.error**2 == approx(0.4**2 + 0.2**2 + 2 * 0.75 * 0.4 * 0.2)


@pytest.mark.parametrize(
    ("gap", "real"), [(1.0, 1 - 0.125), (0.1, (2 * priors.VARIANT_SPREAD) ** 2)]
)
def test_variants_differ_only_as_far_as_they_differ_by_more_than_noise(gap, real):
    """Each one's gap from the mean has a variance of (1 - 0.75) / 2 by chance."""
    ideas, kept = pool(2 + np.array([gap, -gap]), np.ones(2), pair(0.75)), real / (real + 0.125)
    assert ideas.offset == approx([kept * gap, -kept * gap])
    assert ideas.offset_error**2 == approx(kept * 0.125)


def test_the_model_is_given_annual_ratios_with_smoothing_taken_out():
    values = exact([2, 1, 0], 0.1)
    scored = screen(universe(values), values, 3)
    scored = replace(scored, estimates=replace(scored.estimates, hidden_risk=np.full(3, 2.0)))
    found = fit_posterior(scored, loners(3), 5)
    assert found.model.ideas.sharpe * scored.smoothing == approx([2, 1, 0])
    assert found.model.ideas.error * scored.smoothing == approx(5**-0.5, rel=0.15)
    assert found.model.shrunk.mean() == approx(found.model.ideas.sharpe.mean())
    assert 0 < np.ptp(found.model.shrunk) < np.ptp(found.model.ideas.sharpe)
    assert found.ideas_tried == 8


@pytest.mark.parametrize("discarded", [None, 12])
def test_the_chance_of_any_edge_is_that_of_plain_draws_from_the_priors(discarded):
    sharpe = np.array([1.7, 1.1, 0.6, 0.3])
    survivors = Survivors(sharpe, np.full(4, 0.5), 4)
    normals, evidence = np.random.default_rng(0).standard_normal((4000, 6)), []
    sizes = priors.search_sizes(np.log([4.0]))[:, 0] if discarded else None
    for edges, prior in priors.HYPOTHESES.items():
        scale, by_search = survivors.likelihood(priors.population(normals, edges, INDEPENDENT))
        evidence.append(
            prior * np.exp(scale) @ (by_search @ sizes if discarded else by_search[:, 0])
        )
    found = model(sharpe).given(discarded)
    by_kind = np.add.reduceat(found.weight, [0, POPULATIONS[False], sum(POPULATIONS)])
    assert by_kind == approx(evidence / np.sum(evidence), rel=0.15)
    assert found.any_edge == approx(1 - by_kind[0])


def test_the_beliefs_about_an_edge_that_may_have_ended_are_those_of_its_draws():
    found = model([3.0, 3.0, 0.0, 0.2, -0.4], fall=np.array([0, 4.5, 0, 0, 0])).given(None)
    beliefs, draws = found.beliefs(), found.draw(np.arange(5))
    ended = beliefs.ended_probability
    assert ended[0] < 0.05 < ended[1]
    assert beliefs.edge_probability[:2] == approx(1 - ended[:2], abs=0.01)
    assert beliefs.expected_sharpe == approx(draws.mean(1), abs=0.06)
    assert beliefs.expected_edge[0] == approx(beliefs.expected_sharpe[0], rel=0.2)
    assert beliefs.expected_edge[1] < (1 - ended[1] / 2) * beliefs.expected_edge[0]
    assert beliefs.expected_edge.min() >= 0


def test_whatever_the_search_a_survivors_likelihood_is_a_density():
    noise = priors.Population(*np.array([0, 1, 0.3, 0, 0, 1.0])[:, None, None])
    sizes, total = priors.search_sizes(np.array([1.0, 3.0])), 0
    for ratio in np.arange(-4, 6, 0.05):
        scale, by_search = Survivors(np.array([ratio]), np.ones(1), 1).likelihood(noise)
        total += 0.05 * norm.pdf(0) * np.exp(scale) * by_search[0] @ sizes
    assert total == approx([1, 1], abs=0.08)


def test_the_beliefs_under_one_set_of_assumptions():
    """Edges are N(1, 0.5) and the rest lose 1. A ratio of 0.2 with an error of 0.5, in a variant
    0.3 better than its idea, is then N(0.6 + 0.3, 0.125) if it is an edge."""
    known = model([0.2])
    known.ideas.offset[:] = 0.3
    count = POPULATIONS[True] + 1
    population = priors.Population(*np.tile([0.2, 1, 0.5, -1, 0, 1], (count, 1)).T[..., None])
    found = Posterior(known, population, np.eye(count)[0], 1, 1.0)
    edge, plain = 0.2 * norm.pdf(0.2, 1, 0.5**0.5), 0.8 * norm.pdf(0.2, -1, 0.5)
    real = edge / (edge + plain)
    (ended,), (left,), (doubt,) = found._edges(np.arange(1)).endings.given(found.hazards)
    had = (1 - ended) * 0.9 + ended * left
    beliefs = found.beliefs()
    lives, changed = (1 - ended) * norm.cdf(0.9 / 0.125**0.5), ended * norm.sf(0.5, left, doubt)
    assert beliefs.edge_probability == approx(real * (lives + changed))
    assert beliefs.expected_edge == approx(real * had)
    assert beliefs.expected_sharpe == approx(real * had - (1 - real))
    draws = found.draw(np.arange(1))
    assert draws.mean() == approx(beliefs.expected_sharpe[0], abs=0.04)
    assert found.draw(np.arange(1), 0.25) == approx(draws + 0.25)


def test_the_best_of_a_complete_file_favour_the_assumptions_that_put_as_many_above_them():
    """The best 50 of 500 without skill, against noise of the right size and of twice that."""
    best = norm.isf((np.arange(50) + 0.5) / 500)
    noise = priors.Population(*np.array([[0, 1, 0.3, 0, 0, size] for size in (1, 2)]).T[..., None])
    scale, by_search = Survivors(best, np.ones(50), 500).likelihood(noise)
    right, wrong = scale + np.log(by_search[:, 0] + 1e-300)
    assert right - wrong > 25
