"""The tests as the selection runs them."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm, t

from edgesieve.scoring.clustering import Clusters
from edgesieve.scoring.evidence import find_clusters, run_dsr, run_haircut, run_pbo, run_stability
from edgesieve.scoring.guards import Estimates, guarded_estimates
from edgesieve.stats.describe import moments
from edgesieve.stats.parallel import Panel
from tests.portfolio.books import exact

BEST_OF_TEN = 1.5746  # standard normals, by the formula of Bailey and Lopez de Prado (2014)
# Five variants at 0.75 with their leader are 0.75 + 0.25 x 5 = 2 trials; the loner is a third.
FAMILY = Clusters(np.array([0] * 5 + [1]), np.array([0] * 5 + [5]), np.array([1, *[0.75] * 4, 1]))


def estimates(sharpe, error, count=6):
    figures = (101, sharpe, error, 0.1, 0.0, 1.0)
    return Estimates(*(np.full(count, figure) for figure in figures))


def test_the_dsr_counts_near_copies_as_fewer_trials_and_the_discarded_in_full():
    found = run_dsr(estimates(0.3, 0.2), FAMILY, 13, 0.0)
    assert FAMILY.effective_trials(13) == approx(10)
    assert found.benchmark == approx(0.1 * BEST_OF_TEN, rel=1e-4)
    assert found.dsr == approx(norm.cdf((0.3 - 0.1 * BEST_OF_TEN) / 0.2), rel=1e-4)
    assert found.psr == approx(norm.cdf(1.5))


@pytest.mark.parametrize(("variance", "deviation"), [(0.04, 0.2), (0.0025, 0.1)])
def test_the_trials_variance_can_raise_the_bar_and_never_lower_it(variance, deviation):
    found = run_dsr(estimates(0.3, 0.2), FAMILY, 13, variance)
    assert found.benchmark == approx(deviation * BEST_OF_TEN, rel=1e-4)


def test_the_haircut_tests_with_the_guarded_error_and_answers_on_the_observed_scale():
    twice_as_wide = 2 * np.sqrt((1 + 0.6**2 / 2) / 100)
    found = run_haircut(estimates(0.6, twice_as_wide, count=1), 10)
    p_value = 2 * t.sf(0.3 * 101**0.5, 100)
    assert found.p_value == approx(p_value)
    assert found.sharpe["holm"] == approx(2 * t.isf(10 * p_value / 2, 100) / 101**0.5)


@pytest.mark.parametrize(
    ("correlation", "limit", "ideas"),
    [(0.75, 0.7, 1), (0.75, 0.8, 2), (0.65, 0.3, 2), (0.96, 1.0, 1)],
)
def test_near_copies_are_those_past_the_limit_but_from_070_and_always_at_095(
    correlation, limit, ideas
):
    one, other = exact([0, 0], 0.1).T
    copy = correlation * one + np.sqrt(1 - correlation**2) * other + 0.002
    panel = Panel(np.column_stack([one, copy]))
    found = find_clusters(panel, guarded_estimates(moments(panel)), limit)
    assert len(found.sizes) == ideas
    assert found.label[1] == 0  # the better record leads


def test_pbo_takes_four_strategies():
    assert run_pbo(Panel(exact([1] * 3, 0.1)), 4, 0) is None
    assert run_pbo(Panel(exact([9, 0, 0, 0], 0.1)), 4, 0).pbo == 0


def test_a_record_as_good_as_the_best_of_the_effective_trials_is_above_luck_half_the_time():
    panel = Panel(exact([0.1 * BEST_OF_TEN * 52**0.5] * 6, 0.1))
    given = (estimates(0.0, 0.1), FAMILY, 13, 0.0, np.ones(6, bool))
    found = run_stability(panel, *given, positions=2, samples=1000, seed=0)
    assert found.above_luck.mean() == approx(0.5, abs=0.04)
