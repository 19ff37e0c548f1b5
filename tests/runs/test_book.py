"""Experiments and mistakes leave the book as it was."""

import json
import shutil

import polars as pl
import pytest

import edgesieve
from edgesieve.errors import InputError
from edgesieve.runs.folder import find_run
from edgesieve.runs.verify import verify
from tests.runs.support import QUICK, command, contents, monthly, save

DATA = monthly()
OTHER = monthly(seed=1).rename(lambda name: name if name == "date" else f"Other {name}")
BOTH = DATA.join(OTHER, "date")


def trials(folder, data, **given):
    return save(folder, data, trials="all", **given)[0].summary.trials


def test_a_draft_is_never_latest_compared_with_or_counted(tmp_path, capsys):
    first = save(tmp_path, DATA.head(110), trials="all")[0]
    draft = save(tmp_path, BOTH, draft=True, email=True, max_positions=1)[0]
    assert draft.id.endswith("-draft") and not draft.email and verify(draft).confirmed
    assert find_run(tmp_path / "runs") == first
    assert (tmp_path / "runs/LATEST").read_text().strip() == first.id
    assert "draft" in command(capsys, "history", "--out", tmp_path / "runs")[1].split()
    following = save(tmp_path, DATA, trials="all")[0]
    assert following.manifest.previous == first.id and following.summary.trials == 6


def test_a_run_on_another_book_is_refused_and_writes_nothing(tmp_path):
    save(tmp_path, DATA)
    before = contents(tmp_path / "runs")
    for wrong in (OTHER, OTHER.with_columns(DATA["Alpha"])):
        with pytest.raises(InputError, match=r"holds another book.*its own `out`"):
            save(tmp_path, wrong)
    assert contents(tmp_path / "runs") == before
    assert trials(tmp_path, DATA.select("date", "Alpha", "Beta")) == 6
    assert trials(tmp_path, BOTH) == 12


def test_deleting_a_run_undoes_its_trials_for_good(tmp_path):
    first, mistake = save(tmp_path, DATA)[0], save(tmp_path, BOTH)[0]
    assert trials(tmp_path, DATA) == 12
    shutil.rmtree(mistake.folder)
    assert trials(tmp_path, DATA) == 6
    shutil.rmtree(first.folder)
    assert trials(tmp_path, DATA) == 6


def test_score_and_python_count_as_a_run_does_for_the_same_book(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = QUICK | {"trials": "all"}
    lines = [f"{name} = {json.dumps(value)}" for name, value in given.items()]
    (tmp_path / "edgesieve.toml").write_text("\n".join(lines))
    save(tmp_path, BOTH, **given)
    saved = json.loads((save(tmp_path, DATA, **given)[0].folder / "result.json").read_text())
    printed = command(capsys, "score", "returns.csv", "--json")[1]
    assert saved["trials"] == 12 and json.JSONDecoder().raw_decode(printed)[0] == saved
    assert edgesieve.select(DATA, config="edgesieve.toml").to_dict() == saved
    assert edgesieve.select(DATA, **given).trials == 6
    another = DATA.select("date", pl.exclude("date").name.suffix(" II"))
    assert edgesieve.select(another, config="edgesieve.toml").trials == 6


def test_a_count_too_large_for_a_float_gets_a_message():
    with pytest.raises(InputError, match=r"`trials`.*whole number from 1 to"):
        edgesieve.select(DATA, trials=10**400)


@pytest.mark.parametrize(("months", "draft"), [(118, True), (118, False), (119, False)])
def test_no_extra_run_erases_an_alarm(tmp_path, months, draft):
    advised = {row.strategy for row in save(tmp_path, DATA.head(118), email=True)[0].holdings}
    extra = save(tmp_path, DATA.head(months), draft=draft, max_positions=1)[0]
    dropped = min(advised - {row.strategy for row in extra.holdings})
    last = pl.int_range(pl.len()) == 119
    fallen = DATA.with_columns(pl.when(last).then(-0.24).otherwise(dropped).alias(dropped))
    assert [breach.strategy for breach in save(tmp_path, fallen)[1].breaches] == [dropped]
