import json
import shutil
from datetime import date

import polars as pl
import pytest

import edgesieve
from edgesieve.mail.message import subject
from edgesieve.runs import snapshot
from edgesieve.runs.verify import verify
from tests.runs.support import QUICK, command, monthly, save

DATA = monthly()
ROW = pl.int_range(pl.len())


def replaced(data, name, rows, value):
    chosen = pl.when(ROW.is_in(list(rows))).then(pl.lit(value, pl.Float64)).otherwise(name)
    return data.with_columns(chosen.alias(name))


def test_new_periods_are_no_rewrite_and_outcomes_match_a_plain_sum(tmp_path):
    first, nothing = save(tmp_path, DATA.head(96))
    assert nothing.changes is None and not nothing.outcomes
    second, history = save(tmp_path, DATA)
    assert not history.changes.restatements and not history.changes.same_data
    assert not history.breaches
    later = DATA.tail(24)
    mix = sum(later[row.strategy] * row.mix for row in first.summary.mix)
    held = sum(later[row.strategy] * row.weight for row in first.holdings)
    (past,) = history.outcomes
    assert past.periods == 24 and past.forecast == first.summary.forecast.sharpe
    assert past.sharpe == pytest.approx(mix.mean() / mix.std() * 12**0.5)
    assert past.gain == pytest.approx((1 + held).product() - 1)
    scores = [
        dict(run.scores().select("strategy", "score").collect().rows()) for run in (first, second)
    ]
    assert history.scores["Alpha"] == [each["Alpha"] for each in scores]


def test_unchanged_data_is_known_whatever_its_order(tmp_path):
    save(tmp_path, DATA)
    changes = save(tmp_path, DATA.reverse().select("date", *DATA.columns[:0:-1]))[1].changes
    assert changes.same_data and not changes.moves
    assert "have not changed" in changes.in_words


def test_a_changed_setting_is_named_as_the_cause(tmp_path):
    save(tmp_path, DATA)
    changes = save(tmp_path, DATA, max_positions=2, risk_free=0.01)[1].changes
    assert "The setting max_positions went from unset to 2." in changes.causes
    assert changes.moves[0].kind == "out" and not changes.restatements


@pytest.mark.parametrize("block", [256, 7])
def test_rewritten_returns_are_counted_exactly(tmp_path, monkeypatch, block):
    monkeypatch.setattr(snapshot, "BLOCK_PERIODS", block)
    save(tmp_path, replaced(DATA, "Gamma", range(5), None).head(110))
    edited = replaced(replaced(DATA, "Alpha", [20, 50], 0.2), "Beta", [0, 1, 2], None)
    run, history = save(tmp_path, edited.with_columns(pl.col("Echo") + 1e-9))
    found = {
        r.strategy: (r.changed, r.removed, r.inserted, r.first)
        for r in history.changes.restatements
    }
    days = DATA["date"]
    assert found == {
        "Alpha": (2, 0, 0, days[20]),
        "Beta": (0, 3, 0, days[0]),
        "Gamma": (0, 0, 5, days[0]),
    }
    assert history.changes.restatements[-1].net == pytest.approx(
        0.4 - DATA["Alpha"][[20, 50]].sum()
    )
    assert "past returns rewritten" in subject(run)


def test_moving_the_incubation_start_rewrites_nothing(tmp_path):
    save(tmp_path, DATA.head(110))
    assert not save(tmp_path, DATA, incubation_start="2017-01-01")[1].changes.restatements


def test_two_releases_of_a_published_file_differ(tmp_path, shared):
    names = ("anomalies_monthly_percent_2022.csv", "anomalies_monthly_percent.csv")
    for name in names:
        given = {"inputs": shared / "data" / name, "unit": "percent", "trials": "all"}
        history = save(tmp_path, DATA, **given)[1]
    assert len(history.changes.restatements) > 100


def test_money_outcomes_use_the_units_held(tmp_path):
    money = DATA.with_columns(pl.exclude("date") * 50_000)
    sized = {"unit": "pnl", "capital": 1_000_000, "target_volatility": 0.1}
    first = save(tmp_path, money.head(108), **sized)[0]
    (past,) = save(tmp_path, money, **sized)[1].outcomes
    earned = [money[row.strategy].tail(12).sum() * row.units for row in first.holdings]
    assert earned and past.gain == pytest.approx(sum(earned))


def test_vanished_strategies_stay_trials_and_the_run_still_verifies(tmp_path):
    first = save(tmp_path, DATA.head(110), trials="all")[0]
    second, history = save(tmp_path, DATA.drop("Alpha", "Echo"), trials="all")
    assert second.summary.trials == 6 and history.outcomes[0].missing == 1
    shutil.rmtree(first.folder)
    third = save(tmp_path, DATA.drop("Alpha", "Echo", "Delta"), trials="all")[0]
    assert third.summary.trials == 6
    assert verify(second).confirmed and verify(third).confirmed


def test_a_rerun_of_the_past_sees_nothing_later_and_is_not_latest(tmp_path):
    newest = save(tmp_path, DATA.with_columns(Late=pl.col("Echo").reverse()), trials="all")[0]
    rerun, history = save(tmp_path, DATA, as_of="2022-12-31", trials="all")
    assert rerun.rerun and history.changes is None and "rerun" in subject(rerun)
    assert (tmp_path / "runs/LATEST").read_text().strip() == newest.id
    alone = edgesieve.select(DATA, as_of=date(2022, 12, 31), **QUICK | {"trials": "all"})
    assert rerun.summary.trials == alone.trials == 6
    assert save(tmp_path, DATA)[1].changes.since == newest.id


@pytest.mark.parametrize("victim", ["manifest.json", "data/scores.parquet", "data/roster.parquet"])
def test_a_damaged_run_does_not_stop_the_next(tmp_path, victim):
    (save(tmp_path, DATA.head(100))[0].folder / victim).write_text("{")
    assert verify(save(tmp_path, DATA)[0]).confirmed


def test_history_and_diff_commands(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "holds no runs" in command(capsys, "history")[1]
    first = save(tmp_path, DATA.head(100))[0]
    assert command(capsys, "diff")[0] == command(capsys, "diff", "nothing")[0] == 2
    second = save(tmp_path, replaced(DATA, "Alpha", [3], 0.1).drop("Beta"))[0]
    listed = json.loads(command(capsys, "history", "--json")[1])
    assert [(run["id"], run["latest"]) for run in listed] == [(first.id, False), (second.id, True)]
    code, printed = command(capsys, "diff")
    assert code == 0 and "Gone from the input: Beta" in printed and "rewritten" in printed
    named = json.loads(command(capsys, "diff", first.id, second.folder, "--json")[1])
    assert named.pop("results")[0]["run"] == first.id and named.pop("alarms") == []
    assert named == json.loads((second.folder / "history.json").read_text())["changes"]
