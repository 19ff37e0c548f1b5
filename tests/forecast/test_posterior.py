import numpy as np
import pytest
from scipy.stats import norm

from edgesieve.forecast import posterior, predictive
from edgesieve.forecast.selection_bias import Population, Survivors
from edgesieve.stats.correlation import Dependence

INDEPENDENT = Dependence(0.0, 0.0, 0.0)


def fit_posterior(sharpe, discarded=0, error=0.5):
    none = np.zeros(len(sharpe))
    ideas = posterior.Ideas(sharpe, none + error, np.arange(len(sharpe)), none, none)
    return posterior.infer(ideas, discarded, INDEPENDENT)


def test_the_update_matches_bayes_rule_on_a_grid():
    share, mean, spread, observed, error = 0.2, 1.0, 0.4, 1.3, 0.5
    population = Population(*np.array([share, mean, spread, 0, 0, 1.0])[:, None, None])
    true = np.linspace(-3, 5, 8001)
    density = share * norm.pdf(true, mean, spread) * norm.pdf(observed, true, error) * 0.001
    real = density.sum() / (density.sum() + (1 - share) * norm.pdf(observed, 0, error))
    centre = np.average(true, weights=density)
    expected = real, centre, np.sqrt(np.average((true - centre) ** 2, weights=density))
    found = posterior.update(population, np.array([observed]), np.array([error]))
    assert np.ravel(found) == pytest.approx(expected)


def test_it_recovers_the_population_from_many_ideas():
    rng = np.random.default_rng(0)
    true = (np.arange(300) < 90) * rng.normal(2.0, 0.4, 300)
    population = fit_posterior(true + rng.normal(0, 0.5, 300)).population
    assert population.share.mean() == pytest.approx(0.3, abs=0.05)
    assert population.mean.mean() == pytest.approx(2.0, abs=0.2)


def test_the_same_survivors_mean_less_after_more_trials():
    survivors = 0.5 * norm.isf((np.arange(15) + 0.5) / 500)  # the best 15 of 500 without skill
    assert fit_posterior(survivors, 0).strategies()[1][0] > 1.0
    assert fit_posterior(survivors, 485).strategies()[1][0] < 0.3


def test_losers_left_in_the_file_are_not_read_as_a_tail():
    fair_sample = 0.5 * norm.isf((np.arange(40) + 0.5) / 40)
    assert fit_posterior(fair_sample, 460).strategies()[0].max() < 0.3


@pytest.mark.parametrize("kept", [1, 2])
def test_separate_searches_give_a_proper_density(kept):
    """The best of `kept` winners, integrated over all its values, has a probability of one."""
    noise = Population(*np.array([0, 1, 0.3, 0, 0, 1.0])[:, None, None])
    ratios = np.arange(-5, 7, 0.05)
    lifts = [Survivors(np.array([t]), np.ones(1), kept, 500)._own_searches(noise) for t in ratios]
    assert np.exp(np.ravel(lifts)) @ norm.pdf(ratios) * 0.05 == pytest.approx(1, abs=0.01)


def test_reselection_tells_luck_from_skill():
    noise, rng = 0.5 * norm.isf((np.arange(100) + 0.5) / 100), np.random.default_rng(1)
    lucky = predictive.reselect(fit_posterior(noise), rng)
    skilled = predictive.reselect(fit_posterior(noise + 3 * (np.arange(100) % 10 == 5)), rng)
    assert lucky.pbo == pytest.approx(0.5, abs=0.1)
    assert lucky.decay > 0.8
    assert skilled.pbo < 0.02
    assert skilled.decay < 0.3


def test_the_cone_is_centred_on_the_forecast():
    year = predictive.cone(np.array([1.0]), 0.1, np.random.default_rng(2), compound=False)
    expected = [0.1 - 0.128, 0.1, 0.1 + 0.128]
    assert [year.low[-1], year.median[-1], year.high[-1]] == pytest.approx(expected, abs=0.012)
    assert year.chance_of_loss == pytest.approx(norm.cdf(-1), abs=0.03)
    assert year.bad_drawdown < year.drawdown < 0
