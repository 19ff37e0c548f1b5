import numpy as np
import polars as pl
import pytest

import edgesieve
from edgesieve.ingest.formats.sheet import read_sheet
from edgesieve.schemas.roster import COLUMNS
from edgesieve.schemas.sheets import write_csv
from tests.ingest.helpers import day, found, load, record, refusal, returns

DATA = returns()


def rows(universe):
    return {row["strategy"]: row for row in universe.roster.to_dicts()}


def test_rows_before_the_start_are_backtest(save):
    roster = save("strategy,incubation_start\na,2024-03-01\nb,all\nc,\n")
    universe = load(DATA, roster, incubation_start="2024-06-03")
    assert min(record(universe, "a")) == "2024-03-01"
    assert len(record(universe, "b")) == 200
    assert record(universe, "c") == {}
    assert "no incubation start" in rows(universe)["c"]["excluded"]
    assert "for c, so it is excluded" in found(universe, "no_start")[0]
    whole = np.where(np.isnan(universe.values), universe.backtest, universe.values)
    np.testing.assert_array_equal(whole, DATA.drop("date").to_numpy())


@pytest.mark.parametrize(
    "text",
    [
        "strategy,incubation_start\na,2024-03-01\n",
        "strategy\nb\n",
        "strategy,incubation_start\nb,\n",
    ],
)
def test_the_setting_covers_what_the_roster_does_not(save, text):
    assert min(record(load(DATA, save(text), incubation_start="2024-06-03"), "b")) == "2024-06-03"


@pytest.mark.parametrize("name", ["r.csv", "r.xlsx", "r.parquet", None])
def test_columns_get_their_types_and_parameters_are_kept(save, name):
    frame = pl.DataFrame(
        {
            "Strategy": ["c", "a", "b"],
            "Status": ["Retired", None, "benchmark"],
            "Incubation Start": [day("2024-02-01")] * 3,
            "step": [None, 0.1, None],
            "held": [None, 2, None],
            "cap": [None, 3, None],
            "ban": [True, False, None],
            "reason": ["broke", "thin market", None],
            "lookback": [50, 20, None],
        }
    )
    roster = load(DATA, save(frame, name) if name else frame).roster
    assert dict(roster.schema) == COLUMNS | {"lookback": pl.Float64}
    assert roster.select("status", "step", "held", "cap", "ban", "lookback").rows() == [
        ("candidate", 0.1, 2, 3, False, 20),
        ("benchmark", 1, 0, None, False, None),
        ("retired", 1, 0, None, True, 50),
    ]


def test_unmatched_names_come_with_the_nearest(save):
    universe = load(returns(names=["Gold Trend", "Oil"]), save("strategy\nGold Trnd\nOIL\n"))
    assert "nearest match is 'Gold Trend'" in found(universe, "not_in_data")[0]
    assert "nearest match is 'Gold Trnd'" in found(universe, "not_in_roster")[0]
    assert "'OIL' was taken to be 'Oil'" in found(universe, "roster_spelling")[0]


def test_a_strategy_without_data_stays_if_it_matters(save):
    text = "strategy,status,held,pin,reason\nw,,,,\nx,retired,,,\ny,,2,,\nz,,,1,constraints\n"
    universe = load(DATA, save(text))
    assert universe.names == ("a", "b", "c", "x", "y", "z")
    assert np.isnan(universe.values[:, 3:]).all()


def test_retired_strategies_are_trials_and_benchmarks_are_not(save):
    roster = save("strategy,status\na,benchmark\nb,retired\nc,\ngone,retired\n")
    selection = edgesieve.select(DATA, trials="all", roster=roster)
    assert selection.trials == 3
    assert selection.strategies.filter(pl.col("mix") > 0)["strategy"].to_list() == ["c"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("group\nx\n", "`strategy`"),
        ("strategy\na\na\n", "repeated"),
        ("strategy,margin\na,-1\n", "`margin`"),
        ("strategy,step\na,0\n", "above zero"),
        ("strategy,ban,reason\na,maybe,x\n", "yes or no"),
        ("strategy,pin\na,1\n", "needs a `reason`"),
        ("strategy,pin,cap,reason\na,2,1,x\n", "forbids"),
        ("strategy,incubation_start\na,soon\n", "row 2"),
        ("strategy,incubation_start\na,01/02/2024\n", "`date_order`"),
        ("strategy,incubaton_start\na,2024-01-02\n", "meant to be `incubation_start`"),
        ("strategy,Start Date\na,2024-01-02\n", "meant to be `incubation_start`"),
        ("strategy,banned\na,yes\n", "meant to be `ban`"),
    ],
)
def test_faults(save, text, cause):
    assert cause in refusal(DATA, save(text))


def test_a_guarded_sheet_reads_back_as_it_was(tmp_path):
    names = ["=1+1", "'=2", "@ES", "-x", "plain"]
    write_csv(pl.DataFrame({"strategy": names}), tmp_path / "sheet.csv")
    assert "\n'=1+1\n" in (tmp_path / "sheet.csv").read_text()
    assert read_sheet(tmp_path / "sheet.csv", ["strategy"]).text("strategy").to_list() == names
