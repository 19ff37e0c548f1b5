"""A desk with `serve` running in it."""

import time
from datetime import UTC, datetime

import httpx

from edgesieve.runs.serve_state import ServeState
from tests.flows.desk import Desk, until
from tests.mail.mailbox import attachments

WATCH = {"watch": True, "settle": 2}


class Served(Desk):
    def configure(self, email=None, settings=None, **schedule):
        """Without the PDF unless a test asks for it, since it is most of a run's time."""
        super().configure(
            {"retries": 0} | (email or {}), {"pdf": False} | (settings or {}), **schedule
        )

    def serve(self):
        self.announced = self.said("UI is at") + 1
        self.process = self.start("serve", "--port", 0)

    def said(self, words):
        return self.log.read_text(encoding="utf-8").count(words) if self.log.exists() else 0

    def ready(self):
        until(lambda: self.said("UI is at") >= self.announced or self.process.poll())
        assert self.process.poll() is None, self.log.read_text()
        return ServeState.read(self.out)

    def login(self):
        return self.ready().login_file.read_text().strip()

    def api(self, path, method="POST", **body):
        url, login = f"{self.ready().api}/{path}", tuple(self.login().split(":"))

        def answer():
            reply = httpx.request(method, url, json=body, auth=login, trust_env=False, timeout=60)
            return reply.status_code != 503 and reply  # as while its database is busy

        reply = until(answer)
        return reply.raise_for_status().content and reply.json()

    def flow_runs(self):
        """Those of its deployment that are not in the future."""
        its = {"id": {"any_": [self.ready().deployment]}}
        found, now = self.api("flow_runs/filter", deployments=its), datetime.now(UTC)
        return [run for run in found if datetime.fromisoformat(run["expected_start_time"]) < now]

    def idle(self):
        """Wait for the run under way, and check that no other follows."""
        for _ in range(2):
            until(lambda: not ServeState.read(self.out).running)
            time.sleep(1.2)  # the worker looks for more work every second
        states = {run["state_type"] for run in self.flow_runs()}
        assert not states & {"SCHEDULED", "PENDING", "RUNNING"}

    def next_mail(self):
        """The one new message, once nothing is left running or queued."""
        until(lambda: self.mailbox.received)
        self.idle()
        (mail,) = self.mailbox.received
        self.mailbox.received.clear()
        return mail

    def next_report(self):
        mail, run = self.next_mail(), self.runs()[-1]
        assert run.id in mail.get_body(["plain"]).get_content()
        if run.report == run.pdf:
            assert attachments(mail)["report.pdf"] == run.pdf.read_bytes()
        return mail
