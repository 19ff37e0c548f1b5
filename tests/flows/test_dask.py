"""The flow on a real Dask scheduler, with worker processes on loopback."""

import json
import os
import subprocess
import sys
import time

import httpx
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster, Security
from distributed.comm.core import FatalCommClosedError

import edgesieve
from benchmarks.worlds import to_frame
from edgesieve.workers.cluster import local_cluster

pytestmark = pytest.mark.xdist_group("dask")
STRATEGIES, SAMPLES = 1500, 2000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("dask"), np.random.default_rng(0)
    values = rng.normal(0, 0.01, (500, STRATEGIES)) + 0.002 * (rng.random(STRATEGIES) < 0.005)
    values[np.arange(500)[:, None] < rng.integers(-300, 200, STRATEGIES)] = np.nan
    to_frame(values).write_parquet(folder / "returns.parquet")
    return folder


@pytest.fixture(scope="module")
def on_one_machine(folder):
    return edgesieve.select(
        folder / "returns.parquet", trials=5000, risk_free=0, benchmark="cash", samples=SAMPLES
    ).to_dict()


def start(folder, out, dask):
    flags = [
        "--trials",
        "5000",
        "--samples",
        str(SAMPLES),
        "--no-audit",
        "--no-pdf",
        "--dask",
        dask,
    ]
    flags += ["--risk-free", "0", "--benchmark", "cash"]
    return subprocess.Popen(
        [sys.executable, "-m", "edgesieve", "run", "returns.parquet", "--out", out, *flags],
        cwd=folder,
        env=os.environ | {"PREFECT_HOME": str(folder / "prefect"), "PREFECT_API_URL": ""},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def result(out):
    return json.loads((out / (out / "LATEST").read_text().strip() / "result.json").read_text())


def test_a_local_cluster_gives_the_same_result_and_stays_on_loopback(folder, on_one_machine):
    listening = set()
    with start(folder, "local", "2") as run:
        while run.poll() is None:
            listening |= addresses(run.pid)
            time.sleep(1)
        assert run.returncode == 0, run.stderr.read()
    assert result(folder / "local") == on_one_machine
    assert {address.ip for address in listening} == {"127.0.0.1"}
    assert len(listening) > 3


def test_a_local_cluster_takes_work_only_with_its_key_and_shows_no_pages():
    with local_cluster(1) as cluster:
        with Client(cluster, set_as_default=False) as ours:
            assert ours.submit(abs, -1).result() == 1
        plain = cluster.scheduler_address.replace("tls://", "tcp://")
        other_key = {"security": Security.temporary()}
        for address, options in ((plain, {}), (cluster.scheduler_address, other_key)):
            with pytest.raises((OSError, FatalCommClosedError)):
                Client(address, timeout=1, set_as_default=False, **options)
        pages = f"http://127.0.0.1:{cluster.scheduler.http_server.port}"
        assert httpx.get(f"{pages}/json/identity.json", trust_env=False).status_code == 404


def addresses(pid):
    try:
        family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        return {s.laddr for p in family for s in p.net_connections() if s.status == "LISTEN"}
    except psutil.Error:  # one of them has just ended
        return set()


async def busy_worker(scheduler):
    """One that is working on a chunk of strategies, and how many chunks each worker holds."""
    workers = scheduler.workers.values()
    chunks = [sum(task.prefix.name == "chunk" for task in w.has_what) for w in workers]
    for worker, held in zip(workers, chunks, strict=True):
        if held and any(task.prefix.name == "call" for task in worker.processing):
            return worker.address, chunks
    return None


def test_a_worker_killed_mid_run_changes_nothing(folder, on_one_machine):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=3, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        pids = client.run(os.getpid)
        with start(folder, "killed", cluster.scheduler_address) as run:
            while not (busy := client.sync(busy_worker, cluster.scheduler)):
                assert run.poll() is None, run.stderr.read()
                time.sleep(0.01)
            psutil.Process(pids[busy[0]]).kill()
            log = run.communicate(timeout=300)[1]
    assert run.returncode == 0, log
    assert "Traceback" not in log
    assert max(busy[1]) < STRATEGIES / 256
    assert result(folder / "killed") == on_one_machine
