"""Edges die."""

import numpy as np
import pytest
from scipy.stats import norm

from benchmarks.worlds import to_frame
from edgesieve import select
from edgesieve.forecast.mortality import HAZARDS, Endings, Splits
from edgesieve.forecast.priors import ENDED_MEAN, ENDED_SPREAD

QUICK = {"trials": "all", "samples": 100, "blocks": 8, "risk_free": 0, "benchmark": "cash"}


def by_name(selection, column):
    return selection.strategies.sort("strategy")[column].to_numpy()


def test_the_odds_of_an_end_match_bayes_rule_on_a_grid():
    share, fall, error, mean, doubt = 0.8, 3.0, 0.4, 1.2, 0.3
    one_date = Splits(*(np.array([[value]]) for value in (share, 1.0, fall, 1.0)))
    endings = Endings(one_date, np.array([error]), np.array([mean]), np.array([doubt**2]))
    m, d = np.meshgrid(*[np.arange(-6, 6, 0.02)] * 2)
    noise = error / np.sqrt(share * (1 - share))
    joint = norm.pdf(m, mean, doubt) * norm.pdf(d, ENDED_MEAN, ENDED_SPREAD) * 0.02**2
    joint *= norm.pdf(fall, (m - d) / share, noise)
    odds = HAZARDS[4] * np.exp(HAZARDS[4] / 2) * joint.sum() / norm.pdf(fall, 0, noise)
    ended, left, left_error = endings.given(np.eye(len(HAZARDS))[4])
    assert (ended[0], left[0]) == pytest.approx((odds / (1 + odds), np.average(d, weights=joint)))
    assert left_error**2 == pytest.approx(np.average((d - left) ** 2, weights=joint))


def test_a_holding_that_loses_two_years_of_volatility_in_nine_months_loses_its_weight():
    before, after = [], []
    for seed in range(8):
        values = np.random.default_rng(seed).standard_normal((299, 16)) * 0.1 / np.sqrt(52)
        values[:, :5] += 0.15 / 52
        weights = by_name(select(to_frame(values[:260], 52), **QUICK), "weight")
        values[260:, weights.argmax()] -= 0.2 / 39 + values[260:, weights.argmax()].mean()
        before.append(weights.max())
        after.append(by_name(select(to_frame(values, 52), **QUICK), "mix")[weights.argmax()])
    assert np.sum(after) < 0.4 * np.sum(before)


def test_edges_that_have_all_ended_are_not_forecast_from_their_past():
    values = np.random.default_rng(105).normal(2 / np.sqrt(252), 1, (2520, 12)) / 100
    healthy = select(to_frame(values), **QUICK)
    assert not healthy.forecast.faded
    assert np.median(by_name(healthy, "ended_probability")) < 0.03
    values[-900:] -= values[-900:].mean(0)
    result = select(to_frame(values), **QUICK)
    assert by_name(result, "ended_probability").mean() > 0.75
    assert by_name(result, "expected_sharpe").max() < 0.3
    assert result.forecast.low < 0 < result.forecast.sharpe + 0.3 < 1
    assert result.verdict != "strong"
    assert "latest part" in result.forecast_in_words


def test_a_record_that_improved_has_not_ended():
    values = np.random.default_rng(7).standard_normal((120, 6)) * 0.03
    values[60:, 0] += 0.03
    selection = select(to_frame(values, 12), **QUICK)
    assert by_name(selection, "ended_probability")[0] < 0.05
    assert by_name(selection, "edge_probability")[0] > 0.9
