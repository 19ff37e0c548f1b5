import json
from datetime import date

import numpy as np
import polars as pl
import pytest

from benchmarks.worlds import to_frame
from edgesieve import InputError, select
from edgesieve.cli.main import main
from edgesieve.replay import replay

SETTINGS = {
    "trials": "all",
    "samples": 200,
    "replay_start": 2017,
    "risk_free": 0,
    "benchmark": "cash",
}


@pytest.fixture(scope="module")
def history():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 0.03, (144, 20)) + 0.012 * (np.arange(20) < 5)
    values[:70, 4] = values[100:, 3] = np.nan
    return to_frame(values, 12)


def decisions(result, until):
    steps = [step for step in result.steps if step.as_of <= until]
    return [(s.as_of, s.verdict, s.weights, s.mix, s.forecast, s.low, s.high) for s in steps]


@pytest.mark.parametrize("window", [None, 4])
def test_changing_data_after_a_date_changes_no_decision_before_it(history, window):
    cut, names = date(2019, 12, 31), history.columns[1:]
    later = pl.col("date") > cut
    changed = history.with_columns(
        *(pl.when(later).then(-2 * pl.col(n)).otherwise(n).alias(n) for n in names[1:]),
        pl.when(~later).then(names[0]),  # ends
        newcomer=pl.when(later).then(names[0]),
    )
    before, after = (replay(data, replay_window=window, **SETTINGS) for data in (history, changed))
    assert len(decisions(before, cut)) == 4
    assert decisions(before, cut) == decisions(after, cut)
    assert decisions(before, date.max) != decisions(after, date.max)


def test_the_first_decision_is_the_selection_of_its_day(history):
    step = replay(history, **SETTINGS).steps[0]
    then = select(history.drop("s000004"), trials="all", risk_free=0, samples=200, as_of=step.as_of)
    assert step.mix == pytest.approx(
        dict(then.strategies.filter(pl.col("mix") > 0).select("strategy", "mix").rows())
    )
    assert step.forecast == pytest.approx(then.forecast.sharpe)


def test_the_stitched_record_is_each_decisions_weights_on_the_months_after_it(history):
    result = replay(history, **SETTINGS)
    months = [
        sum(weight * (month[name] or 0) for name, weight in step.mix.items())
        for step in result.steps
        for month in history.iter_rows(named=True)
        if step.as_of < month["date"] <= step.until
    ]
    expected = np.mean(months) / np.std(months, ddof=1) * np.sqrt(12)
    assert (
        len(months) == len(result.dates) == history.filter(pl.col("date").dt.year() > 2016).height
    )
    assert result.rules["mix"].sharpe_as_weighted == pytest.approx(expected)


def test_switching_costs_lower_every_rule_that_trades(history):
    free, costly = (replay(history, switching_cost=cost, **SETTINGS) for cost in (0, 0.01))
    for rule in ("mix", "equal", "top_sharpe"):
        assert costly.rules[rule].sharpe < free.rules[rule].sharpe


def test_the_command_gives_the_same_document(history, tmp_path, capsys):
    history.write_csv(path := tmp_path / "history.csv")
    flags = ["--trials", "all", "--samples", "200", "--replay-start", "2017", "--json"]
    flags += ["--risk-free", "0", "--benchmark", "cash"]
    assert main(["replay", str(path), *flags]) == 0
    assert json.loads(capsys.readouterr().out) == replay(history, **SETTINGS).to_dict()


def test_a_start_after_the_data_is_refused(history):
    with pytest.raises(InputError, match="earlier `replay_start`"):
        replay(history, trials="all", replay_start=2040)


@pytest.mark.parametrize("start", [1990, "0001"])
def test_years_with_nothing_to_score_do_not_dilute_the_record(history, start):
    short = history.head(48)
    early, usual = (replay(short, **SETTINGS | {"replay_start": year}) for year in (start, None))
    assert early.steps[0].mix
    assert early.to_dict() == usual.to_dict()


def test_a_replay_too_short_for_an_outcome_is_refused(history):
    with pytest.raises(InputError, match="no outcome to measure"):
        replay(history.head(13), trials="all")


def test_a_file_is_refused_as_the_reports_folder(history, tmp_path, capsys):
    history.write_csv(path := tmp_path / "history.csv")
    assert main(["replay", str(path), "--trials", "all", "--report", str(path)]) == 2
    assert "Give a folder" in capsys.readouterr().err


def test_with_a_benchmark_the_record_is_what_was_earned_beyond_it(history):
    index = pl.Series("Index", np.random.default_rng(1).normal(0.02, 0.05, len(history)))
    exposed = history.select("date", pl.exclude("date") + index, index)
    plain, beyond = (
        replay(history, **SETTINGS),
        replay(exposed, **SETTINGS | {"benchmark": "Index"}),
    )
    assert np.corrcoef(beyond.rules["equal"].returns, plain.rules["equal"].returns)[0, 1] > 0.95
    assert np.corrcoef(beyond.rules["equal"].returns, index[-len(beyond.dates) :])[0, 1] < 0.4
