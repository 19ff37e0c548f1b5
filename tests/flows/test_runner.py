"""The flow in this process, on the shared server, with faults put in its way."""

import errno
import logging
import os

import pytest

from edgesieve import flows
from edgesieve.errors import EdgesieveError, InputError
from edgesieve.flows.server import connected, using
from edgesieve.runs import load, record
from edgesieve.runs.folder import list_runs, locked
from edgesieve.runs.incidents import list_incidents
from edgesieve.settings import load_settings
from tests.flows.desk import Desk, until
from tests.mail.mailbox import Mailbox
from tests.runs.support import QUICK, monthly

pytestmark = pytest.mark.xdist_group("prefect")


@pytest.fixture
def given(served, tmp_path, monkeypatch):
    monthly().write_csv(tmp_path / "returns.csv")
    monkeypatch.setenv("PREFECT_API_URL", served.ready().api)
    with using(served.ready().api, served.login()), connected():
        yield QUICK | {"inputs": tmp_path / "returns.csv", "out": tmp_path / "runs", "pdf": False}


def test_passing_faults_of_the_disk_and_the_mail_are_retried(served, given, tmp_path, monkeypatch):
    fsync, level = os.fsync, logging.getLogger("edgesieve").level
    signs = [".unfinished/data", ".unfinished/manifest.json", "2*/manifest.json"]

    def faltering(descriptor):
        """Once while storing, once before the rename and once after it."""
        if signs and any(given["out"].glob(signs[0])):
            del signs[0]
            raise OSError(errno.EIO, "Input/output error")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", faltering)
    box = Mailbox(tmp_path, "none").start()
    box.data_replies = ["451 busy"]
    try:
        outcome = flows.run(email=box.settings(), **given)
    finally:
        box.stop()
    assert not outcome.undelivered and len(box.received) == 1
    assert list_runs(given["out"]) == [outcome.run] and not outcome.run.damage()
    assert logging.getLogger("edgesieve").level == level

    def retried():
        its = {"id": {"any_": [outcome.run.manifest.flow_run]}}
        tasks = served.api("task_runs/filter", flow_runs=its)
        return {task["name"]: task["run_count"] for task in tasks if task["run_count"] > 1}

    assert until(lambda: "email" in retried()) and retried() == {
        "store": 2,
        "publish": 3,
        "email": 2,
    }


def test_bad_input_is_not_retried(given, monkeypatch):
    from edgesieve.flows.selection import selection_flow

    tries, read = [], load.read_universe
    monkeypatch.setattr(load, "read_universe", lambda chosen: tries.append(1) or read(chosen))
    with pytest.raises(InputError, match="trials"):
        selection_flow(settings={name: str(value) for name, value in given.items()} | {"trials": 2})
    assert len(tries) == 1


def test_a_stage_that_hangs_is_ended_at_the_deadline(given, monkeypatch):
    monkeypatch.setattr(record.snapshot, "save", lambda *_: until(lambda: False))
    with pytest.raises(EdgesieveError, match="raise `deadline`"):
        flows.run(deadline=4, **given)
    assert [path.name for path in given["out"].iterdir() if path.name != ".lock"] == []


def test_a_work_pool_emails_and_records_a_failure(given, tmp_path):
    from edgesieve.flows.pool import pooled_flow

    box = Mailbox(tmp_path, "none").start()
    desk = Desk(tmp_path, "", box)
    desk.configure(settings={"trials": 2, "out": "runs"})
    try:
        with pytest.raises(InputError):
            pooled_flow(str(tmp_path / "edgesieve.toml"))
    finally:
        box.stop()
    (mail,), (incident,) = box.received, list_incidents(desk.out)
    assert "`trials` is 2" in incident.cause and incident.cause in mail.get_content()


def test_a_run_gives_up_on_a_lock_at_its_deadline(given):
    with locked(load_settings(**given)), pytest.raises(EdgesieveError, match="may be suspended"):
        flows.run(deadline=1, **given)
