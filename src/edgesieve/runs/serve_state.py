"""What `serve` remembers across restarts, so that it neither misses a run nor repeats one."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from edgesieve.errors import EdgesieveError
from edgesieve.runs.files import write_whole
from edgesieve.settings.operation import Schedule

logger = logging.getLogger(__name__)

STATE, LOCK = ".serve.json", ".serve.lock"


class Job(BaseModel):
    """A flow run that has been started."""

    flow_run: str
    parameters: dict[str, Any]
    started: datetime
    files: str | None  # the inputs' signature at its start
    ordinary: bool  # without overrides, so that it can stand for a scheduled run


class ServeState(BaseModel):
    covered: datetime = Field(default_factory=lambda: datetime.now(UTC))  # earlier ticks are done
    files: str | None = None  # the signature of the inputs that need no run
    running: Job | None = None
    api: str | None = None
    deployment: str | None = None

    @classmethod
    def read(cls, out: Path) -> "ServeState":
        try:
            return cls.model_validate_json((out / STATE).read_bytes())
        except (FileNotFoundError, ValueError):
            return cls()

    def save(self, out: Path) -> None:
        """A full disk must not stop the service: it still has a failure to report."""
        try:
            write_whole(out / STATE, self.model_dump_json(indent=2))
        except OSError as error:
            logger.warning("%s could not be saved: %s", out / STATE, error.strerror)

    def finish(self) -> None:
        if self.running and self.running.ordinary:
            self.covered, self.files = self.running.started, self.running.files or self.files
        self.running = None


def next_tick(schedule: Schedule, after: datetime) -> datetime | None:
    from cronsim import CronSim

    if not schedule.cron:
        return None
    return next(CronSim(schedule.cron, after.astimezone(ZoneInfo(schedule.timezone))), None)


@contextmanager
def serving(out: Path) -> Iterator[ServeState]:
    """Be the only `serve` of this folder. The system frees the lock if the process is killed."""
    out.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(out / LOCK).acquire(timeout=2)
    except Timeout:
        raise EdgesieveError(f"Another `edgesieve serve` is already serving {out}.") from None
    with held:
        served = ServeState.read(out)
        served.api = served.deployment = None
        served.save(out)
        yield served


def is_served(out: Path) -> bool:
    if not (out / STATE).exists():
        return False
    try:
        with FileLock(out / LOCK, timeout=0):
            return False
    except Timeout:
        return True
