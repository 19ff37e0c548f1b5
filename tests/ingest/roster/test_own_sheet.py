"""The sheet that a user already keeps, and the questions that it may raise."""

import re
import tomllib

import pandas as pd
import polars as pl
import pytest

from tests.ingest.helpers import day, found, load, refusal, returns

DATA = returns(names=["alpha", "beta", "gamma"], scale=300)
OWN = """\
No,Status,Strategy Name,Contracts,Symbol,Sector,OOS Begin Date,Margin,Notes,Notes,,
1,Live,alpha,2,ES,Index,15/01/2024,"$12,000",,,,
2,Incubation,beta,0,@ES.D,index,01/02/2024,"$6,500",-,,,
3,Failed Incubation,gamma,0,GC,-,01/02/2024,"$9,000",,,,
4,,,,,,,,,,,
,,,2,,,,"$27,500",,,,
"""


def roster(sheet, **settings):
    return load(DATA, sheet, unit="pnl", **settings).roster


@pytest.mark.parametrize("name", ["mine.csv", "mine.xlsx"])
def test_a_traders_sheet_needs_no_settings(save, name):
    sheet = save(OWN, "mine.csv")
    if name.endswith("xlsx"):
        sheet = save(pl.read_csv(re.sub(r'"\$(\d+),(\d+)"', r"\1\2", OWN).encode())[:, :9], name)
    table = roster(sheet)
    assert table.select(
        "status", "held", "symbol", "group", "incubation_start", "margin"
    ).rows() == [
        ("candidate", 2, "ES", "Index", day("2024-01-15"), 12_000),
        ("candidate", 0, "ES", "Index", day("2024-02-01"), 6_500),
        ("retired", 0, "GC", None, day("2024-02-01"), 9_000),
    ]
    assert table.columns[-1] == "excluded"  # the row numbers are no parameter


def test_only_live_strategies_hold_their_contracts(save):
    sheet = save("Strategy,Status,Contracts\nalpha,Live,2\nbeta,New,1\ngamma,Superceded,4\n")
    universe = load(DATA, sheet, unit="pnl")
    assert universe.roster["held"].to_list() == [2, 0, 0]
    assert "none is held of beta and gamma" in found(universe, "not_live")[0]
    sheet = save("Strategy,Status,Held\nalpha,Live,2\nbeta,New,1\ngamma,Superceded,4\n")
    assert roster(sheet)["held"].to_list() == [2, 1, 4]


@pytest.mark.parametrize(
    ("header", "cell", "column", "value"),
    [
        ("Start Date", "2024-02-01", "incubation_start", day("2024-02-01")),
        ("Inception", "2024-02-01", "incubation_start", day("2024-02-01")),
        ("Contracts", "3", "held", 3),
        ("Maint. Margin", "900", "margin", 900),
        ("Stage", "Retired", "status", "retired"),
        ("Annual cost", "252", "cost_per_year", 252),
        ("Band", "2", "Band", 2),
    ],
)
def test_a_doubtful_header_is_asked_about_and_the_answer_works(save, header, cell, column, value):
    sheet = save(f"Name,{header}\nalpha,{cell}\n")
    line = re.search(r'"[^"]+" = "\w+"', refusal(DATA, sheet, unit="pnl"))[0]
    assert roster(sheet, roster_columns=tomllib.loads(line))[column][0] == value
    assert roster(sheet, roster_columns={header: "ignore"}).equals(
        roster(save("name\nalpha", "r.csv"))
    )


def test_a_doubtful_status_is_asked_about_and_each_answer_works(save):
    sheet = save("Name,Status,Contracts\nalpha,Live,1\nbeta,Paused,2\ngamma,Buy and Hold,1\n")
    message = refusal(DATA, sheet, unit="pnl")
    assert '"Paused" = "candidate"' in message
    assert "row 4: what does the `status` 'Buy and Hold' mean?" in message
    for meaning, row in [("candidate", ("candidate", 0)), ("live", ("candidate", 2))]:
        table = roster(sheet, roster_statuses={"paused": meaning, "Buy and Hold": "ignore"})
        assert table.select("status", "held").rows() == [("candidate", 1), row]
    table = roster(sheet, roster_statuses={"Paused": "retired", "Buy and Hold": "benchmark"})
    assert table["status"].to_list() == ["candidate", "retired", "benchmark"]


def test_a_mapping_wins_over_a_header(save):
    sheet = save("Strategy,Programme\nTrend,alpha\nTrend,beta\n")
    assert "[roster_columns]" in refusal(DATA, sheet, unit="pnl")
    assert not found(
        load(DATA, sheet, unit="pnl", roster_columns={"Programme": "strategy"}), "not_in_data"
    )


@pytest.mark.parametrize(
    ("mapping", "message"),
    [({"Sise": "held"}, "Did you mean 'Size'?"), ({"Size": "hold"}, "parameter or ignore")],
)
def test_a_wrong_mapping_stops(save, mapping, message):
    assert message in refusal(
        DATA, save("Name,Size\nalpha,1\n"), unit="pnl", roster_columns=mapping
    )


def test_labels_are_carried_unless_they_fit_several(save):
    universe = load(DATA, save("name,label\nalpha,A\nbeta,B\ngamma,B\n"), unit="pnl")
    assert universe.roster["label"].to_list() == ["A", None, None]
    assert found(universe, "label")


def test_default_stands_for_the_setting_or_the_whole_record(save):
    sheet = save("name,incubation_start\nalpha,default\nbeta,2024-02-01\ngamma,all\n")
    assert roster(sheet)["incubation_start"].to_list() == [None, day("2024-02-01"), None]
    assert roster(sheet)["excluded"].is_null().all()
    starts = roster(sheet, incubation_start="2024-03-01")["incubation_start"]
    assert starts.to_list() == [day("2024-03-01"), day("2024-02-01"), None]


KEYS = [(10, 50.5), (20, 50.5), (20, 100.0)]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"group": list("xyz")}, pd.MultiIndex.from_tuples(KEYS)),
        pd.DataFrame({"group": list("xyz")}, pd.MultiIndex.from_tuples(KEYS, names=["f", "s"])),
        pd.DataFrame({"strategy": KEYS, "group": list("xyz")}),
        pd.Series(list("xyz"), pd.MultiIndex.from_tuples(KEYS), name="group"),
        pl.DataFrame({"strategy": [{"f": f, "s": s} for f, s in KEYS], "group": list("xyz")}),
    ],
    ids=["index", "named index", "column", "series", "struct"],
)
def test_a_roster_keyed_by_a_sweeps_tuples_matches(frame):
    plain = returns()
    sweep = pd.DataFrame(
        plain.drop("date").to_numpy(), plain["date"].to_numpy(), pd.MultiIndex.from_tuples(KEYS)
    )
    universe = load(sweep, frame)
    assert universe.findings == ()
    assert dict(universe.roster.select("strategy", "group").rows()) == {
        "10/50.5": "x",
        "20/50.5": "y",
        "20/100.0": "z",
    }


def test_a_frame_indexed_by_name():
    frame = pd.DataFrame({"status": ["retired"]}, ["beta"])
    assert roster(frame)["status"].to_list() == ["candidate", "retired", "candidate"]


def test_the_rosters_spelling_can_be_set_apart_from_the_datas(save):
    sheet = save("name,oos start\nalpha,01/02/2024\n", "mine.csv")
    assert '[files."mine.csv"]' in refusal(DATA, sheet, unit="pnl")
    table = roster(sheet, files={"mine.csv": {"date_order": "day_first"}})
    assert table["incubation_start"][0] == day("2024-02-01")
