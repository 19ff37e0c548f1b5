"""The parts of the model of ended edges, by hand."""

from dataclasses import replace

import numpy as np
from pytest import approx
from scipy.special import softmax

from edgesieve.forecast.mortality import EARLIEST, HAZARD_NORMALS, HAZARDS, Endings, Splits, splits
from edgesieve.scoring.screen import screen
from tests.portfolio.by_hand import universe


def endings(before, fall):
    """Of one record, with a year before each date."""
    parts = np.broadcast_arrays(np.array(before)[:, None], 1.0, np.array(fall)[:, None], 1.0)
    return Endings(Splits(*parts), np.array([0.4]), np.array([1.2]), np.array([0.1]))


def test_the_fall_is_between_annual_ratios_and_a_stormy_end_makes_it_less_telling():
    """Four years earn 1 a week, give or take 1. The fifth earns nothing, give or take 3."""
    swings = np.tile([1.0, 1.0, -1.0, -1.0], 65)
    values = np.append(1 + swings[:208], 3 * swings[208:])[:, None]
    scored = screen(universe(values), values, 1)
    scored = replace(scored, estimates=replace(scored.estimates, hidden_risk=np.array([2.0])))
    found, deviation = splits(scored), values.std(ddof=1)
    (at,) = np.flatnonzero(np.isclose(found.before, 0.8))
    assert found.fall[at] == approx(52**0.5 / deviation / scored.smoothing)
    assert found.storminess[at] == approx((0.2 * 1 + 0.8 * 9) / deviation**2)
    assert found.years.sum() == approx(5)


def test_an_end_before_the_edge_could_show_does_not_count():
    assert not endings([EARLIEST / 2], [5.0]).odds.any()


def test_the_rate_of_ending_is_learnt_only_from_records_that_had_an_edge():
    prior, one = softmax(-(HAZARD_NORMALS**2) / 2), np.ones(1)
    alive, ended = (endings([0.5, 1.0], [fall, 0.0]) for fall in (0.0, 6.0))
    assert ended.hazards(0 * one, one) == approx(prior)
    assert ended.hazards(one, 0 * one) == approx(prior)
    assert alive.hazards(one, one) @ HAZARDS < prior @ HAZARDS < ended.hazards(one, one) @ HAZARDS


def test_a_record_that_says_nothing_leaves_the_rate_as_it_was():
    """With no precision in the fall, lasting and ending add up to one."""
    before = (np.arange(1000)[:, None] + 0.5) / 1000
    silent = Splits(*np.broadcast_arrays(before, 0.01, 0.0, 1e12))
    found = Endings(silent, *np.ones((3, 1))).hazards(np.ones(1), np.ones(1))
    assert found == approx(softmax(-(HAZARD_NORMALS**2) / 2), rel=1e-3)
