"""Counting trials, and the `log` command."""

import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import edgesieve
from edgesieve import InputError
from edgesieve.api.inputs import open_inputs
from edgesieve.ingest.trial_log import read_log
from edgesieve.ingest.trials import count_trials
from edgesieve.settings import load_settings
from tests.ingest.helpers import load, returns

HEADER = "name,date,stage,parameters,sharpe,variants,dropped\n"
INPUT = "a,,incubation\nb,,incubation\n"


@pytest.fixture(scope="module")
def data(monthly):
    return monthly(np.random.default_rng(0).normal(0.01, 0.02, (60, 2)), ["a", "b"])


@pytest.fixture
def counted(data, tmp_path):
    def count(trials, vanished=(), **settings):
        if "\n" in str(trials):
            (tmp_path / "log.csv").write_text(trials, "utf-8")
            trials = tmp_path / "log.csv"
        return count_trials(*open_inputs(data, None, None, trials=trials, **settings), vanished)

    return count


@pytest.mark.parametrize(
    ("rows", "trials"),
    [
        ("c,,idea\nc,,optimisation\nC,,OOS\n", 1),
        ("c,,idea\nc,,optimisation,x=1\nc,,optimisation,x=2\nc,,stress\n", 2),
        ('c,,optimisation,x=1 y=2\nc,,stress,"Y = 2, X = 1"\n', 1),
        ("c,,optimisation,10 20\nc,,optimisation,20 10\n", 2),
        ("c,,optimization,,,400\nc,,optimisation,,,100\nc,,stress\n", 499),
        ("c,,optimisation,,0.5\nc,,optimisation,,0.9\nc,,optimisation,,,,weak\n", 2),
        ("c,,incubation,,0.5\nc,,incubation,,0.9\n", 1),
    ],
)
def test_what_is_one_trial(counted, rows, trials):
    assert counted(HEADER + INPUT + rows).count == 2 + trials


def test_parameters_in_columns_of_their_own_count(counted):
    assert counted("Strategy,fast\na,1\na,2\na,3\nb,1\n").count == 4


def test_funnel_and_reasons(counted):
    rows = "c,,idea,,,,costs\nd,,optimisation,,,10\nd,,Out of sample,,,,costs\ne,,stress,,,,gaps\n"
    log = counted(HEADER + INPUT + rows).log
    assert list(log["funnel"].values()) == [14, 13, 4, 3, 2]
    assert log["reasons"] == {"costs": 2, "gaps": 1}


def test_a_wide_spread_raises_the_bar_and_a_narrow_one_never_lowers_it(data, tmp_path):
    def dsr(trials):
        return (
            edgesieve.select(data, trials=trials, samples=100, risk_free=0).strategies["dsr"].max()
        )

    for name, spread in {"wide": 2.0, "narrow": 0.01}.items():
        sharpe = spread * np.linspace(-1, 1, 8)
        pl.DataFrame({"name": list("abcdefgh"), "sharpe": sharpe}).write_csv(tmp_path / name)
    assert dsr(tmp_path / "wide") < dsr(8) - 0.1
    assert dsr(tmp_path / "narrow") == approx(dsr(8))


@pytest.mark.parametrize(
    ("trials", "total"), [("all", 4), (3, 4), (50, 50), ("name\na\nb\nx\nz\n", 5)]
)
def test_vanished_strategies_still_count(counted, trials, total):
    result = counted(trials, ("x", "y"))
    assert result.count == total
    assert "x and y" in result.findings[-1].message


def test_strategies_that_the_log_lacks_count_and_are_named(counted):
    result = counted("name\na\nz\n")
    assert result.count == 3
    assert "(b)" in result.findings[0].message


def test_rows_after_as_of_are_not_looked_at(counted):
    log = HEADER + INPUT + "c,2003-01-01\nd,2024-01-01\n"
    assert (counted(log).count, counted(log, as_of="2004-01-31").count) == (4, 3)
    assert counted("name,date\nd,2024-01-01\n", as_of="2004-01-31").count == 2


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (HEADER, "holds no trial"),
        (HEADER + "c,,live\n", "row 2.*one of idea"),
        (HEADER + "c,soon\n", "soon"),
        (HEADER + "c,,,,high\n", "row 2.*a number"),
        (HEADER + "c,,,,250\n", "row 2.*annual Sharpe"),
        (HEADER + "c,,,,,0\n", "row 2.*a count"),
        (HEADER + ",,idea\n", "row 2.*name"),
        ("date,stage\n2020-01-01,idea\n", "header `name`"),
        ("many", "no such file"),
    ],
)
def test_a_bad_log_is_refused(counted, log, message):
    with pytest.raises(InputError, match=message):
        counted(log)


def test_log_creates_and_extends(command):
    assert command("log", "=cmd()", "--parameters", 'x="1, 2"', "--sharpe", "-0.25")[0] == 0
    code, printed = command("log", "né", "--stage", "oos", "--variants", 9, "--dropped", "a\nb")
    assert (code, "holds 10 trials" in printed) == (0, True)
    assert Path("trials.csv").read_text("utf-8").splitlines()[1].startswith("'=cmd()")
    rows = read_log(Path("trials.csv"))[0].select("name", "date", "sharpe", "dropped").rows()
    assert rows == [("=cmd()", date.today(), -0.25, None), ("né", date.today(), None, "a b")]


def test_log_follows_a_spreadsheets_layout_and_the_settings(command):
    before = "\ufeffStage;Sharpe;Strategy;Notes\r\nidea;0,5;a;mine".encode()
    Path("mine.csv").write_bytes(before)
    Path("edgesieve.toml").write_text('trials = "mine.csv"')
    assert command("log", "b", "--sharpe", 1.125)[0] == 0
    assert Path("mine.csv").read_bytes() == before + b"\r\nidea;1,125;b;\r\n"


@pytest.mark.parametrize(
    ("before", "words", "message"),
    [
        (HEADER, ["x", "--stage", "live"], "one of idea"),
        (HEADER, [" "], "blank"),
        (HEADER, ["x", "--sharpe", "nan"], "annual Sharpe"),
        (HEADER, ["x", "--variants", "0"], "a count"),
        (HEADER, ["x", "--trials", "75"], "no run would read"),
        (HEADER, ["x", "--trials", "log.xlsx"], "CSV"),
        ("name,stage\n", ["x", "--sharpe", "1"], "no `sharpe` column"),
        ("date,a,b\n2020-01-01,0.1,0.2\n", ["x"], "header `name`"),
        (HEADER + "a,,live\n", ["x"], "trials.csv, row 2"),
    ],
)
def test_a_refused_row_changes_nothing(command, before, words, message):
    Path("trials.csv").write_text(before)
    code, printed = command("log", *words)
    assert (code, message in printed) == (2, True), printed
    assert Path("trials.csv").read_text() == before
    assert not list(Path().glob(".new*"))


def test_simultaneous_commands_lose_no_row(tmp_path):
    script = (
        "import sys; from edgesieve.cli.main import main\n"
        "for row in range(10): assert main(['log', f'{sys.argv[1]}{row}']) == 0"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", script, name], cwd=tmp_path) for name in "ab"
    ]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert read_log(tmp_path / "trials.csv")[0]["name"].n_unique() == 20


def optuna_frame(states):
    """As `study.trials_dataframe()` lays it out."""
    started = pd.Timestamp("2030-01-01")
    return pd.DataFrame(
        {
            "number": range(len(states)),
            "value": 1e5 * np.arange(len(states)),
            "datetime_start": started,
            "duration": pd.Timedelta(seconds=1),
            "params_fast": 10,
            "user_attrs_sharpe": np.linspace(-1, 1, len(states)),
            "state": states,
        }
    )


@pytest.mark.parametrize("saved", [False, True])
def test_an_optimisers_trials_each_count_once(tmp_path, saved):
    frame = optuna_frame(["COMPLETE"] * 30 + ["PRUNED"] * 8 + ["FAIL"] * 2 + ["WAITING"] * 5)
    frame.to_csv(tmp_path / "study.csv")
    settings = load_settings(trials=tmp_path / "study.csv" if saved else None)
    trials = count_trials(load(returns()), settings, frame=None if saved else frame)
    assert (trials.count, trials.findings) == (40, ())
    assert trials.variance_annual == pytest.approx(frame["user_attrs_sharpe"][:40].var())


def test_a_frame_is_a_log_if_it_has_names_and_a_grid_if_not():
    universe, settings = load(returns()), load_settings()
    named = pl.DataFrame({"name": ["a", "a", "x", "y"]})
    assert count_trials(universe, settings, frame=named).count == 5  # b and c are not in it
    assert count_trials(universe, settings, frame=pl.DataFrame({"fast": range(12)})).count == 12
    assert count_trials(universe, settings, frame=pl.DataFrame({"fast": [1]})).count == 3
