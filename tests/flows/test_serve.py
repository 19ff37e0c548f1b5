"""One real `serve`, with its Prefect server and a real mail server, through a working life.

A run takes seconds and a server more, so the tests share them.
"""

import json
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import psutil
import pytest

from edgesieve.runs.serve_state import ServeState
from tests.flows.desk import Desk, all_gone, until
from tests.mail.mailbox import PASSWORD, Mailbox, attachments
from tests.runs.support import contents, monthly

pytestmark = pytest.mark.xdist_group("prefect")

WATCH = {"watch": True, "settle": 2}


class Served(Desk):
    def serve(self):
        self.process = self.start("serve", "--port", 0)
        self.announced = self.log.read_text().count("Serving") + 1

    def ready(self):
        until(
            lambda: self.log.read_text().count("Serving") >= self.announced or self.process.poll()
        )
        assert self.process.poll() is None, self.log.read_text()
        return ServeState.read(self.out)

    def api(self, path, **body):
        reply = httpx.post(f"{self.ready().api}/{path}", json=body, trust_env=False, timeout=60)
        return reply.raise_for_status().json()

    def flow_runs(self):
        """Those of its deployment that are not in the future."""
        found = self.api(
            "flow_runs/filter", deployments={"id": {"any_": [self.ready().deployment]}}
        )
        now = datetime.now(UTC)
        return [run for run in found if datetime.fromisoformat(run["expected_start_time"]) < now]

    def next_mail(self):
        """The one new message, once nothing is left running or queued."""
        until(lambda: self.mailbox.received)
        for _ in range(2):
            until(lambda: not ServeState.read(self.out).running)
            time.sleep(1.2)  # the worker looks for more work every second
        assert not {run["state_type"] for run in self.flow_runs()} & {
            "SCHEDULED",
            "PENDING",
            "RUNNING",
        }
        (mail,) = self.mailbox.received
        self.mailbox.received.clear()
        return mail

    def next_report(self):
        mail = self.next_mail()
        assert attachments(mail)["report.pdf"] == self.runs()[-1].pdf.read_bytes()
        return mail


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """It starts after a downtime in which it missed three yearly runs."""
    folder = tmp_path_factory.mktemp("served")
    desk = Served(folder / "desk", folder / "home", Mailbox(folder).start())
    desk.configure(cron="0 7 1 1 *", **WATCH)
    desk.out.mkdir()
    ServeState(covered=datetime.now(UTC) - timedelta(days=3 * 366)).save(desk.out)
    try:
        desk.serve()
        desk.made_up = desk.ready() and desk.next_report()
        yield desk
    finally:
        desk.close()
        desk.mailbox.stop()


@pytest.fixture
def neighbour(served, tmp_path):
    """Another folder, whose runs use the same Prefect server."""
    box = Mailbox(tmp_path, "tls").start()
    desk = Desk(tmp_path, tmp_path / "home", box, PREFECT_API_URL=served.ready().api)
    yield desk
    desk.close()
    box.stop()


def test_missed_runs_are_made_up_once_and_shown_in_prefect(served):
    assert "strong evidence" in served.made_up["Subject"]
    (flow_run,) = [run for run in served.flow_runs() if "scheduled" in run["tags"]]
    its = {"id": {"any_": [flow_run["id"]]}}
    tasks = {task["name"] for task in served.api("task_runs/filter", flow_runs=its)}
    assert {"deflated Sharpe", "haircut Sharpe", "probability of overfitting", "stability"} < tasks
    (artifact,) = served.api("artifacts/filter", flow_runs=its)
    assert served.runs()[0].summary.headline in artifact["data"]


def test_the_ui_is_for_this_machine_only(served):
    with httpx.Client(base_url=served.ready().api.removesuffix("api"), trust_env=False) as web:
        assert "<html" in web.get("/", follow_redirects=True).text
        foreign = web.get("api/health", headers={"Origin": "https://other.example"})
        assert "access-control-allow-origin" not in foreign.headers
        assert web.get("api/health", headers={"Host": "other.example"}).status_code == 400


def test_a_folder_is_served_once(served):
    code, _, errors = served.do("serve", "--port", 0)
    assert code == 1 and "already serving" in errors


def test_a_trigger_delivers_one_pdf(served):
    code, printed, _ = served.do("trigger", "--wait")
    assert "data unchanged" in served.next_report()["Subject"]
    assert code == 0 and printed.splitlines()[-1] == str(served.runs()[-1].pdf)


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


def test_a_file_that_arrives_slowly_delivers_one_pdf(served):
    lines = monthly(seed=1).write_csv().splitlines(keepends=True)
    with (served.folder / "returns.csv").open("w") as file:
        for line in lines:
            file.write(line)
            file.flush()
            time.sleep(0.025)  # longer in all than `settle`
    assert "as of 2024-12-31" in served.next_report()["Subject"]


def test_a_cron_tick_delivers_one_pdf_while_other_runs_meet_trouble(served, neighbour):
    tick = datetime.now(ZoneInfo("Asia/Kolkata")) + timedelta(seconds=65)
    served.configure(cron=f"{tick.minute} {tick.hour} * * *", timezone="Asia/Kolkata", **WATCH)

    neighbour.mailbox.stop()
    both = [neighbour.start("run"), neighbour.start("run", "--no-email", "--replay")]
    assert [process.wait() for process in both] == [3, 0], neighbour.log.read_text()
    first, second = neighbour.runs()
    assert second.manifest.previous == first.id
    unsent, replayed = sorted([first, second], key=lambda run: not run.manifest.email)
    assert json.loads((replayed.folder / "replay.json").read_text())
    assert f"edgesieve send {unsent.id}" in neighbour.log.read_text()
    neighbour.mailbox.start()
    assert neighbour.do("send", unsent.id)[0] == 0 and len(neighbour.mailbox.received) == 1
    neighbour.assert_whole()

    served.next_report()
    assert served.runs()[-1].started >= tick.replace(second=0, microsecond=0)


def test_the_password_can_be_a_prefect_secret(neighbour):
    neighbour.mailbox.password = "kept-by-prefect"
    neighbour.configure(email={"password_secret": "smtp"})
    code = "from prefect.blocks.system import Secret; Secret(value='kept-by-prefect').save('smtp')"
    subprocess.run([sys.executable, "-c", code], env=neighbour.environment, check=True)
    assert neighbour.do("send", "--test")[0] == 0 and len(neighbour.mailbox.received) == 1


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
    served.process.terminate()
    assert served.process.wait(60) == 0 and not any(child.is_running() for child in children)
    assert "Traceback" not in served.log.read_text()
    assert not [
        p for p, data in contents(served.folder.parent).items() if PASSWORD.encode() in data
    ]
