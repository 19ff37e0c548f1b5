"""`edgesieve init` on a trader's own folder, and the questions that it and `check` list."""

import json
import tomllib

import polars as pl
import pytest

from edgesieve import ingest
from edgesieve.settings import load_settings
from tests.ingest.helpers import day, month_ends, returns

DETAILS = "Walkforward In-Out Periods Analysis Details.csv"
HEADER = (
    '"Group ID","Symbol Data1","Symbol Sector","Initial Overnight Margin","Maint Overnight Margin",'
    '"EL Code File","IS Begin Date","IS End Date","OOS Begin Date","IS+OOS Net Profit"\n'
)
GAS, TECH = "Twist MW [@NG-240min] WF(3Y-1Y,U)", "Gap MW [@NQ.D-15min] WF(2Y-6M,U)"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else text.write_csv())


def project(folder, name, facts, dates, seed):
    """A MultiWalk project, whose equity data is returned."""
    files = folder / "Walkforward Files"
    pnl = returns(500, ["Daily M2M Equity"], seed, scale=400).with_columns(
        pl.col("date").dt.strftime("%m/%d/%Y"), pl.nth(1).round(2)
    )
    put(files / f"{name} EquityData.csv", pnl.rename({"date": "Date"}))
    put(files / f"{name} TradeData.csv", "Date,Type,PNL\n01/02/2024,Exit,5\n")
    put(files / f"{name} ELCode.txt", "inputs: length(20);")
    put(folder / "Optimization Files" / "grid.csv", "length,profit\n20,5\n")
    total = pnl[:, 1].sum()
    put(files / DETAILS, f'{HEADER}1,{facts},"{name} ELCode.txt",01/01/2007,{dates},{total:.2f}\n')
    return files / f"{name} EquityData.csv"


@pytest.fixture
def book(tmp_path):
    return [
        project(
            tmp_path / "Live/gas [1]", GAS, "@NG,Energies,5069,4608", "06/30/2024,07/01/2024", 1
        ),
        project(tmp_path / "New/tech", TECH, "@NQ.D,Indexes,36792,1", "01/03/2024,02/03/2024", 2),
    ]


def facts(config="edgesieve.toml"):
    roster = ingest.load(load_settings(config)).roster
    return roster.select("incubation_start", "symbol", "group", "margin").rows()


FACTS = [(day("2024-03-02"), "NQ", "Indexes", 36792), (day("2024-07-01"), "NG", "Energies", 5069)]


def test_multiwalk_projects_fill_the_roster(run, book, tmp_path):
    output = run("init --trials 50")
    assert "with 2 strategies" in output
    assert "needs an `incubation_start`" not in output
    assert tomllib.loads((tmp_path / "edgesieve.toml").read_text())["inputs"] == [
        "**/*EquityData.csv"
    ]
    assert facts() == FACTS
    assert "Nothing looks wrong" in run("check")


def test_a_projects_own_folder_holds_one_record(book):
    assert len(ingest.read(book[0].parent)["strategy"].unique()) == 1


def test_a_renamed_export_is_known_by_its_net_profit(run, book):
    book[0].rename(book[0].with_name("gas EquityData.csv"))
    run("init")
    assert facts() == FACTS


def test_a_traders_own_sheet_is_kept_and_the_details_complete_it(run, book, tmp_path):
    sheet = f'No,Status,Strategy Name,Contracts,Symbol\n1,Live,"{GAS}",2,NG\n2,Retired,old,1,CL\n'
    put(tmp_path / "Strategies.csv", sheet)
    assert "Kept Strategies.csv" in run("init")
    assert not (tmp_path / "roster.csv").exists()
    assert facts()[:2] == FACTS
    assert ingest.load(load_settings("edgesieve.toml")).roster["held"].to_list() == [0, 2, 0]
    put(
        tmp_path / "Strategies.csv",
        f'name,incubation_start\n"{GAS}",default\n"{TECH}",2024-09-02\n',
    )
    assert [row[0] for row in facts()] == [day("2024-09-02"), day("2024-07-01")]


def test_exports_in_nested_folders_but_not_runs_or_copies(run, tmp_path):
    put(tmp_path / "top.csv", returns(names="a"))
    put(tmp_path / "backup/top.csv", returns(names="a"))
    put(tmp_path / "metals/gold/2024/g.csv", returns(names="b", seed=1))
    put(tmp_path / "metals/s.csv", returns(names="c", seed=2))
    put(tmp_path / "old runs/1/manifest.json", "{}")
    put(tmp_path / "old runs/1/scores.csv", "strategy,score\na,1\n")
    put(tmp_path / "oil/deep/o.csv", returns(names="e", seed=4))
    put(tmp_path / "oil/saved/manifest.json", "{}")
    put(tmp_path / "oil/saved/scores.csv", "strategy,score\na,1\n")
    assert "Left out backup" in run("init")
    put(tmp_path / "metals/new/n.csv", returns(names="d", seed=3))
    assert ingest.load(load_settings("edgesieve.toml")).names == ("a", "b", "c", "d", "e")


def test_a_failed_init_leaves_nothing_and_its_remedies_work(run, tmp_path):
    put(tmp_path / "t.csv", "exit_time,pnl\n01/02/2024,5\n03/04/2024,-2\n")
    assert "`date_order`" in run("init", 2)
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
    put(tmp_path / "my.toml", 'inputs = "."\n[files."t.csv"]\ndate_order = "day_first"\n')
    assert "Set `roster` in my.toml" in run("init --config my.toml")
    (tmp_path / "roster.csv").unlink()
    assert "with 1 strategy" in run("init --date-order day_first")


def test_an_empty_folder_gets_its_roster_later(run, tmp_path):
    assert "`edgesieve init new --config new/edgesieve.toml`" in run("init new")
    put(tmp_path / "new/r.csv", returns())
    assert "with 3 strategies" in run("init new --config new/edgesieve.toml")


def test_trade_lists_get_a_start_to_fill_in(run, tmp_path):
    put(tmp_path / "t.csv", returns(names=["pnl"], scale=300).rename({"date": "exit_time"}))
    assert "no `incubation_start` for t" in run("init --unit pnl --trials 9")
    assert pl.read_csv(tmp_path / "roster.csv")["incubation_start"].to_list() == [None]
    assert "no `incubation_start` for t" in run("score", 2)
    assert "1 strategy" in run("score --incubation-start 2024-02-01")


@pytest.mark.parametrize(("command", "code"), [("init", 0), ("check t.csv", 2), ("score t.csv", 2)])
def test_trials_unit_and_start_are_asked_together(run, tmp_path, command, code):
    put(tmp_path / "t.csv", returns(names=["result"], scale=3).rename({"date": "exit_time"}))
    output = run(command, code)
    assert all(f"`{name}`" in output for name in ("trials", "unit", "incubation_start"))


@pytest.mark.parametrize(("command", "code"), [("init", 0), ("check m.csv", 0), ("score m.csv", 2)])
def test_trials_and_cash_are_asked_together(run, tmp_path, command, code):
    managers = returns(names="abcdefgh", dates=month_ends(240, "2000-01"), scale=0.008)
    put(tmp_path / "m.csv", managers.with_columns(pl.exclude("date") + 0.04 / 12))
    output = run(command, code)
    assert "`trials`" in output
    assert "`risk_free`" in output


def test_check_gives_its_questions_as_json(run, tmp_path):
    put(tmp_path / "r.csv", returns())
    assert [q["kind"] for q in json.loads(run("check r.csv --json"))["questions"]] == ["trials"]
    assert json.loads(run("check r.csv --json --trials 9"))["questions"] == []


def test_details_files_that_are_used_are_sources_and_watched(book):
    for used in (True, False):
        settings = load_settings(inputs=book, multiwalk_details=used)
        files = sorted(map(str, book + [path.with_name(DETAILS) for path in book if used]))
        assert [source.path for source in ingest.survey(settings).sources] == files
        assert sorted(map(str, ingest.input_files(settings))) == files
