"""Each mishap of a real `serve` ends in the report or in one notice, and shows in the history."""

import itertools
import json
import shutil
import time

import psutil
import pytest

from edgesieve.runs.folder import locked
from edgesieve.runs.serve_state import ServeState, is_served
from edgesieve.settings import load_settings
from tests.flows.desk import all_gone, until
from tests.flows.served import WATCH
from tests.runs.support import command, monthly

pytestmark = pytest.mark.xdist_group("prefect")
SEEDS = itertools.count(100)


@pytest.fixture(autouse=True)
def usual_settings(served):
    served.ready()
    served.configure(**WATCH)


@pytest.fixture
def history(served, capsys):
    def listed(*flags):
        return json.loads(command(capsys, "history", "--json", "--out", served.out, *flags)[1])

    return listed


def new_data(desk):
    monthly(seed=next(SEEDS)).write_csv(desk.folder / "returns.csv")


def test_a_failure_while_mail_is_down_is_told_once_and_its_cure_gets_the_run(served, history):
    served.mailbox.stop()
    served.configure(settings={"trials": 2}, **WATCH)
    assert [served.do("trigger", "--wait")[0] for _ in range(2)] == [2, 2]
    served.idle()
    assert [found["email"] for found in history("--incidents")[-2:]] == ["waiting", None]
    served.mailbox.start()
    mail = served.next_mail()
    assert mail["Subject"] == "edgesieve: the run failed" and "trials" in mail.get_content()
    assert history("--incidents")[-2]["email"] == "delivered"
    served.configure(**WATCH)
    served.next_report()


def test_a_waiting_report_outlasts_a_later_run_without_email(served, history):
    served.mailbox.stop()
    assert served.do("trigger", "--wait")[0] == 3
    assert served.do("trigger", "--wait", "--no-email")[0] == 0
    served.mailbox.start()
    assert served.runs()[-2].id in served.next_mail().get_body(["plain"]).get_content()
    assert [run["email"] for run in history()[-2:]] == ["delivered", None]


def test_new_data_is_emailed_although_a_run_without_email_read_it_first(served, history):
    served.configure(watch=True, settle=3600)
    new_data(served)
    assert served.do("trigger", "--no-email")[0] == 0
    served.configure(**WATCH)
    assert "data unchanged" not in served.next_report()["Subject"]
    assert [run["email"] for run in history()[-2:]] == [None, "delivered"]


@pytest.mark.parametrize("edit", [{"cron": "0 25 * * *"}, {"settings": {"out": "returns.csv/x"}}])
def test_broken_settings_are_told_once_and_new_data_waits_for_them(served, history, edit):
    served.configure(**edit, **WATCH)
    new_data(served)
    assert "settings failed" in served.next_mail()["Subject"]
    served.configure(**WATCH)
    served.next_report()
    incident = history("--incidents")[-1]
    assert incident["email"] == "delivered"
    assert ("schedule.cron" if "cron" in edit else "is a file") in incident["cause"]


def test_a_deleted_deployment_is_made_again(served, history):
    old = served.ready().deployment
    served.api(f"deployments/{old}", "DELETE")
    assert "deployment was deleted" in served.next_mail()["Subject"]
    assert "deployment" in history("--incidents")[-1]["subject"]
    assert served.ready().deployment != old and served.do("trigger", "--wait")[0] == 0
    served.next_report()


def test_a_run_that_hangs_is_ended_at_its_deadline(served, history):
    def job():
        children = psutil.Process(served.process.pid).children()
        return [child for child in children if "edgesieve.flows.job" in child.cmdline()]

    served.configure(settings={"deadline": 3}, **WATCH)
    trigger = served.start("trigger", "--wait", "--draft")
    (hung,) = until(job, pause=0.02)
    hung.suspend()
    assert trigger.wait(120) == 1 and all_gone([hung])
    served.idle()
    assert "deadline of 3 seconds" in history("--incidents")[-1]["cause"]


def test_a_suspended_run_that_holds_the_lock_is_named(served):
    served.configure(settings={"deadline": 6}, **WATCH)
    with locked(load_settings(out=served.out)):
        assert served.do("trigger", "--wait")[0] == 1
        assert "may be suspended" in served.next_mail().get_content()
    served.configure(**WATCH)
    served.next_report()


def test_moving_the_runs_lets_no_second_serve_start(served):
    moved, before = served.folder / "moved", len(served.runs())
    try:
        served.out.rename(moved)
    except PermissionError:
        pytest.skip("Windows does not move a folder in which a file is open")
    assert "folder of runs is gone" in served.next_mail()["Subject"]
    code, _, errors = served.do("serve", "--port", 0)
    assert code == 1 and "already serving" in errors

    served.configure(settings={"out": "moved"}, **WATCH)
    until(lambda: is_served(moved) and not is_served(served.out))
    shutil.rmtree(served.out)
    moved.rename(served.out)  # and back, this time with the settings at once
    served.configure(**WATCH)
    until(lambda: is_served(served.out))
    time.sleep(2)
    served.mailbox.received.clear()
    new_data(served)
    served.next_report()
    assert len(served.runs()) == before + 1 and not ServeState.read(served.out).running
