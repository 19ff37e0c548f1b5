import errno
import json

import pytest

from edgesieve.mail import delivery
from edgesieve.mail.outbox import Outbox
from edgesieve.runs.incidents import RUN_FAILED, Incident, list_incidents
from edgesieve.settings import load_settings
from tests.mail.mailbox import PASSWORD
from tests.runs.support import command, monthly, save

DATA, WAITING = monthly(), ("waiting",)


@pytest.fixture
def box(serve_mail):
    return serve_mail()


@pytest.fixture
def outbox(box, tmp_path):
    return Outbox(load_settings(out=tmp_path / "runs", email=box.settings()))


def test_newer_advice_supersedes_an_unsent_report_and_the_notice_of_a_failure(outbox, tmp_path):
    first = save(tmp_path, DATA, email=True)[0]
    outbox.report(RUN_FAILED, "a cause", email=True)
    outbox.report("another mishap", "a cause", email=True)
    save(tmp_path, DATA)
    rerun = save(tmp_path, DATA, email=True, as_of="2020-12-31")[0]
    failure, other = list_incidents(tmp_path / "runs")
    assert outbox.owed() == [failure, other, first, rerun]
    newer = save(tmp_path, DATA, email=True)[0]
    assert outbox.owed() == [other, rerun, newer]


def test_a_notice_reaches_each_recipient_once(box, tmp_path):
    email = box.settings(to=["a@example.com", "b@example.com"])
    outbox = Outbox(load_settings(out=tmp_path / "runs", email=email))
    box.recipient_replies = {"b@example.com": ["450 later"]}
    outbox.report(RUN_FAILED, "a cause", email=True)
    for _ in range(3):
        outbox.flush(PASSWORD, WAITING)
    assert [mail.recipients for mail in box.received] == [["a@example.com"], ["b@example.com"]]


def test_a_full_disk_and_a_mail_outage_together_lose_no_notice(outbox, box, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Incident, "save", full)
        box.stop()
        outbox.report(RUN_FAILED, "no room", email=True)
        outbox.flush(PASSWORD, WAITING)
        box.start()
        outbox.flush(PASSWORD, WAITING)
    outbox.flush(PASSWORD, WAITING)
    assert len(box.received) == len(list_incidents(tmp_path / "runs")) == 1


def test_send_clears_what_waits_and_refuses_a_draft(outbox, box, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = [f"{name} = {json.dumps(value)}" for name, value in box.settings().items()]
    (tmp_path / "edgesieve.toml").write_text("\n".join(["[email]", *table]))
    outbox.report("a mishap", "line one\nline two", email=True)
    assert "waiting" in command(capsys, "history")[1]
    assert command(capsys, "send")[0] == 0 and len(box.received) == 1
    save(tmp_path, DATA, email=True)
    draft = save(tmp_path, DATA, email=True, draft=True)[0]
    assert command(capsys, "send", draft.id)[0] == 2
    assert command(capsys, "send")[0] == 0 and len(box.received) == 2 and not outbox.owed()


def test_an_email_is_compared_with_the_last_that_arrived(outbox, tmp_path):
    read = save(tmp_path, DATA.head(110), email=True)[0]
    delivery.deliver(read, outbox.settings.email, PASSWORD)
    unsent = save(tmp_path, DATA)[0]
    assert save(tmp_path, DATA, draft=True)[0].manifest.previous == unsent.id
    run, history = save(tmp_path, DATA, email=True)
    assert run.manifest.previous == read.id and not history.changes.same_data
