"""A replay is the same wherever its dates are worked on."""

import json
import logging
import pickle
import subprocess
import sys
from datetime import date

import numpy as np
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits

from benchmarks.worlds import to_frame
from edgesieve import pipeline
from edgesieve.api.inputs import open_inputs
from edgesieve.replay import known, replay, walk

SETTINGS = {
    "trials": "all",
    "samples": 100,
    "replay_start": 2018,
    "replay_every": 6,
    "risk_free": 0,
    "benchmark": "s000019",
}
UNGUARDED = f"""
import json, sys, edgesieve
found = edgesieve.replay("history.csv", dask=1, **{SETTINGS})
assert "prefect" not in sys.modules
print(json.dumps(found.to_dict()))
"""


@pytest.fixture(scope="module")
def history():
    values = np.random.default_rng(0).normal(0, 0.03, (144, 20)) + 0.015 * (np.arange(20) < 5)
    values[:70, 4] = values[100:, 3] = np.nan
    return to_frame(values, 12)


@pytest.fixture(scope="module")
def here(history):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("loky.cpu_count", lambda: 1)
        return replay(history, **SETTINGS).to_dict()


def test_local_workers_give_the_same_replay(history, here, eager_workers, caplog):
    with caplog.at_level(logging.INFO, "edgesieve.workers"):
        assert replay(history, **SETTINGS).to_dict() == here
    assert [r.message for r in caplog.records if "workers" in r.name] == ["Starting 2 workers"]


def test_dask_needs_no_guard_in_a_script_and_no_prefect(history, here, tmp_path):
    history.write_csv(tmp_path / "history.csv")
    (tmp_path / "script.py").write_text(UNGUARDED)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.stderr == ""
    assert json.loads(done.stdout) == here


def test_a_dask_worker_killed_mid_replay_changes_nothing(history, here, monkeypatch):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as cluster, Client(cluster, set_as_default=False) as c:
        before, step = set(c.nthreads()), walk._step

        def after_a_kill(*arguments):
            monkeypatch.undo()
            cluster.workers[0].process.process._process.kill()
            return step(*arguments)

        monkeypatch.setattr(walk, "_step", after_a_kill)
        assert replay(history, dask=cluster.scheduler_address, **SETTINGS).to_dict() == here
        assert before - set(c.nthreads())


def test_what_is_worked_out_ahead_changes_no_decision(history):
    universe, settings = open_inputs(history, None, None, **SETTINGS)
    [then] = known.known_at(universe, [date(2021, 12, 31)], settings, None)
    decision = then.decide(np.where(np.isin(np.arange(20), (2, 9, 11)), 0.2, 0.0))
    plain = pipeline.decide(decision.evidence)
    assert decision.allocation.weights.any()
    assert decision.allocation.weights == pytest.approx(plain.allocation.weights, abs=1e-12)
    assert decision.ruling.table.equals(plain.ruling.table)


def test_a_worker_sends_no_records_back():
    values = np.random.default_rng(0).normal(0, 0.01, (2520, 200))
    universe, settings = open_inputs(to_frame(values), None, None, **SETTINGS)
    answer = known._look_back(universe, settings, None, universe.dates[-1].item())
    assert values[:, 0].tobytes()[:800] not in pickle.dumps(answer)
    assert not answer.evidence.inputs.judged.values.size


def test_a_wide_replay_is_the_same_on_any_number_of_blas_threads():
    frame = to_frame(np.random.default_rng(1).normal(0.001, 0.01, (800, 1000)), 252)
    settings = {"trials": "all", "samples": 100, "blocks": 4, "risk_free": 0, "benchmark": "cash"}
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            found.append(replay(frame, replay_every=1, **settings).rules["equal"].returns)
    assert np.array_equal(*found)
