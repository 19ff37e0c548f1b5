"""The records of one file, as a matrix."""

from dataclasses import dataclass, field, replace

import numpy as np

from edgesieve.arrays import Bools, Dates, Floats, Ints
from edgesieve.ingest.normalise.profile import Profile
from edgesieve.settings.reading import Reading, Unit
from edgesieve.universe import Finding


@dataclass
class Block:
    """The later steps of reading change a block in place, so that a large one is never copied."""

    origin: str
    format: str
    settings: Reading  # those for this file
    dates: Dates  # ascending; each once, but for intraday bars until their unit is settled
    names: list[str]  # sorted
    values: Floats  # dates x names, column-major; NaN where there is no observation
    unit: Unit | None = None  # as the file or the settings state it
    says: str = ""  # the kind of figure that the headers call the values
    says_percent: bool = False  # a header does, which the values must bear out
    signed: Bools | None = None  # the columns that were written with a % sign
    logs: Bools | None = None  # the columns that are headed as log returns
    currencies: frozenset[str] = frozenset()
    trades: Floats | None = None  # how many closed on each date; None but for a trade list
    end: np.datetime64 | None = None  # of a trade list, where the export states it
    is_export: bool = False  # a platform's, or otherwise apt to hold the backtest
    symbol: str | None = None
    per_year: int = 0  # periods; 0 until known, and for records too short to tell
    findings: list[Finding] = field(default_factory=list)
    _profile: Profile | None = field(default=None, init=False)

    def profile(self) -> Profile:
        self._profile = self._profile or Profile(self.dates, self.values)
        return self._profile

    def update(self, dates: Dates, values: Floats) -> None:
        """Follows every change to the values, in place or not."""
        self.dates, self.values, self._profile = dates, values, None

    @property
    def compounds(self) -> bool:
        return self.unit not in ("pnl", "cumulative_pnl")

    def take(self, columns: Ints) -> "Block":
        """These strategies, on the dates that they have. The findings stay behind."""
        values = self.values[:, columns]
        rows = ~np.isnan(values).all(1)
        return replace(
            self,
            dates=self.dates[rows],
            names=[self.names[column] for column in columns],
            values=np.asfortranarray(values[rows]),
            signed=None if self.signed is None else self.signed[columns],
            logs=None if self.logs is None else self.logs[columns],
            trades=None if self.trades is None else self.trades[:, columns][rows],
            findings=[],
        )
