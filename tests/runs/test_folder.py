import errno
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

import edgesieve
from edgesieve.errors import EdgesieveError
from edgesieve.mail.message import subject
from edgesieve.reports import pdf
from edgesieve.runs import snapshot, stages
from edgesieve.runs.files import sha256, write_parquet
from edgesieve.runs.folder import find_run, list_runs, locked
from edgesieve.runs.verify import verify
from edgesieve.settings import load_settings
from tests.runs.support import QUICK, command, contents, monthly, save

DATA = monthly()
FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"


def edit_manifest(run, change):
    path = run.folder / "manifest.json"
    change(manifest := json.loads(path.read_text()))
    path.write_text(json.dumps(manifest))


def test_a_run_holds_the_result_and_hashes_of_everything(tmp_path):
    (tmp_path / "roster.csv").write_text("strategy,ban,reason\nGamma,true,=broker left\n")
    given = {"roster": tmp_path / "roster.csv", "seed": 5}
    data = DATA.rename({"Alpha": "=1+1"})
    run = save(tmp_path, data, **given)[0]
    result = edgesieve.select(tmp_path / "returns.csv", **QUICK, **given).to_dict()
    assert json.loads((run.folder / "result.json").read_text()) == result
    files = {p.relative_to(run.folder).as_posix(): sha256(p) for p in contents(run.folder)}
    del files["manifest.json"]
    assert run.manifest.outputs == files and run.manifest.seed == 5
    assert sha256(tmp_path / "returns.csv") in [found.sha256 for found in run.manifest.inputs]
    assert [(row.strategy, row.reason) for row in run.manifest.overrides] == [
        ("Gamma", "=broker left")
    ]
    for name in ("weights.csv", "scores.csv", "trades.csv"):
        assert "'=1+1" in pl.read_csv(run.folder / name)["strategy"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
@pytest.mark.parametrize("private", [True, False])
def test_runs_are_private_unless_the_settings_say_otherwise(tmp_path, private):
    umask = os.umask(0o022)
    try:
        run = save(tmp_path, DATA, **{} if private else {"private": False})[0]
    finally:
        os.umask(umask)
    paths = [run.folder.parent, run.folder, *run.folder.rglob("*")]
    assert {bool(path.stat().st_mode & 0o044) for path in paths} == {not private}


def test_without_pango_the_remedy_names_the_setting_that_saves_the_rest(tmp_path, monkeypatch):
    def no_pango(name):
        raise OSError("cannot load library 'libpango-1.0-0'")

    monkeypatch.setattr(pdf, "importlib", SimpleNamespace(import_module=no_pango))
    with pytest.raises(EdgesieveError, match="pdf = false"):
        pdf.require_pdf()
    run = save(tmp_path, DATA, report=True, pdf=False)[0]
    assert run.report.name == "report.html" and not run.pdf.exists() and verify(run).confirmed


def test_verify_needs_neither_the_raw_files_nor_the_original_place(tmp_path, capsys):
    run = save(tmp_path, DATA, incubation_start="2016-01-01", risk_free=0.02)[0]
    moved = shutil.move(run.folder, tmp_path / "archived [1]")
    (tmp_path / "returns.csv").unlink()
    code, printed = command(capsys, "verify", moved)
    assert code == 0 and "is confirmed" in printed


def test_verify_finds_altered_files_and_forged_results(tmp_path, capsys):
    run = save(tmp_path, DATA)[0]
    path = run.folder / "result.json"
    result = json.loads(path.read_text())
    result["strategies"][0]["weight"] += 0.001
    path.write_text(json.dumps(result))
    code, printed = command(capsys, "verify", run.folder)
    assert code == 1 and "result.json has changed" in printed
    edit_manifest(run, lambda manifest: manifest["outputs"].update({"result.json": sha256(path)}))
    code, printed = command(capsys, "verify", run.folder)
    assert code == 1 and ".weight" in printed and "edited" in printed
    edit_manifest(run, lambda manifest: manifest["versions"].update(edgesieve="0.0.1"))
    assert "Verify it with version 0.0.1" in command(capsys, "verify", run.folder)[1]
    edit_manifest(run, lambda manifest: manifest.update(format=2))
    assert "a newer edgesieve" in command(capsys, "verify", run.folder)[1]


def test_verify_finds_a_weight_altered_in_the_manifest_alone(tmp_path, capsys):
    run = save(tmp_path, DATA)[0]
    edit_manifest(run, lambda manifest: manifest["summary"]["mix"][0].update(weight=0.9))
    code, printed = command(capsys, "verify", run.folder)
    assert code == 1 and "summary.mix[0].weight" in printed


def test_a_format_1_folder_opens_whole(tmp_path, capsys, monkeypatch):
    """The method may change, so its result need not be reproduced. Everything must still open."""
    monkeypatch.chdir(tmp_path)
    old = find_run(shutil.copytree(FIXTURE, tmp_path / "runs"))
    stored = json.loads((old.folder / "manifest.json").read_text())
    assert old.manifest.model_dump(mode="json", exclude_unset=True) == stored
    found = verify(old)
    assert not found.damage and "cannot be recomputed" not in str(found.differences)
    assert found.confirmed or "files are intact, but the result differs" in found.in_words
    assert snapshot.load(old)[0].values.shape == (108, 6)
    assert subject(old).endswith("as of 2023-12-31")
    history = save(tmp_path, DATA)[1]
    assert history.changes.since == old.id and not history.changes.restatements
    assert history.outcomes[0].periods == 12
    assert all(old.id in command(capsys, name)[1] for name in ("history", "diff"))


def test_a_write_that_fails_at_any_step_loses_nothing(tmp_path, monkeypatch):
    first, out, fsync = save(tmp_path, DATA)[0], tmp_path / "runs", os.fsync
    before, calls = contents(first.folder), []

    def failing(descriptor):
        calls.append(descriptor)
        if len(calls) == step:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", failing)
    step = 0
    save(tmp_path, DATA)
    steps = len(calls)
    for step in (1, 3, steps // 2, *range(steps - 3, steps + 1)):
        calls.clear()
        with pytest.raises(EdgesieveError, match=r"No space.*Make room"):
            save(tmp_path, DATA)
        assert not find_run(out, (out / "LATEST").read_text().strip()).damage(), step
        assert not any(run.damage() for run in list_runs(out))
    assert save(tmp_path, DATA)[0].id == (out / "LATEST").read_text().strip()
    assert contents(first.folder) == before and not (out / ".unfinished").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_not_taken_for_a_fault_of_parquet():
    with pytest.raises(OSError, match="No space"):
        write_parquet(Path("/dev/full"), DATA)


def test_a_folder_that_cannot_be_written_is_bad_input(tmp_path, capsys, monkeypatch):
    DATA.write_csv(tmp_path / "returns.csv")
    monkeypatch.setattr(os, "access", lambda path, _: path != tmp_path)  # root may write anywhere
    words = tmp_path / "returns.csv", "--trials", 12, "--out", tmp_path / "runs"
    code, printed = command(capsys, "run", *words)
    assert code == 2 and "cannot be written to" in printed


def test_a_run_whose_folder_is_moved_away_is_not_published_in_part(tmp_path, monkeypatch):
    def moving(selection, folder, **_):
        folder.parent.rename(tmp_path / "moved")
        folder.mkdir(parents=True)

    monkeypatch.setattr(stages, "write_report", moving)
    with pytest.raises(EdgesieveError, match="could not be written"):
        save(tmp_path, DATA)
    assert not list_runs(tmp_path / "runs")


def test_a_run_waits_for_the_one_before_it(tmp_path):
    with ThreadPoolExecutor() as pool:
        with locked(load_settings(out=tmp_path / "runs")):
            second = pool.submit(save, tmp_path, DATA)
            with pytest.raises(TimeoutError):
                second.result(0.5)
            assert [path.name for path in (tmp_path / "runs").iterdir()] == [".lock"]
        assert not second.result()[0].damage()


def test_unchanged_blocks_take_no_more_room(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "BLOCK_PERIODS", 50)
    monkeypatch.setattr(snapshot, "WORTH_LINKING", 0)
    first, second = save(tmp_path, DATA.head(110))[0], save(tmp_path, DATA)[0]
    blocks = sorted(second.folder.glob("data/values-*"))
    assert [block.stat().st_nlink for block in blocks] == [2, 2, 1]
    shutil.rmtree(first.folder)
    assert verify(second).confirmed


def test_a_run_with_series_of_cash_and_a_benchmark_is_verified_without_them(tmp_path):
    data = monthly()
    files = {"risk_free": tmp_path / "bills.csv", "benchmark": tmp_path / "index.csv"}
    data.select("date", bills=pl.int_range(pl.len()) / 4e4).write_csv(files["risk_free"])
    monthly(seed=9).select("date", index=pl.nth(1)).write_csv(files["benchmark"])
    run, _ = save(tmp_path, data, **files)
    for path in files.values():
        path.unlink()
    assert verify(run).confirmed
    universe, _ = snapshot.load(run)
    assert (universe.basis.cash_series, universe.basis.less_cash) == ("bills", ("index",))
    assert (universe.cash[4], len(universe.sources)) == (1e-4, 3)
