"""The folder of runs: what is in it, and how a new run enters it whole or not at all."""

import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout
from pydantic import ValidationError

from edgesieve.errors import EdgesieveError, InputError
from edgesieve.runs.files import make_folder, sha256, write_whole
from edgesieve.schemas.manifest import FORMAT, Holding, Manifest, Summary, Versioned
from edgesieve.settings import Settings

logger = logging.getLogger(__name__)

MANIFEST, LATEST, STAGING, LOCK = "manifest.json", "LATEST", ".unfinished", ".lock"
RESULT, HISTORY, SCORES = "result.json", "history.json", "data/scores.parquet"
# What reading a file of a damaged run can raise.
DAMAGE = (OSError, ValueError, LookupError, TypeError, pl.exceptions.PolarsError)


@dataclass(frozen=True)
class Run:
    """A saved run. `docs/runs.md` describes its files and its manifest."""

    folder: Path
    manifest: Manifest

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def pdf(self) -> Path:
        return self.folder / "report.pdf"

    @property
    def report(self) -> Path:
        """The PDF or, if the run was made without one, the web page."""
        return self.pdf if self.pdf.name in self.manifest.outputs else self.pdf.with_suffix(".html")

    @property
    def started(self) -> datetime:
        return self.manifest.started

    @property
    def as_of(self) -> date:
        return self.summary.as_of

    @property
    def rerun(self) -> bool:
        """Whether it looked back, with `as_of`, to before the latest run of its time."""
        return self.manifest.rerun

    @property
    def draft(self) -> bool:
        return self.manifest.draft

    @property
    def email(self) -> bool:
        """Whether it was made to be emailed."""
        return self.manifest.email

    @property
    def advice(self) -> bool:
        """Whether it was meant to be acted on: it is neither a draft nor a rerun of the past."""
        return not (self.draft or self.rerun)

    @property
    def summary(self) -> Summary:
        return self.manifest.summary

    @property
    def holdings(self) -> list[Holding]:
        return [row for row in self.summary.mix if row.weight > 0]

    @property
    def version(self) -> str:
        """Of the edgesieve that made it."""
        return self.manifest.versions.edgesieve

    def damage(self) -> list[str]:
        """Its files that no longer match the manifest."""
        found = []
        for name, digest in self.manifest.outputs.items():
            if not (self.folder / name).is_file():
                found.append(f"{name} is missing")
            elif sha256(self.folder / name) != digest:
                found.append(f"{name} has changed")
        return found

    def scores(self) -> pl.LazyFrame:
        """The result's table of strategies."""
        return pl.scan_parquet(self.folder / SCORES, glob=False)


def open_run(folder: Path) -> Run:
    try:
        text = (folder / MANIFEST).read_bytes()
        if Versioned.model_validate_json(text).format > FORMAT:
            raise InputError(f"{folder}: a newer edgesieve wrote this run. Upgrade to open it.")
        return Run(folder, Manifest.model_validate_json(text))
    except (OSError, ValidationError):
        raise InputError(
            f"{folder}: its {MANIFEST} is missing or damaged. Restore it, or remove the run."
        ) from None


def run_folders(out: Path) -> list[Path]:
    found = out.glob(f"*/{MANIFEST}")
    return sorted(path.parent for path in found if not path.parent.name.startswith("."))


def list_runs(out: Path) -> list[Run]:
    """Oldest first. One damaged run does not stop the others from opening."""
    runs = []
    for folder in run_folders(out):
        try:
            runs.append(open_run(folder))
        except InputError as error:
            logger.warning("Left out of the history: %s", error)
    return sorted(runs, key=lambda run: run.manifest.number)


def latest(runs: Sequence[Run]) -> Run | None:
    return next((run for run in reversed(runs) if run.advice), None)


def find_run(out: Path, name: str | None = None) -> Run:
    """The run with this id, this start of an id or this path; by default the latest."""
    if name is None or name == LATEST:
        if not (run := latest(list_runs(out))):
            raise InputError(
                f"{out}: holds no runs. Start one with `edgesieve run`, or give --out."
            )
        return run
    for folder in (out / name, Path(name)):
        if (folder / MANIFEST).is_file():
            return open_run(folder if folder.name else folder.resolve())
    matches = [folder for folder in run_folders(out) if folder.name.startswith(name)]
    if len(matches) != 1:
        raise InputError(
            f"{out}: {'several runs match' if matches else 'no run matches'} {name!r}. "
            "Give one of the ids that `edgesieve history` lists."
        )
    return open_run(matches[0])


def saved_by(out: Path, flow_run: str) -> Run | None:
    return next((run for run in list_runs(out) if run.manifest.flow_run == flow_run), None)


def check_destination(out: Path) -> None:
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"`out` = {out}: {nearest} is a file. Give a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"`out` = {out}: {nearest} cannot be written to. Give another folder.")


@contextmanager
def locked(settings: Settings) -> Iterator[None]:
    """Be the folder's only writer. The system frees the lock if the process is killed."""
    make_folder(settings.out, settings.private)
    if is_locked(settings.out / LOCK):
        logger.warning("Waiting for another run in %s to finish", settings.out)
    with lock(settings.out / LOCK, settings.private).acquire(settings.deadline):
        yield


def lock(path: Path, private: bool) -> FileLock:
    return FileLock(path, mode=0o600) if private else FileLock(path)


def is_locked(path: Path) -> bool:
    try:
        if path.exists():
            FileLock(path).acquire(timeout=0).lock.release()
    except Timeout:
        return True
    return False


def overdue(settings: Settings) -> EdgesieveError:
    """What to say of a run that has been ended at its deadline."""
    remedy = "If it needs longer, raise `deadline`."
    if is_locked(settings.out / LOCK):
        remedy = f"Another run holds {settings.out / LOCK}, and may be suspended: resume or end it."
    return EdgesieveError(
        f"The run was ended at its deadline of {settings.deadline:,g} seconds. {remedy}"
    )


@contextmanager
def staging_folder(settings: Settings) -> Iterator[Path]:
    """An empty folder to write a run in, while the lock is held."""
    out, folder = settings.out, settings.out / STAGING
    shutil.rmtree(folder, ignore_errors=True)  # what a killed run left
    try:
        folder.mkdir(0o700 if settings.private else 0o777)
        yield folder
    except OSError as error:
        raise EdgesieveError(
            f"{out}: the run could not be written: {error}. Earlier runs are untouched. "
            "Make room or put the fault right, then run again."
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def new_id(out: Path, started: datetime, draft: bool) -> str:
    name = stem = f"{started:%Y-%m-%dT%H%M%SZ}" + "-draft" * draft
    repeat = 1
    while (out / name).exists():
        name = f"{stem}-{(repeat := repeat + 1)}"
    return name


def point_latest(out: Path) -> None:
    """Also catches up with a run that was killed between its rename and this step."""
    if run := latest(list_runs(out)):
        write_whole(out / LATEST, run.id + "\n")
