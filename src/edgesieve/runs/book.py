"""A universe's place in the book: the runs saved in `out`, and the trials that they add."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.trials import tried_names
from edgesieve.runs import snapshot
from edgesieve.runs.folder import DAMAGE, Run, latest, list_runs
from edgesieve.settings import Settings
from edgesieve.text import count
from edgesieve.universe import Universe

logger = logging.getLogger(__name__)

LEAST_OVERLAP = 0.2  # of the smaller of two universes, if they are the same book


class AnotherBook(InputError):
    """The universe has next to nothing in common with the runs in `out`."""


@dataclass(frozen=True)
class Book:
    number: int  # of the next run
    earlier: list[Run]  # oldest first; no draft, and none that saw past `as_of`
    rerun: bool
    vanished: tuple[str, ...]  # strategies of the earlier runs that have left the input


def open_book(universe: Universe, settings: Settings) -> Book:
    saved = list_runs(settings.out)
    runs, newest = [run for run in saved if not run.draft], latest(saved)
    if newest:
        _check_overlap(universe, newest)
    as_of = settings.as_of or (universe.dates[-1].item() if len(universe.dates) else date.max)
    until_then = [run for run in runs if run.as_of <= as_of]
    return Book(
        number=1 + max((run.manifest.number for run in saved), default=0),
        # Without `as_of`, data that ends sooner than last time has lost periods: that is no rerun.
        earlier=until_then if settings.as_of else runs,
        rerun=bool(settings.as_of and newest and as_of < newest.as_of),
        vanished=tuple(sorted(_ever_tried(until_then).difference(universe.names))),
    )


def vanished(universe: Universe, settings: Settings) -> tuple[str, ...]:
    """For a selection that is not saved, which may well be of another book."""
    try:
        return open_book(universe, settings).vanished
    except AnotherBook:
        return ()


def _check_overlap(universe: Universe, newest: Run) -> None:
    now, then = set(tried_names(universe)), _tried(newest)
    if (shared := len(now & then)) < LEAST_OVERLAP * min(len(now), len(then)):
        raise AnotherBook(
            f"{newest.folder.parent} holds another book: the input has "
            f"{count(len(now), 'strategy', 'strategies')} and its latest run {len(then):,}, with "
            f"{shared:,} in common. Check `inputs`, or give this book its own `out`. If run "
            f"{newest.id} was the mistake, delete its folder."
        )


def _ever_tried(runs: Sequence[Run]) -> set[str]:
    """Deleting a run undoes its trials. Clearing out the oldest runs forgets none.

    For those, the oldest run that is left remembers what had vanished before it.
    """
    if not runs:
        return set()
    remembered = set(runs[0].manifest.vanished).intersection(runs[-1].manifest.vanished)
    distinct = {run.manifest.fingerprints.names: run for run in runs}
    return remembered.union(*map(_tried, distinct.values()))


def _tried(run: Run) -> set[str]:
    try:
        tried = snapshot.roster(run).filter(pl.col("status") != "benchmark")
        return set(tried.select("strategy").collect()["strategy"])
    except DAMAGE:
        logger.warning("%s is damaged: its strategies may be missing from the trials", run.id)
        return set()
