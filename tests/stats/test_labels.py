"""A frame's labels come back, and the numbers are those of its bare values."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from edgesieve import InputError, stats

COLUMNS = pd.MultiIndex.from_product([[10, 20, 30], [100, 150, 200]], names=["fast", "slow"])
VALUES = np.random.default_rng(0).normal(0, 0.01, (320, 9)) + 0.004 * (np.arange(9) == 5)
FRAME = pd.DataFrame(VALUES, pd.bdate_range("2020", periods=320), COLUMNS)
BEST = (20, 200)


@pytest.mark.parametrize(
    "figure",
    [
        lambda matrix: stats.moments(matrix).sharpe,
        lambda matrix: stats.dsr(stats.moments(matrix).sharpe, 320, 50),
        lambda matrix: stats.haircut(stats.moments(matrix).sharpe, 320, 50).sharpe["holm"],
        lambda matrix: stats.stability(matrix, 50, samples=100).stability,
        lambda matrix: stats.snooping_tests(matrix, samples=100).romano_wolf.p_values,
        lambda matrix: stats.sharpe_decay(matrix[:160], matrix[160:]).after.sharpe,
    ],
)
def test_a_value_for_each_strategy_is_a_series(figure):
    pd.testing.assert_series_equal(figure(FRAME), pd.Series(figure(VALUES), COLUMNS))


@pytest.mark.parametrize(
    ("matrix", "best"),
    [(FRAME, BEST), (pl.DataFrame(VALUES, list("abcdefghi")), "f"), (VALUES, 5)],
    ids=["pandas", "polars", "array"],
)
def test_a_strategy_is_pointed_at_by_its_label(matrix, best):
    assert stats.spa(matrix).best == stats.reality_check(matrix).best == best
    assert list(stats.romano_wolf(matrix).superior(0.01)) == [best]
    assert set(stats.pbo(matrix, 4).winner) == {best}


def test_what_is_by_split_is_not_taken_for_by_strategy():
    six = FRAME.iloc[:, :6]  # as many strategies as four blocks have splits
    assert type(stats.pbo(six, 4).logits) is np.ndarray
    assert stats.pbo(six, 4).slope == pytest.approx(stats.pbo(six.to_numpy(), 4).slope)


def test_a_plateau_is_found_by_labels():
    sharpe = stats.moments(FRAME).sharpe
    shape = stats.plateau(COLUMNS.to_frame(), sharpe[::-1])
    assert shape.peak == BEST
    assert shape.isolated[BEST]


def test_arguments_are_matched_by_label_and_not_by_position():
    sharpe, lengths = pd.Series({"a": 0.1, "b": 0.2}), pd.Series({"b": 50, "a": 500})
    assert stats.psr(sharpe, lengths)["a"] == stats.psr(0.1, 500)
    assert stats.sharpe_decay(FRAME, FRAME.iloc[:, ::-1]).p_value.eq(1).all()
    market = FRAME.mean(axis=1)
    assert stats.spa(FRAME[20:], market[::-1]) == stats.spa(FRAME[20:], market.to_numpy()[20:])
    with pytest.raises(InputError, match="`observations` has no 'b'"):
        stats.psr(sharpe, lengths[1:])


def test_time_runs_down_a_frame():
    frame = pd.DataFrame({"a": [-0.1, 0.05], "b": [0.2, -0.5]}, ["May", "June"])
    expected = pd.DataFrame({"a": [-0.1, -0.055], "b": [0.0, -0.5]}, frame.index)
    pd.testing.assert_frame_equal(stats.drawdown(frame), expected)
    pd.testing.assert_series_equal(stats.drawdown(frame["a"]), expected["a"])
    np.testing.assert_allclose(stats.drawdown(pl.DataFrame(frame.to_dict("list"))), expected)
    assert stats.annual_return(frame, 2).to_dict() == pytest.approx({"a": -0.055, "b": -0.4})
    assert stats.annual_return(frame["b"], 2) == pytest.approx(-0.4)


def test_a_statistic_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(stats.pbo)) is stats.pbo
