"""Which earlier advice somebody may still be acting on.

A book is reviewed about once a month. A run in between may be a correction or an experiment, and
nothing tells which, so it does not retire the advice before it.
"""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.runs.folder import Run
from edgesieve.universe import Universe

MONTH, YEAR = timedelta(days=25), timedelta(days=366)  # the shortest month between two reviews


def in_force(runs: Sequence[Run], review: date | None = None) -> list[Run]:
    """The latest advice, all that is less than a month before it, and the last that was emailed.

    For a `review` on that date, the latest advice is the latest that is a month old by then, and
    all since counts too. `runs` and the result are oldest first.
    """
    advice = [run for run in runs if run.advice]
    dates = [run.as_of for run in advice[-1:]]
    if review:
        dates = [run.as_of for run in advice if run.as_of <= review - MONTH]
    if not dates:
        return advice
    latest = max(dates)
    sent = [run.id for run in advice if run.manifest.email and latest - YEAR < run.as_of <= latest]
    return [run for run in advice if run.as_of > latest - MONTH or run.id in sent[-1:]]


def records(universe: Universe, names: Sequence[str]) -> Floats:
    """Periods x these strategies; all NaN for one that is gone."""
    places = {name: place for place, name in enumerate(universe.names)}
    values = np.full((len(universe.dates), len(names)), np.nan, order="F")
    for column, name in enumerate(names):
        if name in places:
            values[:, column] = universe.values[:, places[name]]
    return values
