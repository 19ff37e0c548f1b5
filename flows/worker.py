"""Decides which flow runs are owed, and executes them one at a time.

Prefect's own runner would replay every run that was missed, or none, and its children outlive it.
"""

import json
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from subprocess import Popen, TimeoutExpired
from threading import Event
from typing import Any
from uuid import UUID

from prefect.states import Cancelled, Completed, Crashed, Failed

from edgesieve.errors import DeliveryError
from edgesieve.flows import mail
from edgesieve.flows.deployment import Deployment
from edgesieve.flows.server import API_FAULTS, child
from edgesieve.runs.folder import locked, point_latest, saved_by
from edgesieve.runs.serve_state import Job, ServeState, next_tick
from edgesieve.runs.watch import Watch
from edgesieve.settings import Settings
from edgesieve.settings.operation import Schedule

POLL_SECONDS, SECONDS_TO_STOP = 1.0, 10
SCHEDULER_LAG = timedelta(seconds=90)  # ticks this soon after a start may escape the server
LONGEST_WAIT_FOR_FILES = timedelta(minutes=10)
# A run from the UI may override other settings, but not where the data or the password goes.
FIXED = ("email", "schedule", "out", "dask")
STOOD_IN = "One run made up for all that were missed."


@dataclass
class Worker:
    deployment: Deployment
    parameters: dict[str, Any]  # of an ordinary run
    settings: Settings
    served: ServeState
    stop: Event
    say: Callable[[str], None]
    since: datetime = field(default_factory=lambda: datetime.now(UTC))

    def __post_init__(self) -> None:
        self.schedule = self.settings.schedule or Schedule()
        self.watch = Watch(self.served.files)

    def start(self) -> None:
        """Settle the run that a stop or a kill interrupted, and see the files as they are."""
        if self.served.running:
            self._recover(self.served.running)
        if self.schedule.watch and self.served.files is None:  # the first time, none of it is new
            self.watch.look(self.settings, -math.inf)
            self.served.files = self.watch.signature or ""

    def _recover(self, job: Job) -> None:
        if saved_by(out := self.settings.out, job.flow_run):
            with locked(out):
                point_latest(out)
            self.deployment.close(UUID(job.flow_run), Completed(message="Saved before a restart."))
            self.served.finish()
        else:
            self.say("Starting the interrupted run again")
            self.deployment.close(UUID(job.flow_run), Crashed(message="`serve` was interrupted."))
            self.deployment.add("interrupted", job.parameters, key=job.flow_run)
            self.served.running = None

    def step(self) -> None:
        """Execute the next flow run that is due, or else queue one that is owed, or else wait."""
        now, settled = datetime.now(UTC), self._look()
        for flow_run in (due := self.deployment.due()):
            if flow_run.auto_scheduled and flow_run.expected_start_time <= self.served.covered:
                self.deployment.close(flow_run.id, Cancelled(name="Skipped", message=STOOD_IN))
            elif settled or now - flow_run.expected_start_time > LONGEST_WAIT_FOR_FILES:
                return self._execute(flow_run.id, self.parameters | flow_run.parameters)
        if not due and (why := self._missed_tick(now) or (settled and self._new_data())):
            self.say(f"Starting a run: {why}")
            return self.deployment.add(why)
        self.stop.wait(POLL_SECONDS)
        return None

    def _look(self) -> bool:
        """Whether the files may be read: they are not watched, or have stopped changing."""
        if not self.schedule.watch:
            return True
        self.watch.look(self.settings, time.monotonic())
        return self.watch.settled(self.schedule.settle, time.monotonic())

    def _missed_tick(self, now: datetime) -> str | None:
        tick = next_tick(self.schedule, self.served.covered)
        if not tick or tick > min(now, self.since + SCHEDULER_LAG):
            return None
        if not self.deployment.paused():
            return "scheduled"
        self.served.covered = now
        self.served.save(self.settings.out)
        return None

    def _new_data(self) -> str | None:
        if not self.schedule.watch or self.watch.signature in (None, self.served.files):
            return None
        if not self.watch.already_read(self.settings.out):
            return "new data"
        self.served.files = self.watch.signature
        self.served.save(self.settings.out)
        return None

    def _execute(self, flow_run: UUID, parameters: dict[str, Any]) -> None:
        own, asked = self.parameters["settings"], parameters["settings"] or {}
        if parameters["config"] != self.parameters["config"] or any(
            asked.get(name, own.get(name)) != own.get(name) for name in FIXED
        ):
            refusal = f"A served run cannot change `config`, or the settings {', '.join(FIXED)}."
            return self.deployment.close(flow_run, Failed(message=refusal))
        parameters = parameters | {"settings": own | asked}
        job = self.served.running = Job(
            flow_run=str(flow_run),
            parameters=parameters,
            started=datetime.now(UTC),
            files=self.watch.signature,
            ordinary=parameters == self.parameters,
        )
        self.served.save(self.settings.out)
        if not self.deployment.claim(flow_run):
            self.served.running = None
            self.stop.wait(POLL_SECONDS)
            return self.served.save(self.settings.out)
        self.say("A run has started")
        with child("edgesieve.flows.job", job.model_dump_json()) as process:
            if self._see_through(process, flow_run):
                return self._conclude(job, process)
        if not self.stop.is_set():
            self.say("The run was cancelled")
            self.served.finish()
            self.served.save(self.settings.out)
        return self.deployment.close(flow_run, Cancelled(message="Stopped before its end."))

    def _see_through(self, process: Popen[bytes], flow_run: UUID) -> bool:
        """False if it had to be ended, because `serve` is stopping or the UI cancelled it."""
        while not (self.stop.is_set() or self._cancelled(flow_run)):
            with suppress(TimeoutExpired):
                process.wait(POLL_SECONDS)
                return True
        assert process.stdin
        process.stdin.close()
        try:
            process.wait(SECONDS_TO_STOP)
        except TimeoutExpired:
            process.kill()
        return False

    def _cancelled(self, flow_run: UUID) -> bool:
        with suppress(*API_FAULTS):
            state = (found := self.deployment.find(flow_run)) and found.state
            return bool(state and (state.is_cancelling() or state.is_cancelled()))
        return False

    def _conclude(self, job: Job, process: Popen[bytes]) -> None:
        assert process.stdout
        code, run = process.returncode, saved_by(self.settings.out, job.flow_run)
        cause = f"The run's process ended with code {code}; it may have run out of memory."
        with suppress(ValueError):
            cause = json.loads(process.stdout.readline()) if code > 0 else cause
        if run:
            self.say(f"Saved {run.pdf}. {run.summary.headline}")
        if code:
            self.say(cause if code == DeliveryError.exit_code else f"The run failed. {cause}")
        if not run and job.parameters["send"]:
            mail.send_failure(self.settings.email, cause)
        self.served.finish()
        self.served.save(self.settings.out)
        self.deployment.close(UUID(job.flow_run), Crashed(message=cause))
