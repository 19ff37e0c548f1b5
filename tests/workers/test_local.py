import os
import subprocess
import sys
import time

import psutil
import pytest

from edgesieve.workers import local
from edgesieve.workers.local import on_local_cores

# No `__main__` guard. Its work is a function of the script's own, as in a notebook.
SCRIPT = """
import os, time, loky
from edgesieve.workers import local
print("started", flush=True)
loky.cpu_count, local.SECONDS_FOR_A_WORKER = lambda: 2, 1e-12
for pid in local.on_local_cores(lambda _: time.sleep(0.01) or os.getpid(), range({items})):
    print(pid != os.getpid(), flush=True)
"""


def where(item):
    return item, os.getpid()


def test_a_little_work_starts_no_process():
    assert list(on_local_cores(where, range(50))) == [(n, os.getpid()) for n in range(50)]


def test_work_that_is_too_large_to_copy_stays_here(eager_workers):
    found = on_local_cores(where, range(5), needs_bytes=local.ALL_WORKERS_BYTES / 2)
    assert {pid for _, pid in found} == {os.getpid()}


def test_a_killed_worker_changes_nothing(eager_workers):
    found, killed = [], None
    for item, pid in on_local_cores(where, range(200)):
        found.append(item)
        if pid != os.getpid() and not killed:
            psutil.Process(killed := pid).kill()
    assert killed
    assert found == list(range(200))


def test_a_workers_error_is_raised_here(eager_workers):
    with pytest.raises(ZeroDivisionError):
        list(on_local_cores(lambda n: 1 / (5 - n), range(9)))


def test_a_script_runs_once_and_its_folder_is_not_imported_from(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT.format(items=3))
    (data := tmp_path / "data").mkdir()
    (data / "signal.py").write_text("raise SystemExit('a trading signal')")
    done = subprocess.run(
        [sys.executable, "../script.py"], cwd=data, capture_output=True, text=True
    )
    assert (done.stdout.split(), done.stderr) == (["started", "False", "True", "True"], "")


def test_workers_end_with_a_killed_parent():
    command = [sys.executable, "-c", SCRIPT.format(items=10**5)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        next(line for line in parent.stdout if line.startswith(b"True"))
        family = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(family) >= 2
    deadline = time.monotonic() + 60
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
