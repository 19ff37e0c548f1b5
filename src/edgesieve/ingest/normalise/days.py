"""Daily records: weekends, and the flat days of a trade list."""

import numpy as np

from edgesieve.arrays import Bools, Dates, Floats
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import check_size
from edgesieve.ingest.normalise.periods import merge_rows, period_starts, split, weekdays
from edgesieve.ingest.normalise.profile import MIN_DAYS, by_column

_WEEKEND_SHARE = 0.12  # of active days, from which a market counts as open seven days a week


def settle_weekends(block: Block) -> list[Block]:
    """A seven-day market keeps its weekends; a five-day market's sessions fold into Monday."""
    if block.per_year != 252 or not (weekdays(block.dates) > 4).any():
        return [block]
    parts = split(block, np.where(_seven_day(block), 365, 252))
    for part in parts:
        if part.per_year == 252:
            weekend = weekdays(part.dates) > 4
            if part.trades is None:  # a calendar's idle weekend is not an observation of Monday
                part.values[weekend] = np.where(
                    part.values[weekend] == 0, np.nan, part.values[weekend]
                )
            part.update(*to_weekdays(part, part.values))
    return parts


def to_weekdays(block: Block, values: Floats) -> tuple[Dates, Floats]:
    dates, values = merge_rows(period_starts(block.dates, 252), values, compound=block.compounds)
    # A Sunday's session is not over before Monday.
    end = np.searchsorted(dates, np.datetime64(block.settings.as_of or "9999"), "right")
    return dates[:end], values[:end]


def _seven_day(block: Block) -> Bools:
    day, profile = weekdays(block.dates), block.profile()

    def tally(chunk: Floats) -> tuple[Floats, ...]:
        seen = ~np.isnan(chunk)
        active = seen & (chunk != 0)
        return *(mask[day == d].sum(0) for mask in (seen, active) for d in (5, 6)), active.sum(0)

    saturdays, sundays, busy_saturdays, busy_sundays, busy = by_column(block.values, tally)
    seven: Bools = (np.minimum(busy_saturdays, busy_sundays) > 0) & (
        busy_saturdays + busy_sundays >= _WEEKEND_SHARE * busy
    )
    if block.trades is not None:
        return seven | (seven & (profile.days >= MIN_DAYS)).any()
    unbroken = profile.count == profile.days + 1
    seven |= unbroken & (profile.count < 14) & (busy_saturdays + busy_sundays > 0)
    # Beside a record that shows the market to be open, an idle weekend is a flat one.
    seven |= (seven & profile.usable(365)).any() & (np.minimum(saturdays, sundays) > 0)
    return seven


def last_date(blocks: list[Block]) -> np.datetime64:
    """The run's last date. A record that cannot be scored has no say, unless none can."""
    every, usable = [], []
    for block in blocks:
        profile = block.profile()
        ends = (
            profile.dates[profile.last]
            if block.end is None
            else np.full(len(block.names), block.end)
        )
        if block.trades is None:
            counts = profile.usable(block.per_year)
        else:
            days = (ends - profile.dates[profile.first]).astype(int)
            counts = (profile.peak > 0) & (days >= MIN_DAYS)
        every.append(ends[profile.count > 0])
        usable.append(ends[counts])
    ends = np.concatenate(usable) if any(map(len, usable)) else np.concatenate(every)
    latest: np.datetime64 = ends.max()
    return latest


def fill_flat_days(block: Block, run_end: np.datetime64) -> None:
    """From a list's first trade to its end, a trading day without a trade is flat."""
    if not len(block.dates):
        return
    profile = block.profile()
    lasts = block.dates[profile.last]
    ends = np.maximum(lasts, run_end if block.end is None else block.end)
    days = np.arange(block.dates[0], max(ends.max(), block.dates[-1]) + 1)
    if block.per_year == 252:
        days = days[weekdays(days) < 5]
    check_size(block.origin, len(days), len(block.names), int(profile.count.sum()))
    values = np.full((len(days), len(block.names)), np.nan, order="F")
    for column in np.flatnonzero(profile.count):
        traded = ~np.isnan(block.values[:, column])
        rows = np.searchsorted(days, block.dates[traded])
        values[rows[0] : np.searchsorted(days, ends[column], "right"), column] = 0
        values[rows, column] = block.values[traded, column]
    block.update(days, values)
