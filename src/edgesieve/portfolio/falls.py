"""Where each strategy stands against the peak of its incubation record.

Falls are negative: a share of the peak for returns, or money for one unit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.stats.performance import drawdown

# Shares of the level. A strategy that hit it is past it until it is back above the first. Until it
# is back above the second, going past it again is the same breach.
CLEAR, RECOVERED = 0.9, 0.5


@dataclass(frozen=True)
class Falls:
    """Rows are those of the records; -1 is before the first."""

    path: Floats  # strategies x periods: the fall from the peak so far
    compound: bool

    @classmethod
    def of(cls, values: Floats, unit: str) -> "Falls":
        """From periods x strategies."""
        return cls(drawdown(values.T, compound=unit == "return"), unit == "return")

    @property
    def current(self) -> Floats:
        return self.path[:, -1]

    @cached_property
    def peak(self) -> Ints:
        return _last(self.path == 0)

    @cached_property
    def trough(self) -> Floats:
        """The lowest point since the peak."""
        return np.asarray(self.path.min(1, initial=0.0, where=self._after(self.peak)))

    @property
    def recovered(self) -> Floats:
        """The worst fall before the peak."""
        return np.asarray(self.path.min(1, initial=0.0, where=~self._after(self.peak)))

    def crossed(self, levels: Floats) -> Ints:
        """The row in which each went past its level; -1 if it is not past it now, or has none.

        A strategy that hovers around its level has gone past it once, not every other day.
        """
        return np.where(self._hit(levels, CLEAR) >= 0, self._hit(levels, RECOVERED), -1)

    def _hit(self, levels: Floats, share: float) -> Ints:
        """The first row at the level since each was last above this share of it."""
        back = _last(self.path > share * levels[:, None])
        past = (self.path <= levels[:, None]) & self._after(back)
        return np.where(past.any(1), past.argmax(1), -1)

    @np.errstate(invalid="ignore", divide="ignore")
    def restarted(self, levels: Floats, per_year: int) -> Floats:
        """The levels in force. A breach lapses after a year, as a CUSUM restarts after an alarm.

        The level is then the next multiple of its depth that had not been reached a year ago.
        """
        crossed, year_ago = self._hit(levels, RECOVERED), self.path.shape[1] - 1 - per_year
        lapsed = np.flatnonzero((crossed >= 0) & (crossed <= year_ago))
        since = self._after(crossed[lapsed] - 1)[:, : year_ago + 1]
        reached = self.path[lapsed, : year_ago + 1].min(1, initial=0.0, where=since)
        level, moved = levels[lapsed], levels.copy()
        if self.compound:
            moved[lapsed] = (1 + level) ** (np.floor(np.log1p(reached) / np.log1p(level)) + 1) - 1
        else:
            moved[lapsed] = level * (np.floor(reached / level) + 1)
        return np.where(np.isnan(moved), levels, moved)  # after a total loss

    def _after(self, rows: Ints) -> Bools:
        return np.arange(self.path.shape[1]) > rows[:, None]


def _last(marked: Bools) -> Ints:
    return np.where(marked.any(1), marked.shape[1] - 1 - marked[:, ::-1].argmax(1), -1)
