"""The forecast of a mix whose holdings' true Sharpe ratios are known."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from edgesieve.forecast.forecaster import Forecaster
from edgesieve.forecast.posterior import DRAWS
from edgesieve.forecast.priors import LEAST_DOUBT
from edgesieve.settings import Settings
from tests.portfolio.by_hand import candidates, mix

HALVES = mix(0.5, 0.5)


@dataclass
class Certain:
    """A posterior without doubt."""

    sharpe: np.ndarray

    def draw(self, strategies, added):
        return np.tile((self.sharpe[strategies] + added)[:, None], DRAWS)


def forecaster(offered, true_sharpe):
    places = np.arange(len(true_sharpe))
    return Forecaster(offered, places, Certain(np.array(true_sharpe)), Settings())


def test_the_ratio_is_the_holdings_mean_over_the_mixs_volatility():
    """Risks of 3 and 5 at a correlation of 0.5 make 7, and earn 3 x 2 + 5 x 0.3."""
    width = forecaster(candidates([1, 1], rho=0.5), [2, 0.3]).width(mix(3 / 8, 5 / 8))
    reach = norm.ppf(0.9) * LEAST_DOUBT
    expected = 7.5 / 7 + np.array([-reach, 0, reach])
    assert [width.low, width.sharpe, width.high] == approx(expected, abs=0.1 * LEAST_DOUBT)


def test_correlations_from_few_periods_widen_the_interval():
    offered = candidates([1, 1])
    brief = replace(offered.correlation, overlap=np.full((2, 2), 25.0))
    draws = forecaster(replace(offered, own_correlation=brief), [20, 20]).draws(HALVES)
    assert np.log(draws).std() == approx(np.sqrt(0.5 / (2 * 25)), rel=0.05)


@pytest.mark.parametrize(("rho", "sample"), [(0.28, -0.5), (-0.5, 0.28)])
def test_the_volatility_is_on_the_larger_estimate_of_the_correlation(rho, sample):
    """Half of the risk each at 0.28 has a volatility of 0.8; a third is in the one at 20%."""
    judge = forecaster(candidates([1, 1], rho=rho, sample=sample, volatility=[0.1, 0.2]), [1, 1])
    assert judge.unit_sizes(HALVES) == approx([0.5 / 0.1 / 0.8, 0.5 / 0.2 / 0.8])
    assert judge.forecast(HALVES).volatility == approx(0.8 * (2 / 3 * 0.1 + 1 / 3 * 0.2))


def test_a_mix_with_nothing_credible_in_it_gets_no_money_whatever_the_model_says():
    judge = forecaster(candidates([2, 2], score=[0.0, 0.5]), [2, 2])
    assert (judge.edge_probability(mix(1.0)), judge.deployed_fraction(mix(1.0))) == (0, 0)
    assert (judge.edge_probability(HALVES), judge.deployed_fraction(HALVES)) == (1, 1)


def test_a_holding_that_cannot_be_scored_adds_risk_and_no_edge():
    offered = candidates([2, np.nan], eligible=[True, False], held=[0, 0.1])
    assert forecaster(offered, [2]).width(HALVES).sharpe == approx(2**0.5, abs=0.01)


def test_the_records_own_figures():
    """The naive ratio is of the records as they stand: smoothed, at their sample correlation."""
    offered = candidates(
        [1, 1], sample=0.5, sharpe=[2, 0.3], smoothing=[5.0, 3.0], ended_probability=[0.5, 0.1]
    )
    found = forecaster(offered, [1, 1]).forecast(HALVES)
    assert found.naive_sharpe == approx(7.5 / 7)
    assert (found.ended_probability, found.faded) == (approx(0.3), True)
    assert (found.alpha, found.betas, found.own_risk) == (None, (), approx(1))


def test_beyond_a_benchmark_only_the_tracking_error_earns():
    offered = candidates(
        [1, 1],
        ended_probability=[0.7, 0],
        volatility=0.2,
        tracking_error=[0.06, 0.08],
        alpha=[0.02, 0.04],
        beta=[1.0, 0.5],
    )
    found = forecaster(offered, [1, 3]).forecast(HALVES)
    assert found.sharpe == approx((0.06 * 1 + 0.08 * 3) / 0.1, abs=0.01)
    assert (found.alpha, *found.betas) == approx((0.03, 0.75))
    assert found.ended_probability == approx(0.3)
    assert found.own_risk * found.volatility == approx(0.05)
    assert found.year.chance_of_loss == approx(norm.cdf(-0.15 / found.volatility), abs=0.04)
