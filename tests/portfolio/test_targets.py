import numpy as np
import pytest
from pytest import approx

from edgesieve.portfolio.targets import aim, hold_weights, in_band, shrink
from edgesieve.settings.limits import Limits
from tests.portfolio.by_hand import constraints

HALVES = np.array([0.5, 0.5])
MONEY = {"capital": 1000, "target_volatility": 0.1, "max_weight": 1}


def test_the_mix_is_scaled_to_the_evidence_and_to_the_cap_on_one_weight():
    shares = np.array([0.75, 0.25])
    assert aim(constraints(2), shares, 0.6).sizes == approx([0.45, 0.15])
    assert aim(constraints(2, Limits(max_weight=0.3)), shares, 1).sizes == approx([0.3, 0.1])


@pytest.mark.parametrize(("shares", "sizes"), [([0.5, 0.5], [0.2, 0.8]), ([0.9, 0.1], [0.2, 0.2])])
def test_what_a_cap_frees_goes_to_the_others_up_to_twice_their_share(shares, sizes):
    assert aim(constraints(2, cap=[0.2, None]), np.array(shares), 1).sizes == approx(sizes)


def test_a_pin_is_served_first():
    pool = constraints(3, pin=[None, None, 0.2])
    assert aim(pool, np.array([0.75, 0.25, 0]), 0.6).sizes == approx([0.3, 0.1, 0.2])


def test_the_volatility_target_is_scaled_by_what_is_deployed():
    """Halves of 6% and 8% make 5%, and the ceiling is 2%."""
    pool = constraints(2, Limits(max_weight=1, target_volatility=0.02), volatility=[0.06, 0.08])
    assert aim(pool, HALVES, 1).sizes == approx([0.2, 0.2])
    assert aim(pool, HALVES, 0.5).sizes == approx([0.1, 0.1])


def test_the_rosters_cap_is_on_the_size_after_scaling_down():
    limits = Limits(max_weight=1, target_volatility=0.02)
    pool = constraints(2, limits, volatility=[0.06, 0.08], cap=[0.3, None])
    assert aim(pool, HALVES, 1).sizes == approx([0.2, 0.2])


def test_contracts_use_the_whole_budget():
    """Risks of 60 and 80 make 100."""
    pool = constraints(2, Limits(**MONEY), unit="pnl", volatility=[10.0, 40.0])
    assert aim(pool, np.array([3, 4]) / 7, 1).sizes == approx([6, 2])


def test_only_what_is_added_is_scaled_down_and_exactly_to_the_limit():
    base, sizes = np.array([3.0, 0]), np.array([3.0, 20])
    pool = constraints(2, Limits(**MONEY), unit="pnl", volatility=1.0, rho=0.5)
    assert shrink(pool, base, sizes, 7) == approx([3, 5])
    assert shrink(pool, base, sizes, 2) == approx(base)
    pool = constraints(2, Limits(max_margin=0.1, **MONEY), unit="pnl", margin=[20, 10])
    assert shrink(pool, base, sizes, np.inf) == approx([3, 4])
    assert shrink(pool, 2 * base, sizes + base, np.inf) == approx(2 * base)


@pytest.mark.parametrize(
    ("held", "target", "roster", "kept"),
    [
        (12, 10, {}, True),
        (7, 10, {}, True),
        (14, 10, {}, False),
        (6, 10, {}, False),
        (2, 1.25, {}, True),  # within half a step plus the band
        (2, 1.15, {}, False),
        (0, 0.6, {}, False),
        (0.5, 0, {"step": 0.5}, False),
        (10.5, 10, {}, False),
        (10.5, 10, {"step": 0.5}, True),
        (12, 10, {"cap": 12}, True),
        (12, 10, {"cap": 11}, False),
        (12, 10, {"pin": 10}, False),
    ],
)
def test_the_band_in_contracts(held, target, roster, kept):
    pool = constraints(1, Limits(band=0.3, **MONEY), unit="pnl", held=held, **roster)
    assert in_band(pool, np.array([target]))[0] == kept


@pytest.mark.parametrize(
    ("held", "sizes"),
    [
        ([0.42, 0.0], [0.42, 0.38]),  # the newcomer makes room
        ([0.30, 0.0], [0.30, 0.46]),  # and takes up slack, to half the band
        ([0.48, 0.0], [0.40, 0.40]),  # it would be left outside half the band
        ([0.45, 0.37], [0.43, 0.37]),  # together too much: the one furthest over moves
    ],
)
def test_weights_in_the_band_stay_if_the_others_can_make_up_for_them(held, sizes):
    pool = constraints(2, Limits(band=0.3, max_weight=1), held=held)
    assert hold_weights(pool, aim(pool, HALVES, 0.8), 0.8) == approx(sizes)


def test_a_holding_whose_target_is_nothing_is_never_in_the_band():
    pool = constraints(1, Limits(band=0.6, **MONEY), unit="pnl", held=1)
    assert not in_band(pool, np.zeros(1))[0]


def test_the_ideal_is_in_contracts_and_a_pin_does_not_disturb_the_scaling_of_caps():
    """Beside a pinned risk of 60, margin leaves 4 contracts for two equal strategies."""
    roster = {"pin": [None, None, 6], "cap": [3, None, None], "margin": [25, 25, 0]}
    pool = constraints(3, Limits(max_margin=0.1, **MONEY), unit="pnl", volatility=10.0, **roster)
    targets = aim(pool, np.array([0.5, 0.5, 0]), 1)
    assert targets.ideal == approx([5 * 3**0.5, 5 * 3**0.5, 0])
    assert targets.sizes == approx([2, 2, 6])


def test_the_ceiling_is_scaled_by_what_the_caps_let_be_deployed():
    pool = constraints(1, Limits(max_weight=0.4, target_volatility=0.05))
    assert aim(pool, np.ones(1), 1).sizes == approx([0.2])


def test_of_two_holdings_in_the_band_the_one_furthest_over_its_target_moves():
    pool = constraints(2, held=[0.58, 0.25])
    assert hold_weights(pool, aim(pool, np.array([0.75, 0.25]), 0.8), 0.8) == approx([0.58, 0.22])
