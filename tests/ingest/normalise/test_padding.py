"""Zeros after an export stopped, against a sparse trader's flat spell."""

import numpy as np
import polars as pl
import pytest

import edgesieve
from tests.ingest.helpers import found, load, month_ends, record, returns, weekdays

DAYS = weekdays(750)


def book(shares, seed=0, hold=1):
    """P&L of traders who are in the market for these shares of the time, `hold` days at once."""
    random = np.random.default_rng(seed)
    active = np.repeat(random.random((len(DAYS) // hold, len(shares))) < shares, hold, axis=0)
    return np.where(active, random.normal(60, 500, active.shape).round(2), 0.0)


def frame(values):
    return pl.DataFrame({"date": DAYS} | {f"s{i:03}": c for i, c in enumerate(values.T)})


def ended(universe):
    return np.isnan(universe.values[-1])


def test_a_padded_record_is_stale_and_is_not_bought():
    data = returns(400, ["fine", "padded"]).with_columns(
        padded=pl.when(pl.int_range(400) < 370).then(pl.col("padded") + 0.005).otherwise(0.0)
    )
    settings = {"trials": 2, "risk_free": 0.04, "benchmark": "cash", "cost_per_year": 0.01}
    row = edgesieve.select(data, **settings).strategies.row(
        by_predicate=pl.col("strategy") == "padded", named=True
    )
    assert (row["stale"], row["weight"], row["last_date"]) == (True, 0, data["date"][369])
    assert "`trailing_zeros` to flat" in found(load(data), "padded")[0]
    assert len(record(load(data, trailing_zeros="flat"), "padded")) == 400


def test_a_level_that_is_carried_forward_is_padding_too():
    levels = returns(dates=month_ends(60)).with_columns(
        a=pl.when(pl.int_range(60) < 54).then("a").otherwise(0.0)
    )
    levels = levels.with_columns((pl.exclude("date") + 1).cum_prod())
    assert ended(load(levels, unit="equity")).tolist() == [True, False, False]


@pytest.mark.parametrize("hold", [1, 5])
def test_sparse_traders_are_left_alone(hold):
    universe = load(frame(book(np.geomspace(0.02, 0.6, 500), hold=hold)), unit="pnl")
    assert ended(universe).mean() <= 0.005


def test_sparse_traders_that_stop_with_many_others_are_padded_too():
    values = book(np.tile(np.geomspace(0.03, 0.6, 15), 6))
    values[-30:, :75] = 0
    universe = load(frame(values), unit="pnl")
    assert ended(universe)[:75].all()
    assert ended(universe)[75:].sum() <= (values[-30:, 75:] == 0).all(0).sum()


def test_a_few_dead_records_say_nothing_of_sparse_ones():
    values = book(np.array([0.9] * 3 + [0.03] * 40))
    values[-20:, :3] = 0
    assert np.flatnonzero(ended(load(frame(values), unit="pnl"))).tolist() == [0, 1, 2]


def test_read_gives_the_zeros_as_they_stand():
    values = book(np.ones(2))
    values[-50:, 0] = 0
    assert len(edgesieve.read(frame(values), unit="pnl")) == values.size
