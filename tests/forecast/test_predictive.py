import numpy as np
from pytest import approx

from edgesieve.forecast.predictive import Reselection, cone, crashes


def test_crashes_are_in_annual_volatilities():
    """One loss among 25 equal periods is five deviations."""
    falls, per_year = crashes(np.append(np.zeros(25), -1), 52)
    assert (*falls, per_year) == approx((-5 / 52**0.5, 2))


def test_crashes_change_neither_the_expected_result_nor_its_spread():
    plain, crashy = (
        cone(np.zeros(1), 1, np.random.default_rng(0), compound=False, **given)
        for given in ({}, {"falls": np.array([-0.4]), "falls_per_year": 4})
    )
    assert crashy.high[-1] - crashy.low[-1] == approx(plain.high[-1] - plain.low[-1], rel=0.08)
    assert crashy.high[-1] + crashy.low[-1] == approx(0, abs=0.2)


def test_the_years_worst_fall_is_that_of_a_finely_watched_path():
    rng = np.random.default_rng(1)
    paths = rng.normal(0, 1000**-0.5, (1000, 1000)).cumsum(1)
    worst = (paths - np.maximum.accumulate(paths.clip(0), axis=1)).min(1)
    assert cone(np.zeros(1), 1, rng, compound=False).drawdown == approx(np.median(worst), rel=0.08)


def test_a_compounded_fall_is_about_that_in_money_and_never_more_than_everything():
    def year(volatility, compound):
        return cone(np.zeros(1), volatility, np.random.default_rng(2), compound=compound)

    assert year(0.01, True).drawdown == approx(year(0.01, False).drawdown, rel=0.02)
    assert year(2, True).bad_drawdown == -1


def test_decay_is_the_share_of_the_winners_ratio_that_is_not_true():
    assert Reselection(0.5, winner_observed=2, winner_true=0.5).decay == 0.75
