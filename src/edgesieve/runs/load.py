"""Everything about a run that can refuse its input. It writes nothing and needs no Prefect."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from edgesieve.ingest.trials import count_trials
from edgesieve.pipeline import Inputs, admit, read_universe
from edgesieve.replay.walk import decision_dates
from edgesieve.runs import sent
from edgesieve.runs.book import Book, open_book
from edgesieve.runs.folder import Run, check_destination, latest, run_folders
from edgesieve.settings import Settings
from edgesieve.text import count

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    """The validated data, and its place among the runs in its folder."""

    started: datetime
    inputs: Inputs
    book: Book
    folders: list[Path]  # of the runs that were there; another run since then outdates this
    draft: bool
    email: bool  # whether the report is to be sent

    @property
    def settings(self) -> Settings:
        return self.inputs.settings

    @property
    def earlier(self) -> list[Run]:
        return self.book.earlier

    @property
    def previous(self) -> Run | None:
        """The run to compare with. An email is compared with the last that its readers got."""
        if self.book.rerun:
            return max(reversed(self.earlier), key=lambda run: run.as_of, default=None)
        read = (run for run in reversed(self.earlier) if run.advice and sent.arrived(run))
        return next(read, latest(self.earlier)) if self.email else latest(self.earlier)


def load(settings: Settings, *, draft: bool = False, email: bool = False) -> Loaded:
    check_destination(settings.out)
    started, folders = datetime.now(UTC), run_folders(settings.out)
    universe = read_universe(settings)
    book = open_book(universe, settings)
    inputs = admit(universe, count_trials(universe, settings, book.vanished), settings)
    if settings.replay:
        decision_dates(universe, settings)  # refuses data that is too short to replay
    return Loaded(started, inputs, book, folders, draft, email and not draft)


def read_and_validate(
    settings: Settings, ahead: Loaded | None, *, draft: bool, email: bool
) -> Loaded:
    """A run's first stage. What was loaded `ahead` of the lock holds unless a run came between."""
    loaded = ahead
    if not loaded or loaded.folders != run_folders(settings.out):
        loaded = load(settings, draft=draft, email=email)
    universe = loaded.inputs.universe
    logger.info(
        "Validated %s over %s, from %s, with %s",
        count(len(universe.names), "strategy", "strategies"),
        count(len(universe.dates), "period"),
        count(len(universe.sources), "file"),
        count(len(universe.findings), "warning"),
    )
    return loaded
