import numpy as np
import pytest
from pytest import approx

from edgesieve.portfolio.mix import (
    LEAST_RISE,
    MIN_RELATIVE_RISK,
    best_mix,
    best_risks,
    capped,
    clashes,
    forward_selection,
)
from edgesieve.settings.limits import Limits
from tests.portfolio.by_hand import candidates

UNCAPPED = Limits(max_weight=1)


def test_equal_edges_get_equal_risk_and_so_capital_in_inverse_proportion_to_volatility():
    found = best_mix(candidates([1, 1, 1], volatility=[0.05, 0.1, 0.2]), UNCAPPED)
    assert found.shares == approx([4 / 7, 2 / 7, 1 / 7])
    assert found.risk == approx([1 / 3] * 3)


def test_in_money_the_shares_are_of_risk_whatever_a_contracts_size():
    found = best_mix(candidates([3, 1], unit="pnl", volatility=[500.0, 9000.0]), UNCAPPED)
    assert found.shares == approx([0.75, 0.25])
    assert found.risk == approx([0.75, 0.25])


def test_risk_follows_conviction_less_what_the_other_provides():
    """1 - 0.5 x 0.8 against 0.8 - 0.5 x 1."""
    assert best_mix(candidates([1, 0.8], rho=0.5), UNCAPPED).risk == approx([2 / 3, 1 / 3])


def test_beyond_a_benchmark_it_is_the_tracking_error_that_is_shared_out():
    found = best_mix(candidates([1, 1], volatility=0.2, tracking_error=[0.05, 0.1]), UNCAPPED)
    assert found.shares == approx([2 / 3, 1 / 3])


def test_the_cap_is_on_capital_and_the_risk_follows_from_it():
    found = best_mix(candidates([1, 1, 1], volatility=[0.05, 0.1, 0.2]), Limits(max_weight=0.4))
    assert found.shares == approx([0.4, 0.4, 0.2])
    assert found.risk == approx([0.2, 0.4, 0.4])


def test_a_cap_is_not_undone_by_rescaling():
    assert capped(np.array([0.8, 0.1, 0.1]), 0.4) == approx([0.4, 0.3, 0.3])
    assert capped(np.array([9.0, 1.0]), 0.4) == approx([0.5, 0.5])


@pytest.mark.parametrize(("times", "kept"), [(1.1, [0, 1]), (0.9, [0])])
def test_padding_is_dropped(times, kept):
    sharpe = 2 * np.array([1, times * MIN_RELATIVE_RISK])
    assert best_risks(sharpe, np.eye(2), np.arange(2))[0].tolist() == kept


@pytest.mark.parametrize(("times", "chosen"), [(1.1, [0, 1, 2]), (0.9, [0, 1])])
def test_adding_stops_where_the_ratio_stops_rising(times, chosen):
    """Uncorrelated ratios add in squares: 4 and 3 make 5."""
    third = 5 * np.sqrt((1 + times * LEAST_RISE) ** 2 - 1)
    alone, everyone = np.eye(3, dtype=bool), np.ones(3, bool)
    found = forward_selection(np.array([4, 3, third]), np.eye(3), alone, everyone, 7)
    assert found.tolist() == chosen


@pytest.mark.parametrize(
    ("given", "clash"),
    [
        ({"rho": 0.5, "sample": 0.5}, False),
        ({"rho": 0.4, "sample": 0.6}, True),
        ({"rho": 0.6, "sample": 0.4}, True),
        ({"rho": -0.9}, False),
        ({"cluster": 1}, True),
    ],
)
def test_a_pair_clashes_on_either_estimate_or_as_near_copies(given, clash):
    assert clashes(candidates([1, 1], **given), 0.5)[0, 1] == clash


def test_only_what_is_eligible_allowed_and_credible_is_mixed():
    offered = candidates([2] * 5, pin=[0, *[None] * 4], score=[0.5, 0.5, 0.5, 0.5, 0.0])
    assert best_mix(offered, UNCAPPED).members.tolist() == [1, 2, 3]
    assert best_mix(offered, UNCAPPED, np.arange(5) != 2).members.tolist() == [1, 3]
    assert best_mix(offered, Limits(max_positions=2)).members.tolist() == [1, 2]


def test_without_a_credible_candidate_it_is_the_best_ranked_alone():
    found = best_mix(candidates([0, 0, 0], pin=[0, None, None]), UNCAPPED)
    assert (found.members.tolist(), found.shares.tolist()) == ([1], [1])


def test_what_two_holdings_provide_between_them_is_not_bought_again():
    """Most of the third is the first two; only the rest of it competes with the fourth."""
    loadings = np.array([[1, 0, 0, 0], [0.6, 0.8, 0, 0], [0.6, 0.48, 0.64, 0], [0, 0, 0, 1]])
    for third, chosen in {0.4: 3, 0.6: 2}.items():
        sharpe = loadings @ [3, 2, third, 0.5]
        alone, everyone = np.eye(4, dtype=bool), np.ones(4, bool)
        found = forward_selection(sharpe, loadings @ loadings.T, alone, everyone, 3)
        assert sorted(found) == [0, 1, chosen]
