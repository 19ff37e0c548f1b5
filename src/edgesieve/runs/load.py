"""Everything about a run that can refuse its input. It writes nothing and needs no Prefect."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl

from edgesieve.ingest.trials import count_trials
from edgesieve.pipeline import Inputs, admit, read_universe
from edgesieve.replay.walk import decision_dates
from edgesieve.runs import snapshot
from edgesieve.runs.folder import DAMAGE, Run, check_destination, latest, list_runs, run_folders
from edgesieve.settings import Settings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    """The validated data, and its place among the runs in its folder."""

    started: datetime
    inputs: Inputs
    folders: list[Path]  # of the runs that were there; another run since then outdates this
    number: int
    earlier: list[Run]  # oldest first, and none that saw past this run's `as_of`
    rerun: bool
    vanished: tuple[str, ...]

    @property
    def settings(self) -> Settings:
        return self.inputs.settings

    @property
    def previous(self) -> Run | None:
        return predecessor(self.earlier, self.rerun)


def load(settings: Settings) -> Loaded:
    check_destination(settings.out)
    started, folders = datetime.now(UTC), run_folders(settings.out)
    universe, runs = read_universe(settings), list_runs(settings.out)
    as_of = universe.dates[-1].item() if len(universe.dates) else date.max
    if settings.as_of:
        as_of = settings.as_of
    newest = latest(runs)
    rerun = bool(settings.as_of and newest and as_of < newest.as_of)
    # Without `as_of`, data that ends sooner than last time has lost periods: that is no rerun.
    earlier = [run for run in runs if run.as_of <= as_of or not settings.as_of]
    gone = vanished([run for run in earlier if run.as_of <= as_of], universe.names)
    inputs = admit(universe, count_trials(universe, settings, gone), settings)
    if settings.replay:
        decision_dates(universe, settings)  # refuses data that is too short to replay
    number = 1 + max((run.manifest.number for run in runs), default=0)
    return Loaded(started, inputs, folders, number, earlier, rerun, gone)


def predecessor(earlier: Sequence[Run], rerun: bool) -> Run | None:
    """The run to compare with: the latest or, for a rerun, the one nearest to its date."""
    if rerun:
        return max(reversed(earlier), key=lambda run: run.as_of, default=None)
    return latest(earlier)


def vanished(earlier: Sequence[Run], names: Sequence[str]) -> tuple[str, ...]:
    """The strategies of earlier runs that are not among these names."""
    seen: set[str] = set()
    for run in {run.manifest.fingerprints.names: run for run in earlier}.values():
        seen.update(run.manifest.vanished)  # so that removing old runs forgets no trial
        try:
            tried = snapshot.roster(run).filter(pl.col("status") != "benchmark")
            seen.update(tried.select("strategy").collect()["strategy"].to_list())
        except DAMAGE:
            logger.warning("%s is damaged: its strategies may be missing from the trials", run.id)
    return tuple(sorted(seen.difference(names)))
