"""Bars within a day give the result of the days."""

import numpy as np
import polars as pl
import pytest

from tests.ingest.helpers import as_long, assert_same, load, record, refusal, returns, weekdays

HOURS = np.array([9, 11, 13, 15], "timedelta64[h]")
BARS = returns(
    dates=(weekdays(30)[:, None] + HOURS).ravel().astype("datetime64[us]"), names="ab", scale=0.003
)
VALUES = pl.col("a", "b")


def by_day(expression):
    return BARS.group_by(pl.col("date").dt.date()).agg(expression)


DAYS = by_day((VALUES + 1).product() - 1)
LEVELS = BARS.with_columns((VALUES + 1).cum_prod() * 100)
FROM_THE_FIRST_BAR = (
    LEVELS.with_columns(VALUES.pct_change())
    .group_by(pl.col("date").dt.date())
    .agg((VALUES + 1).product() - 1)
)


def shuffled(frame):
    return frame.sample(fraction=1, shuffle=True, seed=0)


@pytest.mark.parametrize("shape", [pl.DataFrame, as_long])
@pytest.mark.parametrize(
    ("bars", "unit", "days", "daily_unit"),
    [
        (BARS, None, DAYS, None),
        (BARS.with_columns(VALUES * 100), "percent", DAYS, None),
        (BARS.with_columns(VALUES.log1p()), "log_return", DAYS, None),
        (BARS, "pnl", by_day(VALUES.sum()), "pnl"),
        (LEVELS, "equity", FROM_THE_FIRST_BAR, None),
    ],
    ids=["return", "percent", "log", "pnl", "equity"],
)
def test_units(shape, bars, unit, days, daily_unit):
    assert_same(load(shuffled(shape(bars)), unit=unit), load(days, unit=daily_unit))


@pytest.mark.parametrize(
    "pattern",
    [
        "%F %T",
        "%FT%T%.3fZ",
        "%F %R+09:00",
        "%Y.%m.%d %R",
        "%-m/%-d/%Y %-I:%M %p",
        "%d %b %Y %R",
        "%Y%m%d %H%M%S",
        "%Y%m%d%H%M",
        "%s",
        "%s000",
    ],
)
def test_timestamps(save, pattern):
    text = shuffled(LEVELS).with_columns(pl.col("date").dt.strftime(pattern))
    assert_same(load(save(text), unit="equity"), load(FROM_THE_FIRST_BAR))


@pytest.mark.parametrize("pattern", ["%R", "%-H%M"])
def test_the_time_in_a_column_of_its_own(save, pattern):
    stamp = pl.col("date").dt
    text = shuffled(LEVELS).select(stamp.date(), stamp.strftime(pattern).alias("Time"), VALUES)
    assert_same(load(save(text), unit="equity"), load(FROM_THE_FIRST_BAR))


def test_strategies_that_keep_their_own_clocks():
    parts = [
        BARS.select(pl.col("date") + pl.duration(minutes=n), strategy=pl.lit(f"s{n}"), ret="a")
        for n in range(6)
    ]
    universe = load(shuffled(pl.concat(parts)))
    assert record(universe, "s5") == pytest.approx(record(load(DAYS), "a"))


def test_the_hour_that_repeats_when_the_clocks_go_back(save):
    pd = pytest.importorskip("pandas")
    hours = pd.date_range("2024-11-01", periods=24 * 14, freq="h", tz="America/New_York")
    series = pd.Series(1.0, hours, name="a")
    for data in (series, save(series.to_csv())):
        assert record(load(data, unit="pnl"), "a")["2024-11-03"] == 25


def test_a_column_of_words_beside_the_bars_names_no_strategy(save):
    frame = BARS.select(
        "date",
        ret="a",
        signal_text=pl.when(pl.col("b") > 0).then(pl.lit("up")).otherwise(pl.lit("down")),
    )
    assert record(load(save(frame)), "data") == pytest.approx(record(load(DAYS), "a"))


def test_a_repeated_bar_or_day_stops():
    assert "duplicate date" in refusal(pl.concat([BARS, BARS[-1]]))
    daily = BARS.gather_every(4)
    assert "duplicate date" in refusal(pl.concat([daily, BARS[-1]]))


def test_trades_at_odd_times_are_not_bars(save):
    minutes = np.sort(np.random.default_rng(0).choice(400, (15, 3)), axis=1) + np.arange(3)
    stamps = (weekdays(30)[::2, None] + minutes.astype("timedelta64[m]")).ravel()
    path = save(
        pl.DataFrame({"time": stamps.astype("datetime64[us]"), "pnl": np.arange(45) % 7 - 3})
    )
    assert "set `layout` to trades" in refusal(path, unit="pnl")
    assert len(load(path, unit="pnl", layout="trades").dates) == 29


def test_bars_in_percent_do_not_pass_for_decimals():
    assert "`unit` to percent" in refusal(BARS.with_columns(VALUES * 25))


def test_profit_at_fixed_hours_on_some_days_may_be_trades(save):
    some = BARS.select("date", pnl=pl.col("a") * 1e4).filter(pl.col("date").dt.weekday() != 3)
    assert "set `layout` to trades" in refusal(save(some), unit="pnl")


def test_sessions_of_unequal_length():
    bars = BARS.filter(pl.col("date").dt.hour() != 11)
    assert len(load(bars).dates) == 30
