import numpy as np
import pytest
from pytest import approx

from edgesieve.portfolio.constraints import terms_of
from edgesieve.settings.limits import Limits
from tests.portfolio.by_hand import constraints

BUDGET = {"capital": 1000, "target_volatility": 0.1}


@pytest.mark.parametrize(
    ("unit", "limits", "terms", "budget"),
    [
        ("return", {}, "capital", np.inf),
        ("return", BUDGET, "capital", 0.1),
        ("pnl", BUDGET, "contracts", 100),
        ("pnl", {"capital": 1000}, "risk", np.inf),
        ("pnl", {"target_volatility": 0.1}, "risk", np.inf),
    ],
)
def test_the_terms_and_the_budget(unit, limits, terms, budget):
    assert terms_of(unit, Limits(**limits)) == terms
    assert constraints(1, Limits(**limits), unit=unit).budget == budget


@pytest.mark.parametrize(("share", "limit"), [(None, 1000), (0.3, 300)])
def test_margin_is_limited_by_the_setting_or_else_by_the_capital(share, limit):
    pool = constraints(2, Limits(max_margin=share, **BUDGET), unit="pnl", margin=[10, 25])
    assert (pool.margin_limit, pool.posted(np.array([3, 2]))) == (limit, 80)


@pytest.mark.parametrize(("rho", "sample"), [(0.5, 0.0), (0.0, 0.5)])
def test_volatility_is_on_the_larger_estimate(rho, sample):
    """3^2 + 5^2 + 2 x 0.5 x 3 x 5 is 7^2."""
    pool = constraints(2, rho=rho, sample=sample, volatility=[0.1, 0.25])
    assert pool.volatility(np.array([0.3, 0.2])) == approx(0.07)


def test_correlations_that_do_not_fit_together_hide_no_risk():
    """Each pair at -0.8 would give a variance of 3 - 4.8; the nearest that fits gives zero."""
    pool = constraints(3, sample=-0.8, volatility=1.0)
    assert pool.covariances[0].sum() == approx(0)


def test_contracts_weigh_their_share_of_the_risk_times_what_may_be_deployed():
    pool = constraints(2, Limits(max_weight=0.6, **BUDGET), unit="pnl", volatility=[10.0, 20.0])
    assert pool.weights(np.array([2, 1]), 0.5) == approx([0.25, 0.25])
    assert pool.weights(np.array([2, 1]), 1.0) == approx([0.5, 0.5])
    assert pool.weights(np.array([1, 1.5]), 1.0) == approx([0.2, 0.6])  # stopped by the cap
    assert pool.weights(np.array([3, 2]), 0.1).sum() == approx(0.5)  # what is really used
    assert pool.weights(np.array([30, 20]), 0.1).sum() == approx(1)


def test_without_a_budget_a_pin_takes_an_ordinary_share_and_contracts_are_ignored():
    pool = constraints(2, Limits(max_positions=5), unit="pnl", pin=[3, None], cap=[None, 2], held=1)
    assert (pool.fixed.tolist(), pool.held.tolist()) == ([0.2, 0], [0, 0])
    assert np.isinf(pool.cap).all()


def test_only_the_judged_part_of_the_risk_is_counted_on():
    pool = constraints(1, volatility=0.2, tracking_error=0.05, expected_sharpe=0.8)
    assert (pool.conviction[0], pool.expected[0]) == approx((0.25, 0.2))


def test_a_pool_keeps_its_own_rows_and_columns():
    pool = constraints(3, rho=0.5, volatility=[0.1, 0.2, 0.25]).take(np.array([0, 2]))
    assert pool.volatility(np.array([0.3, 0.2])) == approx(0.07)
