"""Where each strategy stands against the peak of its incubation record.

Falls are negative: a share of the peak for returns, or money for one unit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.stats.performance import drawdown

RECOVERED = 0.5  # of the level: a strategy that hit it is past it until it is back above this


@dataclass(frozen=True)
class Falls:
    """Rows are those of the records; -1 is before the first."""

    path: Floats  # strategies x periods: the fall from the peak so far

    @classmethod
    def of(cls, values: Floats, unit: str) -> "Falls":
        """From periods x strategies."""
        return cls(drawdown(values.T, compound=unit == "return"))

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
        back = _last(self.path > RECOVERED * levels[:, None])
        past = (self.path <= levels[:, None]) & self._after(back)
        return np.where(past.any(1), past.argmax(1), -1)

    def _after(self, rows: Ints) -> Bools:
        return np.arange(self.path.shape[1]) > rows[:, None]


def _last(marked: Bools) -> Ints:
    return np.where(marked.any(1), marked.shape[1] - 1 - marked[:, ::-1].argmax(1), -1)
