import numpy as np
import polars as pl
import pytest

import edgesieve
from tests.ingest.helpers import load, record, refusal
from tests.ingest.platforms.samples import SAMPLES, sample

GRID = pl.read_csv(SAMPLES / "ninjatrader_ticks.csv")
MOVE = pl.col("Exit price") - pl.col("Entry price")


def shown(profit, **columns):
    """As a workbook or version 7 has it, with no currency signs."""
    grid = GRID.with_columns(Commission=0, **columns).with_columns(Profit=profit)
    return grid.with_columns(pl.col("Profit").cum_sum().alias("Cum. net profit")).write_csv()


@pytest.mark.parametrize(
    ("unit", "profit"),
    [
        ("points", MOVE),
        ("points", 3 * MOVE),
        ("ticks", 4 * MOVE),
        ("ticks", 4 * MOVE - 0.32),
        ("percent", MOVE / 50),
        ("percent", MOVE / 5000),
    ],
)
def test_a_future_in_other_units_stops_whatever_the_setting(save, unit, profit):
    message = refusal(save(shown(profit, Qty=3)), unit="pnl")
    assert f"looks like {unit}" in message
    assert "`unit`" not in message


def test_pips_stop(save):
    prices = {name: pl.col(name) / 25_000 + 0.9 for name in ("Entry price", "Exit price")}
    assert "looks like pips" in refusal(
        save(shown(1e4 * MOVE, Instrument=pl.lit("EURUSD"), **prices))
    )


@pytest.mark.parametrize("point", [2, 5, 20, 50])
def test_money_needs_no_sign(save, point):
    assert edgesieve.read(save(shown(point * MOVE)))["value"].sum() == point * 11.25


def test_the_remedy_for_ticks_gives_money(save):
    text = GRID.with_columns(
        pl.format("${}", 12.5 * pl.col(name)).alias(name) for name in ("Profit", "Cum. net profit")
    )
    assert edgesieve.read(save(text))["value"].sum() == 562.5


def test_one_share_is_money_if_the_user_says_so(save):
    path = save(shown(MOVE, Instrument=pl.lit("AAA")))
    assert "set `unit` to pnl" in refusal(path)
    assert edgesieve.read(path, unit="pnl")["value"].sum() == 11.25


def test_rows_in_two_currencies_stop(save):
    assert "EUR and USD" in refusal(save(sample("ninjatrader_periods.csv").replace("$275", "€275")))


def periods(labels, sign="$"):
    rows = [f"{label},2,{sign}{5 * n},{sign}5,$8.00\n" for n, label in enumerate(labels, 1)]
    return "Period,#,Cum. net profit,Net profit,Commission\n" + "".join(rows)


def test_periods_count_their_trades(save):
    frame = edgesieve.read(SAMPLES / "ninjatrader_periods.csv", cost_per_trade=10)
    assert frame["value"].to_list() == [180, -160, 0, 0, 265]


def test_periods_in_ticks_stop(save):
    assert "ticks" in refusal(save(periods(["2024-03-14", "2024-03-15"], "")))


def test_months_are_months(save):
    months = np.arange("2023-01", "2024-01", dtype="datetime64[M]").astype("datetime64[D]")
    universe = load(save(periods(months), "x.csv"), incubation_start="all")
    assert (universe.periods_per_year, list(record(universe, "x").values())) == (12, [5] * 12)
    assert "grid of trades" in refusal(save(periods(np.delete(months, 4))))


def test_days_of_the_week_are_no_record(save):
    assert "grid of trades" in refusal(save(periods(["Monday", "Tuesday"])))
