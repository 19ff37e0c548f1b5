from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.signal import lfilter

from edgesieve import InputError
from edgesieve.scoring.screen import screen
from tests.portfolio.books import exact
from tests.portfolio.by_hand import universe


def screened(values, **given):
    return screen(universe(values, **given), values, values.shape[1])


@pytest.mark.parametrize(("per_year", "enough"), [(12, 12), (52, 26), (365, 182)])
def test_scoring_takes_twelve_observations_and_six_months(per_year, enough):
    values = exact([1, 1], 0.1)
    values[:-enough, 0] = values[: 1 - enough, 1] = np.nan
    assert screened(values, per_year=per_year).places.tolist() == [0]


def test_new_money_is_for_candidates_that_are_neither_stale_nor_banned():
    values = exact([1] * 4, 0.1)
    values[-5:, 1] = np.nan
    found = screened(
        values, ban=[False, False, True, False], status=[*["candidate"] * 3, "retired"]
    )
    assert found.eligible.tolist() == [True, False, False, False]


def test_the_trials_must_cover_what_is_scored():
    values = exact([1, 1], 0.1)
    with pytest.raises(InputError, match="`trials` is 1"):
        screen(universe(values), values, 1)


def test_the_volatility_is_that_of_the_years_not_of_the_smoothed_weeks():
    weeks = np.random.default_rng(0).normal(0, 0.1 / 52**0.5, (2600, 4))
    found = screened(lfilter([0.5], [1, -0.5], weeks, axis=0))
    assert found.volatility == approx(0.1, rel=0.08)


def test_the_volatility_is_as_held_and_the_ratio_as_judged():
    judged = exact([1, 2], 0.1)
    found = screen(universe(judged), 3 * judged, 2)
    assert found.volatility == approx(0.3 * found.smoothing)
    assert found.estimates.sharpe * 52**0.5 == approx([1, 2])
    assert found.less(np.full(2, 0.05 / 52)).estimates.sharpe * 52**0.5 == approx([0.5, 1.5])


def test_unseen_losses_raise_the_volatility_in_proportion():
    found = screened(exact([1], 0.1))
    hidden = replace(found, estimates=replace(found.estimates, hidden_risk=np.array([3.0])))
    assert hidden.smoothing == approx(3 * found.smoothing)


def test_only_periods_in_which_nothing_scored_has_an_observation_are_dropped():
    values = exact([1, 1], 0.1)
    values[:20, 0] = values[:10, 1] = np.nan
    found = screened(values)
    assert found.sample.observations.tolist() == [240, 250]
    assert len(found.dates) == 250
