"""Allocation from hand-made candidates, under a judge that is told what to say."""

import pytest
from pytest import approx

from edgesieve.portfolio import search
from edgesieve.portfolio.allocation import allocate, describe
from edgesieve.settings.limits import Limits
from tests.portfolio.by_hand import Judge, candidates

# A budget of 100 a year, which two uncorrelated holdings use with 70.7 each.
MONEY = {"unit": "pnl", "capital": 1000, "target_volatility": 0.1}


def allocated(edges, judge=None, **given):
    settings = {name: given.pop(name) for name in Limits.model_fields if name in given}
    limits = Limits(**{"max_weight": 1} | settings)
    return allocate(candidates(edges, limits, **given), limits, judge or Judge())


class Doubter:
    """Trusts a mix less once a limit has cut the first strategy's part in it."""

    def __init__(self, fraction):
        self.fraction = fraction

    def deployed_fraction(self, mix):
        return 1.0 if mix.shares[0] >= 0.5 else self.fraction


def test_the_evidence_sets_what_is_deployed_and_none_keeps_the_mix_on_offer():
    assert allocated([3, 1], Judge(0.6)).weights == approx([0.45, 0.15])
    nothing = allocated([3, 1], Judge(0), held=0.2)
    assert (nothing.sizes.tolist(), nothing.mix.shares.tolist()) == ([0, 0], approx([0.75, 0.25]))


@pytest.mark.parametrize(
    ("fraction", "deployed"), [(0.7, 0.7), (1 - search.EVIDENCE_SLACK / 2, 1), (0, 0)]
)
def test_the_evidence_is_weighed_again_on_what_the_limits_leave(fraction, deployed):
    assert allocated([3, 2], Doubter(fraction), cap=[0.32, None]).sizes.sum() == approx(deployed)


def test_a_pin_takes_a_place_and_bars_its_near_copies():
    found = allocated(
        [2, 2, 2, 0, 0], pin=[None] * 3 + [0.1] * 2, cluster=[1, 2, 3, 1, 4], max_positions=3
    )
    assert found.sizes == approx([0, 0.8, 0, 0.1, 0.1])
    assert (found.mix.members.tolist(), found.chosen.members.tolist()) == ([1, 3, 4], [1])


def test_pins_that_fill_every_place_are_what_the_forecast_is_of():
    found = allocated([2, 0], pin=[None, 0.1], max_positions=1)
    assert found.sizes.tolist() == [0, 0.1]
    assert (found.mix.members.tolist(), found.chosen.members.tolist()) == ([1], [0])


def test_what_its_cap_squeezes_gives_its_place_away_only_for_a_gain():
    squeezed = {"cap": [0.05, None, None], "max_positions": 2}
    assert allocated([1, 1, 1], **squeezed).sizes == approx([0, 0.5, 0.5])
    assert allocated([3, 1, 0.1], **squeezed).sizes == approx([0.05, 0.5, 0])


def test_contracts_are_rounded_within_the_budget_and_reported():
    found = allocated([1, 1], volatility=[10.0, 35.0], margin=[20, 100], **MONEY)
    sizing = describe(found).sizing
    assert found.sizes.tolist() == [7, 2]
    assert (sizing.margin, sizing.volatility) == approx((340, 0.07 * 2**0.5))
    unknown = allocated([1, 1], volatility=[10.0, 35.0], margin=[20, None], **MONEY)
    assert describe(unknown).sizing.margin is None


def test_returns_get_amounts_of_the_capital():
    assert describe(allocated([3, 1], capital=200)).table["amount"].to_list() == [150, 50]


@pytest.mark.parametrize(
    "large",
    [{"volatility": [500.0, 10, 500, 10]}, {"volatility": 10.0, "margin": [2000, 1, 2000, 1]}],
)
def test_contracts_that_are_too_large_give_way_to_the_next(large):
    found = allocated([1] * 4, max_positions=2, **large, **MONEY)
    assert found.sizes.tolist() == [0, 7, 0, 7]


def test_under_max_margin_an_unknown_margin_is_not_bought():
    found = allocated([1, 1], volatility=10.0, margin=[None, 100], max_margin=0.3, **MONEY)
    assert found.sizes.tolist() == [0, 3]


def test_a_plans_merit_is_its_ratio_with_a_head_start_for_holdings():
    """Risks of 3 and 4 make 5, and earn 3 x 1.5 + 4."""
    found = allocated([1, 1], volatility=[0.06, 0.08], held=[0.5, 0], band=0, incumbent_margin=0.5)
    plan = found.plan
    plan.sizes[:] = found.search.first.targets.ideal[:] = 0.5
    assert found.search._merit(plan) == approx(8.5 / 5)


def test_contracts_are_whole_beside_a_pin_too():
    """Beside a risk of 50, the budget has room for 86.6."""
    found = allocated([1, 1], volatility=10.0, pin=[None, 5], **MONEY)
    assert found.sizes.tolist() == [8, 5]


def test_all_whose_margin_cannot_be_posted_give_way_at_once(monkeypatch):
    monkeypatch.setattr(search, "MOST_SWAPS", 1)
    found = allocated([1] * 5, volatility=10.0, margin=[9000] * 4 + [1], max_positions=1, **MONEY)
    assert found.sizes.tolist() == [0, 0, 0, 0, 10]


def test_a_pin_with_an_edge_is_in_the_mix_and_leaves_the_other_places_whole():
    found = allocated([1] * 4, pin=[0.25, None, None, None], max_positions=3)
    assert found.sizes == approx([0.25, 0.375, 0.375, 0])


def test_a_pin_without_an_edge_does_not_count_against_the_others_evidence():
    found = allocated([2, 0], Doubter(0), pin=[None, 0.7])
    assert found.sizes == approx([0.3, 0.7])


def test_the_mixs_shares_are_of_capital_for_returns_and_of_risk_for_contracts():
    assert allocated([1, 1], volatility=[0.1, 0.3]).mix.shares == approx([0.75, 0.25])
    assert allocated([1, 1], volatility=[10.0, 35.0], **MONEY).mix.shares == approx([0.5, 0.5])


def test_all_that_are_too_volatile_give_way_at_once(monkeypatch):
    monkeypatch.setattr(search, "MOST_SWAPS", 1)
    found = allocated([1] * 5, volatility=[900.0] * 4 + [10], max_positions=1, **MONEY)
    assert found.sizes.tolist() == [0, 0, 0, 0, 10]


def test_a_crowded_group_loses_the_place_that_it_cannot_use():
    given = {"group": list("aaaab"), "max_group_weight": 0.3, "max_positions": 3}
    assert allocated([1] * 5, **given).sizes == approx([0.15, 0.15, 0, 0, 0.3])


def test_a_pin_without_an_edge_takes_a_place_though_it_clashes_with_nothing():
    found = allocated([1, 1, 0], pin=[None, None, 0.1], max_positions=2)
    assert found.sizes == approx([0.9, 0, 0.1])
