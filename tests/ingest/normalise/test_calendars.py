"""Frequencies, weekends, trade lists, costs, and what must change nothing."""

import numpy as np
import polars as pl
import pytest

from tests.ingest.helpers import (
    as_long,
    assert_same,
    column,
    day,
    found,
    load,
    month_ends,
    record,
    refusal,
    returns,
    weekdays,
)  # fmt: skip

EVERY_DAY = np.datetime64("2024-01-01") + np.arange(280)
TRADES = """strategy,entry_time,exit_time,qty,pnl
a,2024-01-02 09:00,2024-01-02 10:00,1,100
a,2024-01-02 09:00,2024-01-02 10:00,1,100
a,2024-01-04 09:00,2024-01-07 19:00,1,-50
a,2024-01-09 09:00,,1,999
b,2024-01-09 09:00,2024-01-10 10:00,3,30
"""


@pytest.mark.parametrize(
    ("dates", "per_year"),
    [
        (np.delete(weekdays(300), [7, 50, 51, 200]), 252),
        (EVERY_DAY, 365),
        (EVERY_DAY[::7], 52),
        (month_ends(30), 12),
        (month_ends(30) + 1, 12),
        (month_ends(60)[2::3], 4),
    ],
)
def test_the_frequency_comes_from_the_dates(dates, per_year):
    universe = load(returns(dates=dates))
    assert (universe.periods_per_year, universe.findings) == (per_year, ())


def test_uneven_dates_stop():
    frame = returns(names="a", dates=np.datetime64("2020-01-01") + np.cumsum([3, 17, 11, 45] * 8))
    assert "`layout`" in refusal(frame)
    assert (load(frame, layout="trades", value_column="a").values == 0).mean() > 0.8


def test_a_rare_sunday_session_joins_monday():
    sunday = pl.DataFrame({"date": [day("2024-01-07")], "a": [0.1]})
    frame = returns(names="a")
    universe = load(pl.concat([frame, sunday]))
    assert len(universe.dates) == 200
    assert record(universe, "a")["2024-01-08"] == pytest.approx(1.1 * (1 + frame["a"][5]) - 1)


def test_idle_weekends_of_a_calendar_are_dropped():
    frame = returns(dates=EVERY_DAY)
    is_weekday = pl.col("date").dt.weekday() < 6
    assert_same(
        load(frame.with_columns(pl.col(pl.Float64) * is_weekday)), load(frame.filter(is_weekday))
    )


def test_finer_records_are_compounded_to_match(save):
    daily, monthly = returns(523, "d"), returns(names="m", dates=month_ends(24, "2024-01"))
    universe = load([save(daily), save(monthly, "m.csv")])
    assert universe.periods_per_year == 12
    assert record(universe, "d")["2024-01-31"] == pytest.approx((1 + daily["d"][:23]).product() - 1)
    assert list(record(universe, "d")) == list(record(universe, "m"))
    assert found(universe, "mixed_frequency")


def test_a_trade_list(save):
    universe = load(save(TRADES), unit="pnl")
    assert list(record(universe, "a").values()) == [200, 0, 0, 0, -50, 0, 0]
    assert record(universe, "b") == {"2024-01-10": 30}
    assert found(universe, "open_trades") == ["a: 1 open trade left out."]
    assert "b traded a quantity of 3" in found(universe, "quantity")[0]
    assert found(universe, "closed_trades")


def test_costs(save):
    assert np.nansum(load(save(TRADES), unit="pnl", cost_per_trade=5).values, 0).tolist() == [
        135,
        25,
    ]
    np.testing.assert_allclose(
        load(returns(), cost_per_year=0.0252).values, load(returns()).values - 1e-4, atol=1e-15
    )


def test_a_profit_beside_a_commission_must_say_which_it_is(save):
    path = save("exit_time,profit,commission\n2024-01-02,100,4\n")
    assert "`profit`" in refusal(path, unit="pnl")
    assert [load(path, unit="pnl", profit=p).values.item() for p in ("net", "gross")] == [100, 96]


def test_equity_must_stay_above_zero(save):
    assert "a, 2024-01-02: equity is 0" in refusal(save(column([5, 0, 4])), unit="equity")


def test_returns_and_money_do_not_mix(save):
    paths = [save(returns()), save(returns(names="x", scale=500), "money.csv")]
    assert "cannot share" in refusal(paths, files={"money.csv": {"unit": "pnl"}})


def test_cash_stops_until_the_rate_is_given():
    frame = returns().with_columns(c=0.04 / 252 + pl.col("c") / 1000)
    assert "c earns as steadily as cash" in refusal(frame)
    assert abs(load(frame, risk_free=0.04).values[:, 2].mean()) < 1e-5


@pytest.mark.parametrize("shape", [pl.DataFrame, as_long])
def test_nothing_after_as_of_is_looked_at(save, shape):
    early = returns()
    late = returns(dates=np.datetime64("2025-01-01") + np.arange(900), scale=500)
    later = pl.concat([early, late, late[-1:].with_columns(a=np.inf)])
    universe = load(save(shape(later)), as_of=early["date"].max())
    assert_same(universe, load(early))
    assert universe.findings == ()


@pytest.mark.parametrize(
    "extra",
    [
        returns(names="x").with_columns(x=5.0),
        returns(names="x").with_columns(x=pl.lit(None, pl.Float64)),
        returns(names="x", dates=month_ends(5, "2024-01"), scale=40),
        returns(names="x", dates=EVERY_DAY[:20]),
        returns(names="x", dates=weekdays(5, "2026-01-01")),
    ],
    ids=["constant", "empty", "short and monthly", "short with weekends", "short and later"],
)
def test_a_record_that_cannot_be_scored_changes_no_other(save, extra):
    alone = load(returns())
    joined = returns().join(extra, "date", "full", coalesce=True)
    for universe in (load(joined), load([save(returns()), save(extra, "x.csv")])):
        assert universe.periods_per_year == 252
        assert {finding.strategy for finding in universe.findings} <= {"x"}
        assert bool(found(universe, "empty")) == extra["x"].is_null().all()
        assert all(record(universe, name) == record(alone, name) for name in "abc")


def test_findings():
    row = pl.int_range(400)
    frame = returns(400, ["fine", "late", "old", "holed", "spike"]).with_columns(
        late=pl.when(row < 398).then("late"),
        old=pl.when(row < 300).then("old"),
        holed=pl.when(~row.is_between(100, 130)).then("holed"),
        spike=pl.when(row == 9).then(0.9).otherwise("spike"),
        twin="fine",
    )
    assert [(finding.kind, finding.strategy) for finding in load(frame).findings] == [
        ("stale", "old"), ("outlier", "spike"), ("gap", "holed"), ("duplicate", "twin"),
    ]  # fmt: skip


def test_fat_tails_and_rare_trades_raise_no_alarm():
    random = np.random.default_rng(0)
    values = random.standard_t(4, (500, 200)) * 300 * (random.random((500, 200)) < 0.24)
    frame = pl.DataFrame(values).with_columns(date=weekdays(500))
    assert len(load(frame, unit="pnl").findings) <= 2


@pytest.mark.parametrize("risk_free", [0, 0.04])
def test_a_record_that_has_gone_flat_is_flagged(risk_free):
    row = pl.int_range(400)
    frame = returns(400, ["fine", "dead", "resting"]).with_columns(
        dead=pl.when(row < 300).then("dead").otherwise(0.0),
        resting=pl.when(row < 380).then("resting").otherwise(0.0),
    )
    (finding,) = load(frame, risk_free=risk_free, trailing_zeros="flat").findings
    assert (finding.kind, finding.strategy) == ("idle", "dead")
    assert f"since {frame['date'][299]}" in finding.message


def test_a_record_without_losses_is_flagged():
    frame = returns(400, ["fine", "seller"]).with_columns(pl.col("seller").abs())
    (finding,) = load(frame, unit="pnl").findings
    assert (finding.kind, finding.strategy) == ("rarely_loses", "seller")
