"""The frequency of a record, and moving values from days into periods."""

import numpy as np

from edgesieve.arrays import Dates, Floats, Ints
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import quote
from edgesieve.ingest.normalise.profile import chunks, zeroed

PER_YEAR = {"daily": 252, "weekly": 52, "monthly": 12, "quarterly": 4, "yearly": 1}
FREQUENCIES = {number: name for name, number in PER_YEAR.items()} | {365: "seven-day", 0: "unknown"}
# The days between two periods, coarsest first.
GAPS = {1: (330, 400), 4: (80, 100), 12: (25, 36), 52: (5, 9)}
_LONG_STRETCH = 8


def weekdays(dates: Dates) -> Ints:
    """Monday is 0."""
    return (dates.astype(np.int64) + 3) % 7


def _starts(dates: Dates) -> Ints:
    """The first row of each date, of dates in order."""
    days = dates.view(np.int64)
    return np.flatnonzero(np.concatenate([[True], days[1:] != days[:-1]])[: len(days)])


def periods_per_year(dates: Dates) -> int:
    """0 if the dates are uneven. A record that changes frequency has the coarser one."""
    dates = dates[_starts(dates)]
    gaps = np.diff(dates.astype(np.int64))
    if not len(gaps):
        return 0
    for per_year, (least, most) in GAPS.items():
        fits = (gaps >= least) & (gaps <= most)
        fitting = np.count_nonzero(fits)
        if 2 * fitting > len(gaps):
            return per_year
        if fitting >= _LONG_STRETCH:
            stretches = np.diff(np.flatnonzero(np.concatenate([[True], ~fits, [True]]))) - 1
            if stretches.max() >= _LONG_STRETCH:
                return per_year
    next_day = (gaps == 1) | ((gaps <= 3) & (weekdays(dates[:-1]) >= 4))
    return 252 if np.count_nonzero(next_day) >= 0.4 * len(gaps) else 0


def split_by_frequency(block: Block) -> list[Block]:
    """Blocks of one frequency each."""
    if block.trades is not None:
        block.per_year = 252
        return [block]
    profile = block.profile()
    found = np.zeros(len(block.names), int)
    for dates, columns in profile.calendars():
        found[columns] = periods_per_year(dates)
    usable = profile.usable(found)
    uneven = usable & (found == 0)
    stated = PER_YEAR.get(block.settings.frequency or "")
    if not stated and 2 * uneven.sum() > usable.sum():
        remedy = "If a day without a row was flat, set `layout` to trades; if it is missing, set"
        if block.settings.is_level or (block.format == "wide" and len(block.names) > 1):
            remedy = "Add the rows of any flat days or, if the others are missing, set"
        raise InputError(
            f"{block.origin}: the dates of {quote(block.names[uneven.argmax()])} are not daily, "
            f"weekly or monthly. {remedy} `frequency`."
        )
    found[found == 0] = stated or found[usable].max(initial=0) or found.max()
    return split(block, found)


def split(block: Block, per_year: Ints) -> list[Block]:
    kinds = np.unique(per_year).tolist()
    parts = (
        [block] if len(kinds) == 1 else [block.take(np.flatnonzero(per_year == k)) for k in kinds]
    )
    parts[0].findings = block.findings
    for part, kind in zip(parts, kinds, strict=True):
        part.per_year = kind
    return parts


def period_starts(dates: Dates, per_year: int) -> Dates:
    """The period of each date. Weeks run from Monday; a five-day weekend belongs to Monday."""
    if per_year == 252:
        sessions: Dates = np.busday_offset(dates, 0, roll="forward")
        return sessions
    if per_year == 52:
        return np.array(dates.astype(np.int64) - weekdays(dates), "datetime64[D]")
    if per_year == 365:
        return dates
    months = dates.astype("datetime64[M]").astype(int)
    return np.array(months - months % (12 // per_year), "datetime64[M]").astype("datetime64[D]")


def merge_rows(periods: Dates, values: Floats, *, compound: bool) -> tuple[Dates, Floats]:
    """One row for each period, of rows in order. A period with no observation stays NaN."""
    starts = _starts(periods)
    distinct = periods[starts]
    if len(distinct) == len(periods):
        return periods, values
    merged = np.empty((len(distinct), values.shape[1]), order="F")
    for part in chunks(values):
        chunk = zeroed(values[:, part])
        total = np.add.reduceat(chunk, starts)
        if compound:
            several = np.add.reduceat(chunk != 0, starts, dtype=int) > 1
            total = np.where(several, np.multiply.reduceat(1 + chunk, starts) - 1, total)
        empty = np.logical_and.reduceat(np.isnan(values[:, part]), starts)
        merged[:, part] = np.where(empty, np.nan, total)
    return distinct, merged
