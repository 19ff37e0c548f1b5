import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import norm

from edgesieve.forecast import posterior, predictive, priors
from edgesieve.forecast.mortality import Splits
from edgesieve.forecast.priors import Population
from edgesieve.forecast.selection_bias import Survivors
from edgesieve.stats.correlation import Dependence

INDEPENDENT = Dependence(0.0, 0.0, 0.0)


def model(sharpe, error=0.5):
    """Of independent records that cannot have changed on the way."""
    none = np.zeros(len(sharpe))
    ideas = posterior.Ideas(sharpe, none + error, np.arange(len(sharpe)), none + error, none, none)
    whole = Splits(*(np.array([none + value]) for value in (1, 1e-9, 0, 1)))
    return posterior.Model(ideas, INDEPENDENT, whole, sharpe)


def fit_posterior(sharpe, discarded=None):
    return model(sharpe).given(discarded)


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
    found = fit_posterior(true + rng.normal(0, 0.5, 300))
    assert found.weight @ found.population.share == pytest.approx(0.3, abs=0.05)
    assert found.weight @ found.population.mean == pytest.approx(2.0, abs=0.2)


def test_the_same_survivors_mean_less_after_more_trials():
    survivors = 0.5 * norm.isf((np.arange(15) + 0.5) / 500)  # the best 15 of 500 without skill
    assert fit_posterior(survivors).beliefs().expected_sharpe[0] > 1.0
    assert fit_posterior(survivors, 485).beliefs().expected_sharpe[0] < 0.3


def test_losers_left_in_the_file_are_not_read_as_a_tail():
    fair_sample = 0.5 * norm.isf((np.arange(40) + 0.5) / 40)
    assert fit_posterior(fair_sample, 460).beliefs().edge_probability.max() < 0.3


@pytest.mark.parametrize("kept", [1, 2])
def test_separate_searches_give_a_proper_density(kept):
    """The best of `kept` winners, integrated over all its values, has a probability of one."""
    noise = Population(*np.array([0, 1, 0.3, 0, 0, 1.0])[:, None, None])
    ratios = np.arange(-5, 7, 0.1)
    lifts = [Survivors(np.array([t]), np.ones(1), kept)._own_searches(noise)[3, 0] for t in ratios]
    assert np.exp(lifts) @ norm.pdf(ratios) * 0.1 == pytest.approx(1, abs=0.02)


def test_the_prior_on_the_count_sums_to_one_and_peaks_at_what_was_stated():
    stated = np.array([0.0, 0.7, 3.1, 25.0])
    sizes = priors.search_sizes(stated)
    assert sizes.sum(0) == pytest.approx(1, abs=0.01)
    assert priors.SEARCH_GRID[sizes[1:, 2].argmax()] == pytest.approx(3.1, abs=0.25)


@pytest.mark.parametrize("seed", range(6))
def test_more_trials_never_raise_the_odds_and_twice_as_many_lower_them_less_than_49_fold(seed):
    rng = np.random.default_rng(seed)
    tried = rng.normal(0, 0.5, 100) + rng.normal(1, 0.3, 100) * (rng.random(100) < seed / 6)
    found = model(np.sort(tried)[-rng.choice([20, 90]) :])
    kept = len(found.ideas.sharpe)
    odds = logit([min(found.given(kept * (2**n - 1)).any_edge, 1 - 1e-12) for n in range(12)])
    assert (np.diff(odds) <= 1e-9).all()
    assert (np.diff(odds) > -np.log(49)).all()


def test_draws_are_joint_whichever_strategies_are_asked_for_and_average_to_the_beliefs():
    found = fit_posterior(np.array([2.5, 1.0, 0.2, -0.3, 0.1, 1.6]), 10)
    draws = found.draw(np.arange(6))
    assert found.draw(np.array([4, 1])) == pytest.approx(draws[[4, 1]])
    assert draws.mean(1) == pytest.approx(found.beliefs().expected_sharpe, abs=0.03)


def test_reselection_tells_luck_from_skill():
    noise, rng = 0.5 * norm.isf((np.arange(100) + 0.5) / 100), np.random.default_rng(1)
    lucky = predictive.reselect(fit_posterior(noise), rng)
    skilled = predictive.reselect(fit_posterior(noise + 3 * (np.arange(100) % 10 == 5)), rng)
    assert lucky.pbo == pytest.approx(0.5, abs=0.1)
    assert lucky.decay > 0.8
    assert skilled.pbo < 0.02
    assert skilled.decay < 0.3


def test_the_cone_is_that_of_a_plain_simulation():
    rng = np.random.default_rng(2)
    year = predictive.cone(np.array([1.0]), 0.1, rng, compound=False)
    results = 0.1 * rng.lognormal(-(0.35**2) / 2, 0.35, 10**5) * rng.normal(1, 1, 10**5)
    expected = np.quantile(results, [0.1, 0.5, 0.9])
    assert [year.low[-1], year.median[-1], year.high[-1]] == pytest.approx(expected, abs=0.012)
    assert year.chance_of_loss == pytest.approx(norm.cdf(-1), abs=0.03)
    assert year.bad_drawdown < year.drawdown < 0


def test_crashes_deepen_the_bad_drawdown_and_leave_the_volatility():
    record = np.where(np.arange(5040) % 500 == 0, -30.0, np.resize([1.0, -1.0], 5040))
    falls, rate = predictive.crashes(record, 252)
    plain, crashy = (
        predictive.cone(np.array([1.5]), 1, np.random.default_rng(3), compound=False, **given)
        for given in ({}, {"falls": falls, "falls_per_year": rate})
    )
    assert rate == pytest.approx(11 / 20)
    assert crashy.bad_drawdown < 1.2 * plain.bad_drawdown
