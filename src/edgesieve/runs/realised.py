"""How the portfolios of earlier runs did on the data that came after them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.runs.folder import Run
from edgesieve.schemas.manifest import Holding
from edgesieve.stats.performance import drawdown, equity_curve
from edgesieve.universe import Universe

MIN_PERIODS_FOR_SHARPE = 6
Z_80 = 1.2816  # half the width of a normal 80% interval, in deviations
YEAR = timedelta(days=365.25)


@dataclass(frozen=True)
class RealisedPerformance:
    """A past mix, held unchanged from its date to the end of the data."""

    run: str
    as_of: date
    verdict: str
    deployed: float
    periods: int
    gain: float | None  # as it was weighted: a share of capital, or money if it was sized
    forecast: float
    naive: float
    sharpe: float | None
    low: float  # to `high`: where 80% of outcomes over so short a time should fall
    high: float
    missing: int  # holdings without any later data, which count as flat

    @property
    def against_forecast(self) -> Literal["too early", "below", "within", "above"]:
        if self.sharpe is None:
            return "too early"
        if self.sharpe < self.low:
            return "below"
        return "above" if self.sharpe > self.high else "within"


@dataclass(frozen=True)
class Breach:
    """A holding that fell further than its forecast allowed. Falls are negative."""

    strategy: str
    since: date
    fall: float  # a share, or money for one unit
    limit: float


def realised_performance(run: Run, universe: Universe, until: date) -> RealisedPerformance | None:
    """None if the run made no forecast, or nothing has happened since."""
    summary, later = run.summary, universe.between(run.as_of, until)
    mix, forecast = summary.mix, summary.forecast
    expected, low, high, naive = forecast.sharpe, forecast.low, forecast.high, forecast.naive_sharpe
    if expected is None or low is None or high is None or naive is None:
        return None
    if summary.unit != universe.unit or not len(later.dates):
        return None
    values = _columns(later, [row.strategy for row in mix])
    missing, flat = np.isnan(values).all(0), np.isnan(values).all(1)
    values = np.nan_to_num(values[~flat])
    shares, weights, units, volatility = np.array(
        [(row.mix, row.weight, row.units or 0.0, row.volatility or 0.0) for row in mix]
    ).T
    gain = None
    if universe.unit == "pnl":
        shares = np.divide(shares, volatility, out=0 * shares, where=volatility > 0)
        gain = float((values @ units).sum()) if units.any() else None
    elif len(values):
        gain = float(equity_curve(values @ weights)[-1] - 1)
    series, sharpe = values @ shares, None
    if len(series) >= MIN_PERIODS_FOR_SHARPE and series.std() > 0:
        sharpe = float(series.mean() / series.std(ddof=1) * math.sqrt(universe.periods_per_year))
    luck = Z_80 * math.sqrt(universe.periods_per_year / max(len(series), 1))
    return RealisedPerformance(
        run=run.id,
        as_of=run.as_of,
        verdict=summary.verdict,
        deployed=summary.deployed,
        periods=len(series),
        gain=gain,
        forecast=expected,
        naive=naive,
        sharpe=sharpe,
        low=expected - math.hypot(expected - low, luck),
        high=expected + math.hypot(high - expected, luck),
        missing=int(missing.sum()),
    )


def breaches(past: Sequence[Run], universe: Universe, until: date) -> list[Breach]:
    """Among the holdings of the last of these runs, which are in order of their dates.

    A forecast covers a year. So each holding answers to the oldest forecast of the past year
    since which it has been held without a break, and a newer, gloomier one does not excuse it.
    """
    found = []
    for name in _held(past[-1]) if past else ():
        anchor = past[-1]
        for run in reversed(past[:-1]):
            if name not in _held(run) or until - run.as_of > YEAR:
                break
            anchor = run
        limit, later = _held(anchor)[name].bad_drawdown, universe.between(anchor.as_of, until)
        if limit is None or anchor.summary.unit != universe.unit or not len(later.dates):
            continue
        compound, stretch = universe.unit == "return", max(1, (until - anchor.as_of) / YEAR) ** 0.5
        limit = (1 + limit) ** stretch - 1 if compound else limit * stretch
        fall = float(drawdown(_columns(later, [name])[:, 0], compound=compound).min())
        if fall < limit:
            found.append(Breach(name, anchor.as_of, fall, limit))
    return sorted(found, key=lambda breach: breach.limit / breach.fall)


def _held(run: Run) -> dict[str, Holding]:
    return {row.strategy: row for row in run.holdings}


def _columns(universe: Universe, names: Sequence[str]) -> Floats:
    """All NaN for a strategy that is gone."""
    values = np.full((len(universe.dates), len(names)), np.nan)
    for column, name in enumerate(names):
        if name in universe.names:
            values[:, column] = universe.values[:, universe.names.index(name)]
    return values
