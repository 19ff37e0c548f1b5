"""Every format at a real length, where Polars splits the rows, against its own trades."""

import numpy as np
import polars as pl
import pytest

import edgesieve
from benchmarks import exports
from edgesieve import InputError
from tests.ingest.helpers import load, record, refusal

ALL = pytest.mark.parametrize("write", exports.BY_TRADE + exports.BY_DAY)
RETURNS = (exports.zipline, exports.lean, exports.portfolio_analyst)


def written(write, count=700):
    rows = exports.trades(count, per_day=1 if write in exports.BY_DAY else 2)
    return rows, write(rows)


def days(rows):
    return rows.group_by(date=pl.col("exit").dt.date(), maintain_order=True).agg(pl.sum("profit"))


@ALL
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_day_has_its_result(save, write, ending):
    rows, text = written(write)
    universe = load(save(text.replace("\n", ending), "x.txt"), incubation_start="all")
    expected = days(rows)["profit"].to_numpy()
    if write in RETURNS:
        expected = expected / (exports.CAPITAL + expected.cumsum() - expected)
    found = record(universe, universe.names[0])
    assert list(found) == days(rows)["date"].cast(str).to_list()
    np.testing.assert_allclose(list(found.values()), expected, atol=1e-8)
    assert universe.unit == ("return" if write in RETURNS else "pnl")


@ALL
def test_a_cut_export_stops_or_gives_only_true_days(save, write):
    """A list that is cut between rows and states no total is only a shorter list."""
    _, text = written(write, 40)
    whole = dict(edgesieve.read(save(text, "x.txt")).select("date", "value").rows())
    stops = 0
    for length in np.random.default_rng(0).integers(len(text) // 2, len(text) - 20, 12):
        try:
            part = edgesieve.read(save(text[:length], "x.txt"))
        except InputError:
            stops += 1
        else:
            assert all(whole[day] == pytest.approx(value) for day, _, value in part[1:-1].rows())
    assert stops > 6


@pytest.mark.parametrize(
    "write",
    [
        *(exports.tradingview, exports.ninjatrader, exports.ninjatrader_periods, exports.amibroker),
        *(exports.option_omega, exports.strategyquant, exports.activity_statement),
        *(exports.metatrader5, exports.zipline, exports.portfolio_analyst),
    ],
)
def test_missing_rows_are_caught_by_the_total(save, write):
    lines = written(write)[1].splitlines(keepends=True)
    assert "states a total of" in refusal(save("".join(lines[:101] + lines[301:]), "x.txt"))


@pytest.mark.parametrize("write", [exports.zipline, exports.lean, exports.metatrader5_graph])
@pytest.mark.parametrize("unit", ["pnl", "cumulative_pnl"])
def test_unit_asks_for_money_where_the_export_tells_it(save, write, unit):
    rows, text = written(write, 30)
    frame = edgesieve.read(save(text, "x.txt"), unit=unit)
    np.testing.assert_allclose(frame["value"], days(rows)["profit"])


@ALL
def test_as_of_cuts_the_record(save, write):
    path = save(written(write, 40)[1], "x.txt")
    whole, part = edgesieve.read(path), edgesieve.read(path, as_of="2026-12-22")
    assert part.equals(whole.filter(pl.col("date") <= pl.date(2026, 12, 22)))
