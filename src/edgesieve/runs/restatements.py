"""Whether the past is still what an earlier run read."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.runs import snapshot
from edgesieve.runs.folder import Run
from edgesieve.universe import Universe

# Smaller differences, as a share of the strategy's typical value, are rounding in the export.
ROUNDING = 1e-4
COLUMNS_AT_ONCE = 4096


@dataclass(frozen=True)
class Restatement:
    """How one strategy's past differs, in periods."""

    strategy: str
    changed: int
    removed: int
    inserted: int  # before the end of the record as it then was
    first: date
    net: float  # the sum of all the differences: positive if the past now looks better

    @property
    def periods(self) -> int:
        return self.changed + self.removed + self.inserted


def restatements(old: Run, new: Universe, until: date | None = None) -> list[Restatement]:
    """The most affected first. Backtests count too, so moving an incubation start restates nothing.

    `until` leaves out the later periods, which a run with `as_of` did not look at.
    """
    places = {name: place for place, name in enumerate(new.names)}
    names = snapshot.roster(old).select("strategy").collect()["strategy"].to_list()
    ends = dict(old.scores().select("strategy", "last_date").collect().iter_rows())
    shared = [(place, places[name]) for place, name in enumerate(names) if name in places]
    if not shared:
        return []
    then, now = np.array(shared).T
    last = np.array([ends[names[place]] for place in then], "datetime64[D]")
    counts, net = np.zeros((3, len(then)), int), np.zeros(len(then))
    first = np.full(len(then), np.datetime64(date.max))
    after = None
    for dates, stored in snapshot.blocks(old):
        end = dates[-1].item()
        part, after = new.between(after, end), end
        calendar = np.union1d(dates, part.dates)
        seen = (calendar <= np.datetime64(until or date.max))[:, None]
        for start in range(0, len(then), COLUMNS_AT_ONCE):
            some = slice(start, start + COLUMNS_AT_ONCE)
            before, later = np.full((2, len(calendar), len(then[some])), np.nan)
            before[calendar.searchsorted(dates)] = _whole(then[some], **stored)
            later[calendar.searchsorted(part.dates)] = _whole(now[some], part.values, part.backtest)
            kinds = _differences(before, later) & seen
            kinds[2] &= calendar[:, None] <= last[some]
            differs = kinds.any(0)
            counts[:, some] += kinds.sum(1)
            net[some] += (np.nan_to_num(later) - np.nan_to_num(before)).sum(0, where=differs)
            found = np.where(differs.any(0), calendar[differs.argmax(0)], first[some])
            first[some] = np.minimum(first[some], found)
    found_in = np.flatnonzero(counts.any(0))
    changed, removed, inserted = counts.tolist()
    return [
        Restatement(
            names[then[i]], changed[i], removed[i], inserted[i], first[i].item(), float(net[i])
        )
        for i in found_in[np.argsort(-counts.sum(0)[found_in], kind="stable")]
    ]


def _whole(columns: Ints, value: Floats, backtest: Floats | None = None) -> Floats:
    record = value[:, columns]
    return record if backtest is None else np.where(np.isnan(record), backtest[:, columns], record)


def _differences(before: Floats, later: Floats) -> Bools:
    """Changed, removed and inserted cells. A flat period and a missing one are the same here."""
    had, has = ~np.isnan(before), ~np.isnan(later)
    before, later = np.nan_to_num(before), np.nan_to_num(later)
    typical = np.abs(before).sum(0) / np.maximum(had.sum(0), 1)
    differs = np.abs(later - before) > ROUNDING * typical
    return np.array([differs & had & has, differs & ~has, differs & ~had])
