"""Each strategy's own record, ready to draw.

Results and falls are shares for returns, and money for one unit for P&L. Falls are negative.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri

from edgesieve.arrays import Bools, Dates, Floats, Ints, spans
from edgesieve.portfolio.cut_levels import TOTAL_LOSS, cut_levels
from edgesieve.stats.describe import moments
from edgesieve.stats.parallel import CHUNK
from edgesieve.universe import Universe

TRAILING_MONTHS = (1, 3, 6, 12)
BAND_STEPS = np.linspace(0, 1, 7) ** 2  # closer together where the band bends
BAND_REACH = ndtri([0.1, 0.5, 0.9])
DAYS_A_YEAR = 365.25
HOLIDAYS = 6  # days that a record may lack at the edge of a month or a year, and still fill it


class Band(NamedTuple):
    """Where 80% of paths should be, in the terms of the sheet's `equity`."""

    dates: Dates
    low: Floats
    median: Floats
    high: Floats


class Year(NamedTuple):
    year: int
    result: float
    backtest: bool
    partial: bool


@dataclass(frozen=True)
class Sheet:
    """`equity` is the growth of 1, or summed money, from the start of incubation."""

    strategy: str
    dates: Dates
    equity: Floats
    drawdown: Floats  # the backtest and the incubation each from their own peak
    live_from: int  # the point at which incubation starts
    expected: Band | None  # the coming year, by the forecast
    promised: Band | None  # the incubation, had the backtest held
    cut_equity: float | None  # the height of `equity` at the cut level
    trailing: dict[int, float | None]  # by months; None unless the incubation covers them
    years: tuple[Year, ...]
    volatility: float | None
    current_drawdown: float | None
    worst_drawdown: float | None  # in incubation
    backtest_drawdown: float | None
    cut_level: float | None
    cut_years: float | None
    healthy_sharpe: float | None
    past_cut: bool


class _Part:
    """The backtests, or the incubations, of some strategies. Returns are summed as logarithms.

    `curve` and `fall` are strategies x points; point 0 is before the first period.
    """

    def __init__(self, values: Floats, compound: bool) -> None:
        observed = ~np.isnan(values)
        self.gained: Any = np.expm1 if compound else np.positive
        self.steps = np.log1p(np.maximum(values, TOTAL_LOSS)) if compound else values
        self.exists: Bools = np.asarray(observed.any(0))
        self.first, last = spans(observed)
        self.last = last + 1
        self.curve = np.zeros((values.shape[1], len(values) + 1))
        np.cumsum(np.where(observed, self.steps, 0.0).T, 1, out=self.curve[:, 1:])
        self.fall = self.curve - np.maximum.accumulate(self.curve, 1)

    def thinned(self, column: int, points: int) -> Ints:
        """Evenly spaced points, with the peak and the trough of the worst and the present fall."""
        first, last = self.first[column], self.last[column]
        curve, trough = self.curve[column, first : last + 1], self.fall[column].argmin() - first
        trough, peak = max(trough, 0), curve.argmax()
        extremes = [trough, curve[: trough + 1].argmax(), peak, peak + curve[peak:].argmin()]
        even = np.arange(points) * (last - first) // (points - 1)
        return np.asarray(first + np.array(sorted({*even.tolist(), *extremes})))

    def years(self, calendar: Dates, backtest: bool) -> Iterator[list[Year]]:
        """For each strategy. `calendar` has a date for each point."""
        labels, starts = np.unique(calendar[1:].astype("datetime64[Y]"), return_index=True)
        edges = np.append(starts, len(calendar) - 1)
        opens, closes = labels.astype("datetime64[D]"), (labels + 1).astype("datetime64[D]")
        late = calendar[self.first, None] > opens + HOLIDAYS
        early = calendar[self.last, None] < closes - 1 - HOLIDAYS
        within = (edges[1:] > self.first[:, None]) & (edges[:-1] < self.last[:, None])
        within &= self.exists[:, None]
        results = self.gained(np.diff(self.curve[:, edges]))
        numbers = (labels.astype(int) + 1970).tolist()
        for row in zip(results.tolist(), (late | early).tolist(), within.tolist(), strict=True):
            yield [
                Year(number, result, backtest, partial)
                for number, result, partial, counts in zip(numbers, *row, strict=True)
                if counts
            ]

    def trailing(self, calendar: Dates) -> Floats:
        """Strategies x `TRAILING_MONTHS`. At a month's end they are calendar months."""
        day, month = calendar[-1], calendar[-1].astype("datetime64[M]")
        earlier = month - np.array(TRAILING_MONTHS)
        since = (earlier + 1).astype("datetime64[D]") - 1
        if (day + 4).astype("datetime64[M]") == month:
            since = np.minimum(since, earlier + (day - month))
        start = np.maximum(np.searchsorted(calendar, since, "right") - 1, 0)
        covered = (calendar[self.first, None] <= since + HOLIDAYS) & (self.last[:, None] > start)
        covered &= self.exists[:, None] & (calendar[start] > since - 32)
        return np.where(covered, self.curve[:, -1:] - self.curve[:, start], np.nan)


def sheets(
    universe: Universe, table: pl.DataFrame, quit_drawdown: float | None, points: int
) -> dict[str, Sheet]:
    """For these rows of a selection's strategies, without those that have no record at all."""
    place = {name: index for index, name in enumerate(universe.names)}
    found: dict[str, Sheet] = {}
    # With a benchmark, the ratios are of the risk that is not the benchmark's.
    own_risk = (pl.col("tracking_error") / pl.col("volatility")).fill_null(1.0)
    ratios = (pl.col(name) * own_risk for name in ("expected_sharpe", "sharpe_error"))
    for rows in table.select("strategy", "volatility", *ratios).iter_slices(CHUNK):
        places = np.array([place[name] for name in rows["strategy"]])
        rows = rows.hstack(cut_levels(universe, places, quit_drawdown))
        found |= {sheet.strategy: sheet for sheet in _sheets(universe, places, rows, points)}
    return found


def _sheets(universe: Universe, places: Ints, rows: pl.DataFrame, points: int) -> Iterator[Sheet]:
    compound, per_year = universe.unit == "return", universe.periods_per_year
    calendar = np.append(universe.dates[0] - round(DAYS_A_YEAR / per_year), universe.dates)
    ends = calendar
    if per_year == 12:  # a month may be dated by any of its days
        months = universe.dates.astype("datetime64[M]")
        ends = np.append(months[0], months + 1).astype("datetime64[D]") - 1
    live = _Part(universe.values[:, places], compound)
    back = None if universe.backtest is None else _Part(universe.backtest[:, places], compound)
    grown: Any = np.exp if compound else np.positive
    gained = live.gained

    end = live.curve[:, -1]
    volatility, sharpe, error = rows["volatility", "expected_sharpe", "sharpe_error"].to_numpy().T
    drift = sharpe * volatility - compound * volatility**2 / 2
    ahead = np.full(len(places), 1.0)
    expected = _bands(calendar[live.last], ahead, end, drift, volatility, error, grown)
    promised: list[Band | None] = [None] * len(places)
    years = list(live.years(ends, False))
    if back:
        sample, lived = moments(back.steps), (live.last - live.first) / per_year
        drift, volatility = sample.mean * per_year, sample.deviation * np.sqrt(per_year)
        error = np.sqrt(per_year / np.maximum(sample.observations, 1))
        start = np.where(live.exists, 0.0, np.nan)
        promised = _bands(calendar[live.first], lived, start, drift, volatility, error, grown)
        years = [old + new for old, new in zip(back.years(ends, True), years, strict=True)]
    trailing = gained(live.trailing(ends))
    peak, worst = grown(live.curve.max(1)).tolist(), gained(live.fall.min(1)).tolist()

    for column, row in enumerate(rows.iter_rows(named=True)):
        parts = [part for part in (back, live) if part and part.exists[column]]
        if not parts:
            continue
        kept = [part.thinned(column, max(points // len(parts) - 4, 2)) for part in parts]
        curves = [part.curve[column, some] for part, some in zip(parts, kept, strict=True)]
        falls = [part.fall[column, some] for part, some in zip(parts, kept, strict=True)]
        live_from, level = 0, row["cut_level"] if live.exists[column] else None
        if parts[0] is back:
            curves[0], live_from = curves[0] - curves[0][-1], len(kept[0]) - 1
            if len(parts) > 1:  # the backtest's last point is the incubation's first
                kept[0], curves[0], falls[0] = kept[0][:-1], curves[0][:-1], falls[0][:-1]
        yield Sheet(
            strategy=row["strategy"],
            dates=calendar[np.concatenate(kept)],
            equity=grown(np.concatenate(curves)),
            drawdown=gained(np.concatenate(falls)),
            live_from=live_from,
            expected=expected[column],
            promised=promised[column],
            cut_equity=level and (peak[column] * (1 + level) if compound else peak[column] + level),
            trailing={
                months: None if np.isnan(result) else result
                for months, result in zip(TRAILING_MONTHS, trailing[column].tolist(), strict=True)
            },
            years=tuple(years[column]),
            volatility=row["volatility"],
            current_drawdown=row["drawdown"],
            worst_drawdown=worst[column] if live.exists[column] else None,
            backtest_drawdown=row["backtest_drawdown"],
            cut_level=row["cut_level"],
            cut_years=row["cut_years"],
            healthy_sharpe=row["healthy_sharpe"],
            past_cut=row["past_cut"],
        )


def _bands(
    since: Dates,
    years: Floats,
    start: Floats,
    drift: Floats,
    volatility: Floats,
    sharpe_error: Floats,
    grown: Any,
) -> list[Band | None]:
    """For each strategy: a random walk whose annual drift is known only to within that error."""
    time = years[:, None] * BAND_STEPS
    spread = volatility[:, None] * np.sqrt(time + (sharpe_error[:, None] * time) ** 2)
    middle = start[:, None] + drift[:, None] * time
    lines = grown(middle[:, None] + BAND_REACH[:, None] * spread[:, None])
    dates = since[:, None] + (time * DAYS_A_YEAR).round().astype(int)
    known = ~np.isnan(lines).any((1, 2))
    return [Band(dates[i], *lines[i]) if known[i] else None for i in range(len(dates))]
