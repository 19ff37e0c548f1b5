"""Records that are too smooth, or whose result hangs on their start or their few best periods."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.arrays import Dates, Floats
from edgesieve.audit.fragility import record_checks
from edgesieve.audit.subjects import CHOSEN, HELD
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.text import count, listing, number, percent

MOST_CHECKED = 1000  # by rank, and every holding
PERIOD_NAMES = {12: "month", 52: "week", 252: "day", 365: "day"}


@dataclass(frozen=True)
class Flag:
    strategy: str
    held: bool
    kind: str  # smooth, start or best_periods
    message: str


@dataclass(frozen=True)
class RecordFlags:
    checked: int
    flags: tuple[Flag, ...]  # holdings first, then by rank

    @property
    def held_and_flagged(self) -> list[str]:
        return list(dict.fromkeys(flag.strategy for flag in self.flags if flag.held))

    @property
    def in_words(self) -> str:
        flagged, held = len({flag.strategy for flag in self.flags}), self.held_and_flagged
        verb = "are too smooth or hang on their" if flagged > 1 else "is too smooth or hangs on its"
        among = f" Held among them: {listing(held)}." if held else ""
        return (
            f"Of {count(self.checked, 'record')} checked, {flagged or 'none'} {verb} start or a "
            f"few best periods.{among}"
        )


def check_records(scored: ScoredUniverse, table: pl.DataFrame) -> RecordFlags:
    checked = table.filter(CHOSEN | (pl.col("rank") <= MOST_CHECKED))
    flags = [
        Flag(name, held, kind, message)
        for name, held, place in checked.select("strategy", HELD, "place").iter_rows()
        for kind, message in _faults(
            scored.panel.take(np.array([place]))[:, 0], scored.dates, scored.periods_per_year
        )
    ]
    return RecordFlags(len(checked), tuple(flags))


def _faults(values: Floats, dates: Dates, per_year: int) -> Iterator[tuple[str, str]]:
    checks, period = record_checks(values), PERIOD_NAMES.get(per_year, "period")

    def falls_to(sharpe: float) -> str:
        before, after = (number(ratio * np.sqrt(per_year)) for ratio in (checks.sharpe, sharpe))
        return f"its Sharpe falls from {before} to {after}."

    if checks.autocorrelated:
        echo = f"Each {period} echoes the last (autocorrelation {number(checks.autocorrelation)})"
        yield "smooth", f"{echo}, as with stale or smoothed prices."
    elif checks.rarely_loses:
        losses = f"It loses in only {percent(checks.losing_share)} of its active {period}s"
        yield "smooth", f"{losses}, so its large loss may be yet to come."
    if checks.hangs_on_start:
        start = dates[~np.isnan(values)][checks.skipped].item()
        yield (
            "start",
            f"Started on {start.day} {start:%b %Y} instead, {falls_to(checks.later_sharpe)}",
        )
    if checks.hangs_on_best:
        best = count(checks.best_periods, f"best {period}").removeprefix("1 ")
        yield "best_periods", f"Without its {best}, {falls_to(checks.sharpe_without_best)}"
