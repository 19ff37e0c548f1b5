"""What `serve` remembers across restarts, so that it neither misses a run nor repeats one."""

import logging
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from filelock import Timeout
from pydantic import BaseModel, Field

from edgesieve.errors import EdgesieveError
from edgesieve.runs.files import make_folder, write_whole
from edgesieve.runs.folder import is_locked, lock
from edgesieve.settings import Settings

logger = logging.getLogger(__name__)

STATE, LOCK = ".serve.json", ".serve.lock"
FlowName = Literal["run", "monitor"]
ENTRYPOINTS: dict[FlowName, str] = {
    "run": "edgesieve.flows.selection.selection_flow",
    "monitor": "edgesieve.flows.monitor.monitor_flow",
}


class Job(BaseModel):
    """A flow run that has been started."""

    flow: FlowName = "run"
    flow_run: str
    parameters: dict[str, Any]
    started: datetime
    files: str | None  # the inputs' signature at its start
    ordinary: bool  # without overrides, so that it can stand for a scheduled run


class Timetable(BaseModel):
    """How far one flow's cron has been followed."""

    covered: datetime = Field(default_factory=lambda: datetime.now(UTC))  # earlier ticks are done
    owed: bool = False  # a run is due although no tick is
    failed: bool = False  # its last ordinary run did
    paused: bool = False
    deployment: str | None = None


class ServeState(Timetable):
    """The selection's timetable, and all else."""

    monitor: Timetable = Field(default_factory=Timetable)
    files: str | None = None  # the signature of the inputs that need no run
    running: Job | None = None
    api: str | None = None
    login_file: Path | None = None

    @classmethod
    def read(cls, out: Path) -> Self:
        try:
            return cls.model_validate_json((out / STATE).read_bytes())
        except (FileNotFoundError, ValueError):
            return cls()

    def timetable(self, flow: FlowName) -> Timetable:
        return self if flow == "run" else self.monitor

    def finish(self, *, failed: bool = False) -> None:
        job, self.running = self.running, None
        if job and job.ordinary:
            timetable = self.timetable(job.flow)
            timetable.covered, timetable.owed, timetable.failed = job.started, False, failed
            if job.flow == "run":
                self.files = job.files or self.files


class AlreadyServed(EdgesieveError):
    """Another process holds the folder."""


class ServedFolder:
    """Makes this the only `serve` of `out`. The system frees the lock if the process is killed."""

    def __init__(self, settings: Settings) -> None:
        self.saved = ""  # the state as it is on disk
        self._hold(settings)
        self.state = ServeState.read(self.out)
        self.state.api = None
        self.save()

    def move(self, settings: Settings) -> None:
        """Serve the folder that `out` now names, with the same state."""
        self.lock.release()
        self._hold(settings)
        self.save()

    def in_place(self) -> bool:
        """False once the folder has been moved or deleted, and the lock with it."""
        try:
            return self.lock.is_locked and os.path.samestat(self.held, (self.out / LOCK).stat())
        except OSError:
            return False

    def save(self) -> None:
        """A full disk must not stop the service: it still has a failure to report."""
        if self.saved == (text := self.state.model_dump_json(indent=2)):
            return
        self.saved = text
        try:
            write_whole(self.out / STATE, text, private=self.private)
        except OSError as error:
            logger.warning("%s could not be saved: %s", self.out / STATE, error.strerror)

    def _hold(self, settings: Settings) -> None:
        make_folder(settings.out, settings.private)
        try:
            (new := lock(settings.out / LOCK, settings.private)).acquire(timeout=2)
        except Timeout:
            raise AlreadyServed(
                f"Another `edgesieve serve` is already serving {settings.out}."
            ) from None
        self.out, self.private, self.lock = settings.out, settings.private, new
        self.saved = ""
        self.held = (self.out / LOCK).stat()


def is_served(out: Path) -> bool:
    return is_locked(out / LOCK)
