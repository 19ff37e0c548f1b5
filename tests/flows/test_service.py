"""Faults that real servers would take too long, or too much luck, to reach."""

import json
from datetime import UTC, datetime
from threading import Event
from unittest.mock import MagicMock, Mock
from uuid import uuid4

import httpx
import pytest

import edgesieve
from edgesieve.errors import EdgesieveError
from edgesieve.flows import artifact, own_server, selection, serve
from edgesieve.flows.worker import Worker
from edgesieve.runs.incidents import list_incidents
from edgesieve.runs.serve_state import Job
from edgesieve.settings import load_settings
from tests.mail.mailbox import Mailbox
from tests.runs.support import QUICK, monthly, save


def service(stop, send=True, **given):
    parameters = {"config": None, "settings": given, "send": send}
    return serve.Service(parameters, load_settings(**given), 0, stop, print)


@pytest.mark.parametrize("send", [True, False])
def test_a_lost_prefect_server_is_emailed_once_unless_email_is_off(tmp_path, monkeypatch, send):
    box, stop = Mailbox(tmp_path, "none").start(), Mock()
    stop.is_set = lambda: stop.wait.call_count >= 3 * serve.FAULTS_BEFORE_ALERT
    monkeypatch.setattr(serve, "connected", Mock(side_effect=EdgesieveError("no answer")))
    started = service(stop, send, out=tmp_path / "runs", email=box.settings())
    started.server_faults = 0
    try:
        started.run()
    finally:
        box.stop()
    assert [mail["Subject"] for mail in box.received] == ["edgesieve: runs cannot start"] * send
    assert len(list_incidents(tmp_path / "runs")) == 1


def test_a_restart_points_latest_at_a_run_that_was_killed_just_after_its_rename(tmp_path):
    first, second = (save(tmp_path, monthly())[0] for _ in range(2))
    out, flow_run = tmp_path / "runs", str(uuid4())
    manifest = second.manifest.model_dump(mode="json") | {"flow_run": flow_run}
    (second.folder / "manifest.json").write_text(json.dumps(manifest))
    (out / "LATEST").write_text(first.id)
    restarted, client = service(Event(), out=out), MagicMock()
    restarted.folder.state.running = Job(
        flow_run=flow_run, parameters={}, started=datetime.now(UTC), files=None, ordinary=True
    )
    Worker(restarted, client).start()
    assert (out / "LATEST").read_text().strip() == second.id
    assert not client.create_flow_run_from_deployment.called


def test_a_server_that_fails_in_mid_run_gives_a_message(monkeypatch):
    monkeypatch.setattr(selection, "selection_flow", Mock(side_effect=httpx.ReadError("gone")))
    with pytest.raises(EdgesieveError, match="edgesieve history"):
        selection.run_on(Mock(), None, {}, True)


def test_a_lost_artifact_does_not_fail_a_saved_run(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(artifact, "create_markdown_artifact", Mock(side_effect=httpx.ReadError("")))
    artifact.show(edgesieve.select(monthly(), **QUICK), save(tmp_path, monthly())[0])
    assert "could not store its artifact" in caplog.text


def test_a_server_that_cannot_start_is_quoted_by_its_cause():
    log = b"Traceback:\n  x\nsqlite3.OperationalError: disk is full\n(see)\nERROR: Exiting.\n"
    assert own_server._cause(log).startswith("sqlite3.OperationalError: disk is full. Check")
    assert own_server._cause(b"Port 4200: in use.\n") == "Port 4200: in use."
