"""Faults and breaches met by `serve`: kept in `out`, listed by `history`, and emailed."""

import logging
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field

from edgesieve.runs.files import make_folder, write_whole
from edgesieve.settings import Settings

logger = logging.getLogger(__name__)

INCIDENTS = ".incidents"
RUN_FAILED = "the run failed"


class Incident(BaseModel, frozen=True):
    subject: str
    cause: str
    email: bool  # whether a notice of it is to be sent
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def id(self) -> str:
        return f"incident-{self.at:%Y-%m-%dT%H%M%S.%fZ}"

    def save(self, settings: Settings) -> None:
        for folder in (settings.out, settings.out / INCIDENTS):
            make_folder(folder, settings.private)
        write_whole(folder / f"{self.id}.json", self.model_dump_json(indent=2))


def list_incidents(out: Path) -> list[Incident]:
    """Oldest first."""
    found = []
    for path in sorted(out.glob(f"{INCIDENTS}/incident-*.json")):
        try:
            found.append(Incident.model_validate_json(path.read_bytes()))
        except (OSError, ValueError):
            logger.warning("Left out of the history: %s is damaged", path)
    return found
