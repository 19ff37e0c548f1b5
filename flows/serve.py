"""The service: it keeps a server and a worker going, and follows the settings file."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from prefect.client.orchestration import get_client
from prefect.settings import get_current_settings

from edgesieve.errors import DeliveryError, EdgesieveError, InputError
from edgesieve.flows import mail
from edgesieve.flows.deployment import Deployment
from edgesieve.flows.server import API_FAULTS, connected
from edgesieve.flows.worker import Worker
from edgesieve.mail import delivery
from edgesieve.runs.folder import latest, list_runs
from edgesieve.runs.serve_state import ServeState, next_tick, serving
from edgesieve.settings import Settings, load_settings
from edgesieve.settings.operation import Schedule

SECONDS_BETWEEN_RESENDS = 900
SECONDS_BEFORE_RECONNECTING = 5
FAULTS_BEFORE_ALERT = 12


@dataclass
class Service:
    parameters: dict[str, Any]  # the flow's, for an ordinary run
    settings: Settings  # the last that were valid
    port: int
    stop: Event
    say: Callable[[str], None]
    faults: int | None = None  # in a row; None until the first start has succeeded

    def run(self) -> None:
        """Until `stop` is set. After a good start, no fault of the server or the disk ends it."""
        while not self.stop.is_set():
            out = self.settings.out
            with serving(out) as served:
                while not self.stop.is_set() and self.settings.out == out:
                    self._attempt(served)

    def _attempt(self, served: ServeState) -> None:
        out, own_server = self.settings.out, not get_current_settings().api.url
        try:
            with connected(ui_port=self.port) as url:
                while not self.stop.is_set() and self.settings.out == out:
                    self._work(served, url, own_server)
        except (EdgesieveError, OSError, *API_FAULTS) as fault:
            cause = f"The Prefect server cannot be used: {fault}"
            if self.faults is None:
                raise EdgesieveError(str(fault)) from None
            self.faults += 1
            if self.faults == 1:
                self.say(f"{cause}. Trying until it can")
            if self.faults == FAULTS_BEFORE_ALERT and self.parameters["send"]:
                mail.send_failure(self.settings.email, cause, "runs cannot start")
            self.stop.wait(SECONDS_BEFORE_RECONNECTING)

    def _work(self, served: ServeState, url: str, own_server: bool) -> None:
        """Until the folder or the schedule changes."""
        out, given = self.settings.out, self.settings.schedule
        with get_client(sync_client=True) as client:
            deployment = Deployment(client, out, given or Schedule(), self.parameters)
            worker = Worker(deployment, self.parameters, self.settings, served, self.stop, self.say)
            worker.start()
            served.api, served.deployment = _without_login(url), str(deployment.id)
            served.save(out)
            if self.faults in (None, 0):
                self._announce(served.api, own_server)
            resend_at = 0.0
            while not self.stop.is_set():
                if time.monotonic() >= resend_at:
                    self._resend()
                    resend_at = time.monotonic() + SECONDS_BETWEEN_RESENDS
                worker.step()
                if self.faults:
                    self._announce(served.api, own_server)
                self.faults = 0
                with suppress(InputError):  # the next run reports it
                    self.settings = load_settings(
                        self.parameters["config"], **self.parameters["settings"]
                    )
                if (self.settings.out, self.settings.schedule) != (out, given):
                    served.covered = datetime.now(UTC)  # a new cron has missed nothing
                    return
                worker.settings = self.settings

    def _announce(self, url: str, own_server: bool) -> None:
        schedule = self.settings.schedule or Schedule()
        place = f"Prefect's UI is at {url.removesuffix('/api')}" if own_server else f"Using {url}"
        tick = next_tick(schedule, datetime.now(UTC))
        starts = [f"next at {tick:%Y-%m-%d %H:%M} {schedule.timezone}"] if tick else []
        starts += ["when the data changes"] * schedule.watch + ["on `edgesieve trigger`"]
        self.say(f"Serving {self.settings.out}. {place}. Runs start: {'; '.join(starts)}")

    def _resend(self) -> None:
        """The latest report, if a passing fault or a kill held it up."""
        email, run = self.settings.email, latest(list_runs(self.settings.out))
        if not (email and run and self.parameters["send"]):
            return
        once = email.model_copy(update={"retries": 0})
        try:
            if delivery.state(run) == "waiting" and mail.send_report(run, once):
                self.say(f"Sent the report of run {run.id}")
        except DeliveryError as error:
            self.say(str(error))


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
