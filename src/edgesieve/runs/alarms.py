"""Where each holding stands against its cut level, for a run's alarms and for the monitor."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from edgesieve.arrays import spans
from edgesieve.portfolio.cut_levels import cut_levels
from edgesieve.portfolio.falls import Falls
from edgesieve.runs.advice import records
from edgesieve.runs.folder import DAMAGE, Run
from edgesieve.universe import Universe


@dataclass(frozen=True)
class Drawdown:
    """Falls are negative: a share of the peak, or money for one unit."""

    strategy: str
    since: date  # its peak
    crossed: date | None  # when it went past the level; None unless it is past it
    fall: float  # the deepest since the peak
    current: float
    limit: float  # its cut level
    until: date  # the end of its record


def watched(advice: Sequence[Run], universe: Universe) -> list[str]:
    """What any of this advice holds, and what the roster does."""
    held = universe.roster.filter(pl.col("held") > 0)["strategy"]
    return sorted({*held, *(row.strategy for run in advice for row in run.holdings)})


def drawdowns(
    advice: Sequence[Run], universe: Universe, quit_drawdown: float | None
) -> list[Drawdown]:
    """Of each watched strategy that has a record and a level, the nearest to its level first.

    Its level is the tightest that this advice printed, so that no later run excuses it. Where
    none was printed, it is the one that a selection would set now.
    """
    places = {name: place for place, name in enumerate(universe.names)}
    names = [name for name in watched(advice, universe) if name in places]
    if not names or not len(universe.dates):
        return []
    levels = _printed(advice, names, universe.unit)
    if lacking := [name for name in names if name not in levels]:
        fresh = cut_levels(universe, np.array([places[name] for name in lacking]), quit_drawdown)
        levels |= zip(lacking, fresh["cut_level"].to_numpy().tolist(), strict=True)
    values, limits = records(universe, names), np.array([levels[name] for name in names])
    falls, observed, days = Falls.of(values, universe.unit), ~np.isnan(values), universe.dates
    if not quit_drawdown:
        limits = falls.restarted(limits, universe.periods_per_year)
    crossed, (first, last) = falls.crossed(limits), spans(observed)
    found = [
        Drawdown(
            strategy=names[i],
            since=days[np.clip(falls.peak[i], first[i], last[i])].item(),
            crossed=days[crossed[i]].item() if crossed[i] >= 0 else None,
            fall=float(falls.trough[i]),
            current=float(falls.current[i]),
            limit=float(limits[i]),
            until=days[last[i]].item(),
        )
        for i in np.flatnonzero(observed.any(0) & ~np.isnan(limits))
    ]
    return sorted(found, key=lambda each: (not each.crossed, -each.current / each.limit))


def _printed(advice: Sequence[Run], names: list[str], unit: str) -> dict[str, float]:
    levels: dict[str, float] = {}
    for run in advice:
        with suppress(*DAMAGE):  # a run of 0.1.0 has no levels either
            rows = run.scores().filter(pl.col("strategy").is_in(names), run.summary.unit == unit)
            for name, level in rows.select("strategy", "cut_level").drop_nulls().collect().rows():
                levels[name] = max(level, levels.get(name, level))
    return levels
