"""The validated data that every stage after reading works on."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Dates, Floats
from edgesieve.text import listing, number, percent

# A record is stale once it trails the latest by more than both of these; before that it is late.
LATE_PERIODS = 2
LATE_DAYS = 14


@dataclass(frozen=True)
class Finding:
    """Something about the data that the reader of a report should know."""

    kind: str
    message: str  # one sentence that makes sense on its own
    strategy: str | None = None


@dataclass(frozen=True)
class Source:
    """An input file, by its content."""

    path: str
    sha256: str


@dataclass(frozen=True)
class Basis:
    """What was judged: which part of the records, above what cash, and after what costs."""

    evidence: Literal["whole", "incubation", "mixed"] = "whole"  # mixed: only some have a start
    cash_rate: float | None = None  # annual; a series' mean over the evidence. None if not used
    cash_series: str | None = None
    benchmarks: tuple[str, ...] = ()
    less_cash: tuple[str, ...] = ()  # the benchmarks that hold interest, so that cash comes off
    cost_per_year: tuple[float, float] = (0.0, 0.0)  # the least and the most that a strategy bore
    cost_per_trade: tuple[float, float] = (0.0, 0.0)

    @property
    def ratio_name(self) -> str:
        return "information ratio" if self.benchmarks else "Sharpe"

    @property
    def a_ratio(self) -> str:
        return f"{'an' if self.benchmarks else 'a'} {self.ratio_name}"

    def in_words(self, unit: str) -> str:
        def charged(costs: tuple[float, float], each: str) -> list[str]:
            shown = (percent(cost, 2) if unit == "return" else number(cost) for cost in costs)
            return [f"{' to '.join(dict.fromkeys(shown))} a {each}"] if any(costs) else []

        part = {
            "whole": "whole records",
            "incubation": "incubation only",
            "mixed": "incubation where it has a start, else whole records",
        }[self.evidence]
        cash = "as P&L, which holds no interest" if unit == "pnl" else "with no cash rate taken off"
        if self.cash_rate and unit == "return":
            series = f" on average ({self.cash_series})" if self.cash_series else ""
            cash = f"above cash at {percent(self.cash_rate, 1)} a year{series}"
        beyond = f"beyond exposure to {listing(self.benchmarks, 6)}" if self.benchmarks else None
        costs = charged(self.cost_per_year, "year") + charged(self.cost_per_trade, "trade")
        after = f"after further costs of {listing(costs)}" if costs else "after recorded costs only"
        return f"Judged: {part}; {cash}; {beyond or 'against no benchmark'}; {after}."


@dataclass(frozen=True)
class Universe:
    """Every strategy's record on one calendar, in an order that no input order affects.

    `values` holds evidence only: decimal returns above the risk-free rate, or money P&L, net of
    costs, NaN where there is no observation and before a strategy's incubation start. What came
    before that start is in `backtest`. Both are periods x strategies, column-major.

    A benchmark is a column too, above cash, with a value in every period that has evidence. It is
    never cut by an incubation start, and may hold returns where the strategies hold money.

    `roster` has one row for each name, in the same order, with every column of
    `edgesieve.schemas.roster` whether or not the user gave a roster.
    """

    dates: Dates  # ascending, datetime64[D]
    names: tuple[str, ...]  # sorted
    values: Floats
    periods_per_year: int
    unit: Literal["return", "pnl"]
    roster: pl.DataFrame
    backtest: Floats | None = None
    findings: tuple[Finding, ...] = ()
    sources: tuple[Source, ...] = ()
    basis: Basis = Basis()
    cash: Floats | None = None  # what was taken off the strategies' returns in each period
    renamed: dict[str, str] = field(default_factory=dict, repr=False)  # to hide accounts; not kept

    def between(self, after: date | None, until: date) -> "Universe":
        """The periods later than `after`, up to and including `until`."""
        start = np.searchsorted(self.dates, np.datetime64(after), "right") if after else 0
        rows = slice(start, np.searchsorted(self.dates, np.datetime64(until), "right"))
        backtest = None if self.backtest is None else self.backtest[rows]
        cash = None if self.cash is None else self.cash[rows]
        return replace(
            self, dates=self.dates[rows], values=self.values[rows], backtest=backtest, cash=cash
        )


def is_stale(last: Dates, latest: np.datetime64, periods_per_year: int) -> Bools:
    """Which records stop well before `latest`, and not just a period or two."""
    allowed_days = max(LATE_DAYS, (LATE_PERIODS + 0.5) * 365.25 / periods_per_year)
    behind: Bools = (latest - last) / np.timedelta64(1, "D") > allowed_days
    return behind
