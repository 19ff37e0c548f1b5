"""Decides which flow runs are owed, and executes them one at a time.

Prefect's own runner would replay every run that was missed, or none, and its children outlive it.
"""

import math
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from subprocess import Popen, TimeoutExpired
from typing import TYPE_CHECKING, Any
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Completed, Crashed, Failed

from edgesieve.flows.child import child
from edgesieve.flows.deployment import Deployment, error_of
from edgesieve.flows.server import API_FAULTS
from edgesieve.runs.folder import LOCK, is_locked, locked, overdue, point_latest, saved_by
from edgesieve.runs.serve_state import Job
from edgesieve.runs.watch import Watch

if TYPE_CHECKING:
    from edgesieve.flows.serve import Service

POLL_SECONDS = 1.0
LONGEST_WAIT_FOR_FILES = timedelta(minutes=10)
# A run from the UI may override other settings, but not where the data or the password goes.
FIXED = ("email", "schedule", "out", "private", "dask")
NOT_DUE = "Another run made up for it, or the schedule has changed."
DELETED = "It has been made again. A run that was queued on it is lost: trigger it once more."


class Worker:
    def __init__(self, service: "Service", client: SyncPrefectClient) -> None:
        self.service, self.state = service, service.folder.state
        self.watch = Watch(self.state.files)
        self.run = Deployment(client, "run", self.state, service.parameters)
        self.monitor = Deployment(client, "monitor", self.state.monitor, service.parameters)

    def start(self) -> None:
        """Deploy, see the files as they are, and settle the run that was interrupted."""
        self._deploy()
        self._look()
        if not (job := self.state.running):
            return
        deployment, settings = (
            self.run if job.flow == "run" else self.monitor,
            self.service.settings,
        )
        if saved_by(settings.out, job.flow_run):
            if not is_locked(settings.out / LOCK):  # or else the run that holds it does this
                with locked(settings):
                    point_latest(settings.out)
            deployment.close(UUID(job.flow_run), Completed(message="Saved before a restart."))
            self.state.finish()
        else:
            self.service.say("Starting the interrupted run again")
            deployment.close(UUID(job.flow_run), Crashed(message="`serve` was interrupted."))
            deployment.add("interrupted", job.parameters, key=job.flow_run)
            self.state.running = None

    def step(self) -> None:
        """Execute the next flow run that is due, or else queue one that is owed, or else wait."""
        settled = self._look()
        if not any(self._serve(deployment, settled) for deployment in self._deploy()):
            self.service.stop.wait(POLL_SECONDS)

    def _deploy(self) -> list[Deployment]:
        """Make Prefect's deployments follow the settings."""
        schedule, now, live = self.service.schedule, datetime.now(UTC), []
        for deployment, cron in ((self.run, schedule.cron), (self.monitor, schedule.monitor)):
            timetable, known = deployment.timetable, bool(deployment.applied)
            if deployment is self.monitor and not (cron or timetable.deployment):
                continue
            if timetable.deployment and not deployment.exists() and known:
                self.service.report("its deployment was deleted in Prefect", DELETED)
            if timetable.paused and deployment.missed(now):
                timetable.covered = now
            if (cron, schedule.timezone) != (deployment.cron, deployment.timezone):
                if known or (not timetable.deployment and deployment is self.monitor):
                    timetable.owed |= deployment.missed(now)
                    timetable.covered = now  # a new cron has missed nothing
                deployment.cron, deployment.timezone = cron, schedule.timezone
            deployment.apply(self.service.settings.out)
            live.append(deployment)
        self.service.folder.save()
        return live

    def _serve(self, deployment: Deployment, settled: bool) -> bool:
        """Whether there was anything to do."""
        due, now, fault = deployment.due(), datetime.now(UTC), self.service.fault
        for flow_run in due:
            if flow_run.auto_scheduled and not deployment.missed(now):
                deployment.close(flow_run.id, Cancelled(name="Skipped", message=NOT_DUE))
            elif fault and "triggered" in flow_run.tags:  # the others wait until it is mended
                deployment.close(flow_run.id, Failed(message=f"InputError: {fault}"))
                self.service.report_fault()
            elif not fault and (
                settled or now - flow_run.expected_start_time > LONGEST_WAIT_FOR_FILES
            ):
                self._execute(deployment, flow_run.id, deployment.parameters | flow_run.parameters)
                return True
        if due or fault or not (why := self._owed(deployment, now, settled)):
            return False
        self.service.say(f"Starting a {deployment.name}: {why}")
        deployment.add(why)
        return True

    def _owed(self, deployment: Deployment, now: datetime, settled: bool) -> str | None:
        """Why a run is owed that Prefect has not queued."""
        if deployment.missed(now) and not deployment.timetable.paused:
            return "scheduled"
        if deployment.timetable.owed:
            return "made up"
        return "new data" if deployment is self.run and settled and self._new_data() else None

    def _look(self) -> bool:
        """Whether the files may be read: they are not watched, or have stopped changing."""
        schedule, first = self.service.schedule, self.state.files is None
        if not schedule.watch:
            return True
        self.watch.look(self.service.settings, -math.inf if first else time.monotonic())
        if first:  # none of it is new
            self.state.files = self.watch.signature or ""
        return self.watch.settled(schedule.settle, time.monotonic())

    def _new_data(self) -> bool:
        if not self.service.schedule.watch or self.watch.signature in (None, self.state.files):
            return False
        if read := self.watch.already_read(self.service.settings.out, self.service.emails):
            self.state.files = self.watch.signature
        return not read

    def _execute(self, deployment: Deployment, flow_run: UUID, parameters: dict[str, Any]) -> None:
        usual, folder = deployment.parameters, self.service.folder
        own, asked = usual["settings"], parameters["settings"] or {}
        if parameters["config"] != usual["config"] or any(
            asked.get(name, own.get(name)) != own.get(name) for name in FIXED
        ):
            refusal = f"A served run cannot change `config`, or the settings {', '.join(FIXED)}."
            return deployment.close(flow_run, Failed(message=refusal))
        parameters = parameters | {"settings": own | asked}
        job = self.state.running = Job(
            flow=deployment.name,
            flow_run=str(flow_run),
            parameters=parameters,
            started=datetime.now(UTC),
            files=self.watch.signature,
            ordinary={"draft": False} | parameters == {"draft": False} | usual,
        )
        folder.save()
        if not deployment.claim(flow_run):
            self.state.running = None
            self.service.stop.wait(POLL_SECONDS)
            return None
        self.service.say(f"A {deployment.name} has started")
        variables = get_current_settings().to_environment_variables(exclude_unset=True)
        with child("edgesieve.flows.job", job.model_dump_json(), variables=variables) as process:
            try:
                ending = self._see_through(process, deployment, flow_run)
            finally:
                process.kill()  # which also ends one that is suspended
        if ending == "cancelled":
            self.service.say("The run was cancelled")
            self.state.finish()
        elif ending != "stopped":
            self._conclude(deployment, job, None if ending == "overdue" else process.returncode)
        folder.save()
        return deployment.close(flow_run, Cancelled(message="Stopped before its end."))

    def _see_through(self, process: Popen[bytes], deployment: Deployment, flow_run: UUID) -> str:
        deadline = time.monotonic() + self.service.settings.deadline
        while not self.service.stop.is_set():
            with suppress(TimeoutExpired):
                process.wait(POLL_SECONDS)
                return "ended"
            if time.monotonic() > deadline:
                return "overdue"
            self.service.keep_folder()
            with suppress(*API_FAULTS):
                state = deployment.state(flow_run)
                if state and (state.is_cancelling() or state.is_cancelled()):
                    return "cancelled"
        return "stopped"

    def _conclude(self, deployment: Deployment, job: Job, code: int | None) -> None:
        """`code` is the process's, unless it had to be ended at the deadline."""
        service, flow_run = self.service, UUID(job.flow_run)
        cause = f"Its process ended with code {code}: it may have lacked memory, or disk space."
        cause = str(overdue(service.settings)) if code is None else cause
        deployment.close(flow_run, Crashed(message=cause))
        state = deployment.state(flow_run) or Crashed(message=cause)
        if run := saved_by(service.settings.out, job.flow_run):
            service.say(f"Saved {run.report}. {run.summary.headline}")
        if failed := not (run or state.is_completed()):
            email = job.parameters["send"] and not job.parameters.get("draft")
            service.report(f"the {job.flow} failed", str(error_of(state)), email=email)
        elif not state.is_completed():
            service.say(str(error_of(state)))
        elif not run:
            service.say(f"The {job.flow} has ended")
        self.state.finish(failed=failed)
        service.send_soon()
