"""The service: it keeps a server and a worker going, follows the settings and reports faults."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from prefect.client.orchestration import get_client
from prefect.settings import get_current_settings

from edgesieve.errors import EdgesieveError
from edgesieve.flows import mail
from edgesieve.flows.own_server import CHOSEN_LOGIN, login_file
from edgesieve.flows.server import API_FAULTS, connected
from edgesieve.flows.worker import Worker
from edgesieve.mail.outbox import Outbox
from edgesieve.runs import sent
from edgesieve.runs.folder import check_destination
from edgesieve.runs.serve_state import AlreadyServed, ServedFolder
from edgesieve.settings import Settings, load_settings
from edgesieve.settings.operation import Schedule

FIRST_RESEND, SLOWEST_RESEND = 10, 300  # seconds between tries, which double
SECONDS_BEFORE_RECONNECTING = 5
FAULTS_BEFORE_ALERT = 12
SECONDS_TO_FINISH_AN_EDIT = 5
MOVED = (
    "{out} was moved or deleted, so the next run starts a new history there. To keep the old one, "
    "point `out` at it, or stop `serve` and put it back."
)


class Service:
    def __init__(
        self,
        parameters: dict[str, Any],
        settings: Settings,
        port: int,
        stop: Event,
        say: Callable[[str], None],
    ) -> None:
        self.parameters = parameters  # the flow's, for an ordinary run
        self.port, self.stop, self.say = port, stop, say
        self.folder, self.outbox = ServedFolder(settings), Outbox(settings)
        self.server_faults: int | None = None  # in a row; None until the first start has succeeded
        self.fault: str | None = None  # why the settings, as they now stand, cannot be used
        self.report_at: float | None = None  # when to report that
        self.last_cause: str | None = None  # reported since the settings were last read
        self.send_soon(refused_too=True)

    @property
    def settings(self) -> Settings:
        """The last that could be used."""
        return self.outbox.settings

    @property
    def schedule(self) -> Schedule:
        return self.settings.schedule or Schedule()

    @property
    def emails(self) -> bool:
        return bool(self.parameters["send"] and self.settings.email)

    def run(self) -> None:
        """Until `stop` is set. After a good start, no fault of the server or the disk ends it."""
        own_server = not get_current_settings().api.url
        while not self.stop.is_set():
            try:
                with connected(ui_port=self.port) as url, get_client(sync_client=True) as client:
                    self._work(Worker(self, client), url, own_server)
            except AlreadyServed:
                raise
            except (EdgesieveError, OSError, *API_FAULTS) as fault:
                if self.server_faults is None:
                    raise EdgesieveError(str(fault)) from None
                self.server_faults += 1
                cause = f"The Prefect server cannot be used: {fault}"
                if self.server_faults == 1:
                    self.say(f"{cause}. Trying until it can")
                if self.server_faults == FAULTS_BEFORE_ALERT:
                    self.report("runs cannot start", cause)
                self._tend()
                self.stop.wait(SECONDS_BEFORE_RECONNECTING)

    def report(self, subject: str, cause: str, *, email: bool = True) -> None:
        self.say(f"{subject[0].upper()}{subject[1:]}. {cause}")
        self.last_cause = cause
        self.outbox.report(subject, cause, email=email and self.emails)
        self.send_soon()

    def report_fault(self) -> None:
        """Once for each time that the settings are broken."""
        if self.report_at is not None:
            self.report_at = None
            self.report(
                "reading the settings failed", f"{self.fault}\nRuns wait until it is mended."
            )

    def send_soon(self, *, refused_too: bool = False) -> None:
        """What was refused gets another try only when its cause may have been put right."""
        self.send_at, self.pause = 0.0, FIRST_RESEND
        self.to_send = sent.UNSENT if refused_too else ("waiting",)

    def keep_folder(self) -> None:
        """Take the lock again if it went away with the folder, or else a second `serve` could."""
        if not (self.fault or self.folder.in_place()):
            self._follow_settings()

    def _work(self, worker: Worker, url: str, own_server: bool) -> None:
        worker.start()
        state, parts, announced = self.folder.state, urlsplit(url), None
        state.api = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        state.login_file = login_file() if own_server and not os.getenv(CHOSEN_LOGIN) else None
        self.folder.save()
        self.server_faults = self.server_faults or 0
        place = f"Using {state.api}"
        if own_server:
            login = f"the line in {state.login_file}" if state.login_file else CHOSEN_LOGIN
            place = f"Prefect's UI is at {state.api.removesuffix('/api')} - log in with {login}"
        while not self.stop.is_set():
            if announced != (plan := self._plan(worker)):
                self.say(plan if announced else f"{plan}\n{place}")
                announced = plan
            self._tend()
            worker.step()
            self.server_faults = 0

    def _tend(self) -> None:
        self._follow_settings()
        if self.report_at is not None and time.monotonic() >= self.report_at:
            self.report_fault()
        if self.emails and time.monotonic() >= self.send_at:
            for line in self.outbox.flush(mail.password(self.settings.email), self.to_send):
                self.say(line)
            self.send_at, self.to_send = time.monotonic() + self.pause, ("waiting",)
            self.pause = min(2 * self.pause, SLOWEST_RESEND)

    def _follow_settings(self) -> None:
        old, state = self.settings, self.folder.state
        try:
            new = load_settings(self.parameters["config"], **self.parameters["settings"])
            check_destination(new.out)
            if new.out != old.out:
                self.folder.move(new)
        except (EdgesieveError, OSError) as error:
            if not self.fault and str(error) != self.last_cause:  # a run may have met it first
                self.report_at = time.monotonic() + SECONDS_TO_FINISH_AN_EDIT
            self.fault = str(error)
        else:
            if self.fault or new != old:
                state.owed |= state.failed  # the edit may be its cure
                self.send_soon(refused_too=new.email != old.email)
            self.outbox.settings, self.fault, self.report_at = new, None, None
        self.last_cause = None
        if not self.folder.in_place():
            gone = self.folder.lock.is_locked
            with suppress(OSError):
                self.folder.move(self.settings)
                if gone:
                    self.report("its folder of runs is gone", MOVED.format(out=self.settings.out))

    def _plan(self, worker: Worker) -> str:
        starts = [
            f"{words} at {tick:%Y-%m-%d %H:%M} {deployment.timezone}"
            + " (paused)" * deployment.timetable.paused
            for words, deployment in (("next", worker.run), ("the monitor", worker.monitor))
            for tick in deployment.ticks(datetime.now(UTC))
        ]
        starts += ["when the data changes"] * self.schedule.watch + ["on `edgesieve trigger`"]
        return f"Serving {self.settings.out.absolute()}. Runs start: {'; '.join(starts)}"
