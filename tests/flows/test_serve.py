"""One real `serve`, with its Prefect server and a real mail server, through a working life."""

import json
import os
import signal
import subprocess
import sys
import time
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import polars as pl
import psutil
import pytest

from edgesieve.runs.folder import latest
from tests.flows.desk import Desk, all_gone, until
from tests.flows.served import WATCH
from tests.mail.mailbox import PASSWORD, Mailbox
from tests.runs.support import contents, monthly

pytestmark = pytest.mark.xdist_group("prefect")


@pytest.fixture
def neighbour(served, tmp_path):
    """Another folder, whose runs use the same Prefect server."""
    box = Mailbox(tmp_path, "tls").start()
    desk = Desk(
        tmp_path,
        tmp_path / "home",
        box,
        PREFECT_API_URL=served.ready().api,
        PREFECT_API_AUTH_STRING=served.login(),
    )
    yield desk
    desk.close()
    box.stop()


def test_missed_runs_are_made_up_once_and_shown_in_prefect(served):
    assert "strong evidence" in served.made_up["Subject"]
    (artifact,) = served.api("artifacts/filter", flow_runs=first_flow_run(served))
    assert served.runs()[0].summary.headline in artifact["data"]


def first_flow_run(served):
    return {"id": {"any_": [served.runs()[0].manifest.flow_run]}}


def test_the_graph_follows_the_data_and_every_task_has_a_log(served):
    def with_the_last():
        found = served.api("task_runs/filter", flow_runs=first_flow_run(served))
        return any(task["name"] == "email" for task in found) and found

    tasks = until(with_the_last)
    names = {task["id"]: task["name"] for task in tasks}
    follows = {
        task["name"]: {
            names[edge["id"]] for edges in task["task_inputs"].values() for edge in edges
        }
        for task in tasks
    }
    tests = {"deflated Sharpe", "haircut Sharpe", "probability of overfitting", "stability"}
    assert [name for name, upstream in follows.items() if not upstream] == ["read and validate"]
    assert follows["cluster"] == follows["haircut Sharpe"] == {"read and validate"}
    assert follows["deflated Sharpe"] == {"cluster"} and follows["score"] == {*tests, "posterior"}
    assert (follows["publish"], follows["email"]) == ({"report"}, {"publish"})
    logs = served.api("logs/filter", logs={"flow_run_id": first_flow_run(served)["id"]})
    said = {(names.get(log["task_run_id"]), log["message"].split()[0]) for log in logs}
    assert {name for name, word in said if word != "Finished"} >= follows.keys()
    assert {("read and validate", "Validated"), ("probability of overfitting", "PBO")} <= said


def test_the_api_needs_the_login_which_only_its_owner_can_read(served):
    state = served.ready()
    assert str(state.login_file) in served.log.read_text()
    assert served.login() not in served.log.read_text()
    create = f"deployments/{state.deployment}/create_flow_run"
    for path in ("block_documents/filter", "artifacts/filter", create):
        for login in (None, ("edgesieve", "mistyped")):
            reply = httpx.post(f"{state.api}/{path}", json={}, auth=login, trust_env=False)
            assert reply.status_code == 401
    if os.name == "posix":
        database = state.login_file.with_name("prefect.db")
        assert not (state.login_file.stat().st_mode | database.stat().st_mode) & 0o077


def test_a_server_that_refuses_the_login_says_so(neighbour):
    del neighbour.environment["PREFECT_API_AUTH_STRING"]
    code, _, errors = neighbour.do("run", "--no-pdf")
    assert code == 1 and "PREFECT_API_AUTH_STRING" in errors


def test_the_ui_is_for_this_machine_only(served):
    with httpx.Client(base_url=served.ready().api.removesuffix("api"), trust_env=False) as web:
        assert "<html" in web.get("/", follow_redirects=True).text
        foreign = web.get("api/health", headers={"Origin": "https://other.example"})
        assert "access-control-allow-origin" not in foreign.headers
        assert web.get("api/health", headers={"Host": "other.example"}).status_code == 400


def test_a_folder_is_served_once(served):
    code, _, errors = served.do("serve", "--port", 0)
    assert code == 1 and "already serving" in errors


def test_a_trigger_delivers_one_report(served):
    code, printed, _ = served.do("trigger", "--wait")
    assert "data unchanged" in served.next_report()["Subject"]
    assert code == 0 and printed.splitlines()[-1] == str(served.runs()[-1].report)


def test_a_triggered_draft_is_neither_latest_nor_emailed(served):
    before = latest(served.runs())
    code, printed, _ = served.do("trigger", "--wait", "--draft")
    served.idle()
    assert code == 0 and "-draft" in printed and served.runs()[-1].draft
    assert (served.out / "LATEST").read_text().strip() == before.id
    assert not served.mailbox.received


def test_a_failed_run_emails_its_cause(served):
    settings = served.folder / "edgesieve.toml"
    good = settings.read_text()
    settings.write_text("max_positons = 3\n" + good)
    code, _, errors = served.do("trigger", "--wait", "--config", _only_out(served))
    mail = served.next_mail()
    settings.write_text(good)
    assert code == 2 and "max_positons" in errors
    assert "failed" in mail["Subject"] and "max_positons" in mail.get_content()


def _only_out(desk):
    (desk.folder / "out.toml").write_text('out = "runs"')
    return "out.toml"


def test_a_run_from_the_ui_cannot_redirect_the_email(served):
    elsewhere = {"settings": {"email": served.mailbox.settings(to=["other@example.com"])}}
    path = f"deployments/{served.ready().deployment}/create_flow_run"
    made = served.api(path, parameters=elsewhere, state={"type": "SCHEDULED"})["id"]
    until(lambda: [r for r in served.flow_runs() if (r["id"], r["state_type"]) == (made, "FAILED")])
    assert not served.mailbox.received


def test_a_file_that_arrives_slowly_delivers_one_report(served):
    lines = monthly(seed=1).write_csv().splitlines(keepends=True)
    with (served.folder / "returns.csv").open("w") as file:
        for line in lines:
            file.write(line)
            file.flush()
            time.sleep(0.025)  # longer in all than `settle`
    assert "as of 2024-12-31" in served.next_report()["Subject"]


def test_both_crons_deliver_once_while_other_runs_meet_trouble(served, neighbour):
    fallen = served.runs()[-1].holdings[0].strategy
    crash = monthly(1, date(2025, 1, 31)).with_columns(pl.lit(-0.5).alias(fallen))
    served.configure()
    time.sleep(3)  # until it has stopped watching
    pl.concat([monthly(seed=1), crash]).write_csv(served.folder / "returns.csv")
    tick = datetime.now(ZoneInfo("Asia/Kolkata")) + timedelta(seconds=70)
    cron = f"{tick.minute} {tick.hour} * * *"
    (served.folder / "roster.csv").write_text(f"strategy,held\n{fallen},0.3\n")
    served.configure(
        settings={"roster": "roster.csv"}, cron=cron, monitor=cron, timezone="Asia/Kolkata"
    )

    neighbour.mailbox.stop()
    both = [neighbour.start("run", "--no-pdf"), neighbour.start("run", "--no-email", "--replay")]
    assert [process.wait() for process in both] == [3, 0], neighbour.log.read_text()
    first, second = neighbour.runs()
    assert second.manifest.previous == first.id
    unsent, replayed = sorted([first, second], key=lambda run: not run.manifest.email)
    assert json.loads((replayed.folder / "replay.json").read_text())
    assert f"edgesieve send {unsent.id}" in neighbour.log.read_text()
    neighbour.mailbox.start()
    assert neighbour.do("send", unsent.id)[0] == 0 and len(neighbour.mailbox.received) == 1
    neighbour.assert_whole()

    report = until(lambda: len(served.mailbox.received) == 2) and served.mailbox.received.pop(0)
    assert served.runs()[-1].id in report.get_body(["plain"]).get_content()
    assert served.runs()[-1].started >= tick.replace(second=0, microsecond=0)
    assert f"[past its cut level] {fallen}" in served.next_mail()["Subject"]
    monitor = served.ready().monitor.deployment
    again = served.api(f"deployments/{monitor}/create_flow_run", state={"type": "SCHEDULED"})["id"]
    until(lambda: served.api(f"flow_runs/{again}", "GET")["state_type"] == "COMPLETED")
    served.idle()
    assert not served.mailbox.received
    monthly(seed=1).write_csv(served.folder / "returns.csv")
    served.configure(**WATCH)
    served.next_report()


def test_the_last_business_day_is_scheduled_and_an_edit_leaves_it_paused(served):
    path = f"deployments/{served.ready().deployment}"

    def schedule(cron):
        served.configure(cron=cron, timezone="America/New_York", **WATCH)
        until(lambda: cron in served.api(path, "GET")["description"])
        (found,) = served.api(path, "GET")["schedules"]
        return found

    def upcoming(schedule):
        its = {"id": {"any_": [served.ready().deployment]}}
        found = served.api("flow_runs/filter", deployments=its)
        found = [run for run in found if (run["created_by"] or {}).get("id") == schedule["id"]]
        return [datetime.fromisoformat(run["expected_start_time"]) for run in found]

    active = schedule("0 18 LW * *")
    for tick in until(lambda: upcoming(active)):
        local = tick.astimezone(ZoneInfo("America/New_York"))
        following = local + timedelta(days=3 if local.weekday() == 4 else 1)
        assert local.hour == 18 and local.weekday() < 5 and following.month != local.month
    served.api(f"{path}/schedules/{active['id']}", "PATCH", active=False)
    paused = schedule("0 9 LW * *")
    assert not paused["active"] and not upcoming(paused)
    served.api(f"{path}/schedules/{paused['id']}", "PATCH", active=True)
    assert schedule("0 7 1 1 *")["active"]


def test_the_password_can_be_a_prefect_secret(neighbour):
    neighbour.mailbox.password = "kept-by-prefect"
    neighbour.configure(email={"password_secret": "smtp"})
    code = "from prefect.blocks.system import Secret; Secret(value='kept-by-prefect').save('smtp')"
    subprocess.run([sys.executable, "-c", code], env=neighbour.environment, check=True)
    assert neighbour.do("send", "--test")[0] == 0 and len(neighbour.mailbox.received) == 1
    neighbour.configure(email={"password_secret": "absent"})
    code, _, errors = neighbour.do("send", "--test")
    assert code == 3 and "no Prefect secret `absent`" in errors and "Trying again" not in errors


def test_a_kill_in_mid_write_leaves_no_child_and_the_run_is_redone_once(served):
    before = len(served.runs())
    assert served.do("trigger")[0] == 0
    until((served.out / ".unfinished" / "result.json").exists, pause=0.01)
    children = psutil.Process(served.process.pid).children(recursive=True)
    served.process.kill()
    assert len(children) >= 2 and all_gone(children)
    served.assert_whole()
    served.serve()
    served.next_report()
    served.assert_whole()
    assert len(served.runs()) == before + 1
    assert [run["state_type"] for run in served.flow_runs()].count("CRASHED") == 1


def test_it_stops_cleanly_and_the_password_is_nowhere(served):
    children = psutil.Process(served.process.pid).children(recursive=True)
    served.process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM))
    assert served.process.wait(60) == 0 and not any(child.is_running() for child in children)
    assert "Traceback" not in served.log.read_text()
    assert not [
        p for p, data in contents(served.folder.parent).items() if PASSWORD.encode() in data
    ]
    served.serve()
