"""One flow's deployment for a served folder, and its queue of flow runs."""

import hashlib
import re
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from cronsim import CronSim
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.objects import State
from prefect.client.schemas.responses import SetStateStatus
from prefect.client.schemas.schedules import RRuleSchedule
from prefect.exceptions import ObjectNotFound
from prefect.flows import Flow, load_flow_from_entrypoint
from prefect.states import Pending

from edgesieve.errors import DeliveryError, EdgesieveError, InputError
from edgesieve.runs.serve_state import ENTRYPOINTS, FlowName, Timetable

TICKS_SHOWN = 3
ERRORS = {"InputError": InputError, "Undelivered": DeliveryError, "EdgesieveError": EdgesieveError}


class Deployment:
    """Only cronsim reads the cron. Prefect is given the dates, to show, queue and pause."""

    def __init__(
        self,
        client: SyncPrefectClient,
        name: FlowName,
        timetable: Timetable,
        parameters: dict[str, Any],
    ) -> None:
        self.client, self.name, self.timetable = client, name, timetable
        self.parameters = parameters  # of an ordinary run
        self.cron: str | None = None
        self.timezone = "UTC"
        self.applied: object = None

    @property
    def id(self) -> UUID:
        return UUID(self.timetable.deployment)

    def ticks(self, after: datetime, most: int = 1) -> list[datetime]:
        start = after.astimezone(ZoneInfo(self.timezone))
        return list(islice(CronSim(self.cron, start), most)) if self.cron else []

    def missed(self, now: datetime) -> bool:
        """Whether a tick has passed that no run has covered."""
        return any(tick <= now for tick in self.ticks(self.timetable.covered))

    def exists(self) -> bool:
        """Also notes whether it is paused, which outlasts an edit, a move and a deletion."""
        try:
            found = self.client.read_deployment(self.id)
        except ObjectNotFound:
            self.applied = None
            return False
        if found.schedules or found.paused:
            self.timetable.paused = found.paused or not any(s.active for s in found.schedules)
        return True

    def apply(self, out: Path) -> None:
        """Create it, or bring it up to date if the folder, the cron or the next tick is new."""
        now = datetime.now(UTC)
        if self.applied == (wanted := (out, self.cron, self.timezone, self.ticks(now))):
            return
        flow: Flow[..., Any] = load_flow_from_entrypoint(ENTRYPOINTS[self.name])
        name = _name(out.resolve())
        try:
            whole = self.client.read_deployment_by_name(f"{flow.name}/{name}").paused
        except ObjectNotFound:
            whole = False
        ticks = [f"{tick.astimezone(UTC):%Y%m%dT%H%M%SZ}" for tick in self.ticks(now, TICKS_SHOWN)]
        schedules = [
            DeploymentScheduleCreate(
                schedule=RRuleSchedule(rrule=f"RDATE:{','.join(ticks)}", timezone="UTC"),
                active=whole or not self.timetable.paused,
            )
            for _ in ticks[:1]
        ]
        created = self.client.create_deployment(
            self.client.create_flow(flow),
            name,
            description=f"`{self.cron}` in {self.timezone}" if self.cron else "No cron",
            schedules=schedules,
            paused=whole,
            parameters=self.parameters,
            parameter_openapi_schema=flow.parameters.model_dump_for_openapi(),
            enforce_parameter_schema=True,
            entrypoint=ENTRYPOINTS[self.name],
        )
        if self.applied and created != self.id:  # `out` has changed
            self.client.delete_deployment(self.id)
        self.timetable.deployment, self.applied = str(created), wanted

    def due(self) -> list[Any]:
        """The flow runs whose time has come, the oldest first."""
        return self.client.get_scheduled_flow_runs_for_deployments([self.id], datetime.now(UTC))

    def add(
        self, why: str, parameters: dict[str, Any] | None = None, key: str | None = None
    ) -> None:
        self.client.create_flow_run_from_deployment(
            self.id, parameters=parameters, tags=[why], idempotency_key=key
        )

    def claim(self, flow_run: UUID) -> bool:
        return self.client.set_flow_run_state(flow_run, Pending()).status == SetStateStatus.ACCEPT

    def state(self, flow_run: UUID) -> State[Any] | None:
        try:
            return self.client.read_flow_run(flow_run).state
        except ObjectNotFound:
            return None

    def close(self, flow_run: UUID, final: State[Any]) -> None:
        """Give a final state to a flow run that has none."""
        if (state := self.state(flow_run)) and not state.is_final():
            self.client.set_flow_run_state(flow_run, final, force=True)


def error_of(state: State[Any]) -> EdgesieveError:
    """Prefect keeps only the name and the text of what a flow raised."""
    message = state.message or f"The run ended as {state.name}."
    message = message.removeprefix("Flow run encountered an exception: ")
    name, _, text = message.partition(": ")
    return ERRORS[name](text) if name in ERRORS else EdgesieveError(message)


def _name(out: Path) -> str:
    """Readable, and different for each folder."""
    digest = hashlib.sha256(bytes(out)).hexdigest()[:6]
    return "-".join([*re.findall(r"[A-Za-z0-9]+", f"{out.parent.name} {out.name}"), digest])
