"""A cash or benchmark series, compounded to the strategies' periods."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from edgesieve.arrays import Bools, Dates, Floats
from edgesieve.ingest.block import Block
from edgesieve.ingest.normalise.periods import FREQUENCIES, period_starts, weekdays

_HOLIDAYS = 2  # weekdays that a series may lack at either end
_LONGEST_CLOSURE_DAYS = 14
_LONGEST_DAILY_PERIOD_DAYS = 7
_EDGE_DAYS = 5  # a date this near to either end of a month stands for all of it


@dataclass(frozen=True)
class Calendar:
    """The strategies' periods."""

    dates: Dates
    per_year: int
    evidence: Bools  # the periods in which a record that can be scored has evidence
    as_of: date | None = None


def line_up(series: Block, calendar: Calendar) -> tuple[Floats, str | None]:
    """The series in each period, NaN where it does not reach; and why it will not do, if so."""
    values = np.full(len(calendar.dates), np.nan)
    seen = ~np.isnan(series.values[:, 0])
    dates, moves = series.dates[seen], series.values[seen, 0]
    per_year = series.per_year or calendar.per_year
    if not len(dates):
        return values, "has no values. Give a series that has some."
    if per_year < min(calendar.per_year, 252):
        return values, (
            f"is {FREQUENCIES[per_year]}, but the strategies are "
            f"{FREQUENCIES[calendar.per_year]}. Give a series as fine as theirs, or set "
            f"`frequency` to {FREQUENCIES[per_year]} to add them up."
        )
    if not len(values):
        return values, None
    begins, ends = _periods(calendar, by_day=per_year >= 252)
    rows = np.searchsorted(ends, dates)
    inside = (rows < len(ends)) & (dates >= begins[np.minimum(rows, len(ends) - 1)])
    total = np.zeros(len(values))
    np.add.at(total, rows[inside], moves[inside])
    if series.compounds:
        growth = np.ones(len(values))
        np.multiply.at(growth, rows[inside], 1 + moves[inside])
        total = np.where(np.bincount(rows[inside], minlength=len(values)) > 1, growth - 1, total)
    own_begins, own_ends = _calendar_periods(dates, per_year)
    slack = 5 if per_year == 52 > calendar.per_year else _HOLIDAYS
    late = np.busday_count(begins, own_begins[0]) > slack
    early = np.busday_count(own_ends[-1] + 1, ends + 1) > slack
    if (late & calendar.evidence).any():  # it is no holiday, so no period is forgiven
        late |= ends < own_begins[0]
    if (early & calendar.evidence).any():
        early |= begins > own_ends[-1]
    closed = np.flatnonzero((own_begins[1:] - own_ends[:-1]).astype(int) > _LONGEST_CLOSURE_DAYS)
    hole = np.zeros(len(values), bool)
    for at in closed:
        hole |= (ends > own_ends[at]) & (begins < own_begins[at + 1])
    values = np.where(late | early | hole, np.nan, total)
    return values, _shortfall(calendar, dates, ~np.isnan(values), late, early)


def _calendar_periods(dates: Dates, per_year: int) -> tuple[Dates, Dates]:
    """The first and the last day of the week, month or year of each date."""
    if per_year >= 252:
        return dates, dates
    begins = period_starts(dates, per_year)
    if per_year == 52:
        return begins, begins + 6
    return begins, (begins.astype("datetime64[M]") + 12 // per_year).astype("datetime64[D]") - 1


def _periods(calendar: Calendar, *, by_day: bool) -> tuple[Dates, Dates]:
    """The days that each period spans. A daily series can follow weeks that end on Wednesday."""
    dates, per_year = calendar.dates, calendar.per_year
    if per_year >= 252:
        return _up_to(dates, _LONGEST_DAILY_PERIOD_DAYS, first=1)
    begins, ends = _calendar_periods(dates, per_year)
    if per_year == 52:
        midway = np.isin(weekdays(dates), (1, 2, 3))
    else:
        midway = np.minimum(dates - begins, ends - dates).astype(int) >= _EDGE_DAYS
    if (by_day and midway.mean() > 0.5) or (np.diff(begins).astype(int) == 0).any():
        days = round(365.25 / per_year)
        return _up_to(dates, days + days // 7, first=days)
    if by_day and midway[-1]:  # the last period is not over
        ends[-1] = dates[-1]
    if by_day and calendar.as_of:
        ends[-1] = min(ends[-1], np.datetime64(calendar.as_of))
    return begins, ends


def _up_to(dates: Dates, longest: int, first: int) -> tuple[Dates, Dates]:
    """Periods that run from the date before, unless that is further back than `longest` days."""
    days = np.diff(dates, prepend=dates[0] - first).astype(int)
    return dates - np.where(days > longest, first, days) + 1, dates


def _shortfall(
    calendar: Calendar, dates: Dates, covered: Bools, late: Bools, early: Bools
) -> str | None:
    needed = calendar.dates[calendar.evidence]
    missing = calendar.evidence & ~covered
    if not missing.any():
        return None
    problem = (
        f"runs from {dates[0]} to {dates[-1]}, but the strategies' evidence from {needed[0]} to "
        f"{needed[-1]}"
    )
    if (hole := missing & ~late & ~early).any():
        lacking = calendar.dates[hole]
        return f"has a gap in the periods from {lacking[0]} to {lacking[-1]}. Fill it."
    shared = calendar.dates[calendar.evidence & covered]
    if not len(shared):
        return f"{problem}. Give a series that covers it."
    cuts = [f"`as_of` to {shared[-1]}"] if (missing & early).any() else []
    if (missing & late).any():
        start = _calendar_periods(shared, calendar.per_year)[0][0]
        cuts.append(f"`incubation_start` to {start}, in the roster too where it is earlier")
    return f"{problem}. Give a series that covers it, or set {' and '.join(cuts)}."
