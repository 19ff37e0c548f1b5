"""A served folder's deployment on the Prefect server, and its queue of flow runs."""

import hashlib
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import FlowRun, State
from prefect.client.schemas.responses import SetStateStatus
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.states import Pending
from prefect.types.entrypoint import EntrypointType

from edgesieve.flows.selection import selection_flow
from edgesieve.settings.operation import Schedule


class Deployment:
    def __init__(
        self, client: SyncPrefectClient, out: Path, schedule: Schedule, parameters: dict[str, Any]
    ) -> None:
        """Create it or bring it up to date. A schedule that was paused in the UI stays paused."""
        ticks = [Cron(schedule.cron, timezone=schedule.timezone)] if schedule.cron else []
        described = RunnerDeployment.from_flow(
            selection_flow,
            name=_name(out.resolve()),
            schedules=ticks,
            parameters=parameters,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        self.client, self.id = client, UUID(str(described.apply()))
        if not ticks:
            for old in client.read_deployment_schedules(self.id):
                client.delete_deployment_schedule(self.id, old.id)

    def paused(self) -> bool:
        found = self.client.read_deployment(self.id)
        return found.paused or not any(schedule.active for schedule in found.schedules)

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

    def find(self, flow_run: UUID) -> FlowRun | None:
        try:
            return self.client.read_flow_run(flow_run)
        except ObjectNotFound:
            return None

    def close(self, flow_run: UUID, state: State[Any]) -> None:
        """Give a final state to a flow run that has none."""
        if (found := self.find(flow_run)) and not (found.state and found.state.is_final()):
            self.client.set_flow_run_state(flow_run, state, force=True)


def _name(out: Path) -> str:
    """Readable, and different for each folder."""
    digest = hashlib.sha256(bytes(out)).hexdigest()[:6]
    return "-".join([*re.findall(r"[A-Za-z0-9]+", f"{out.parent.name} {out.name}"), digest])
