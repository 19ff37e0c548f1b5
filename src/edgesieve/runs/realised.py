"""How the portfolios of earlier runs did on the data that came after them."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from edgesieve.runs.advice import records
from edgesieve.runs.folder import Run
from edgesieve.runs.since import Z_80, result
from edgesieve.universe import Universe

MIN_PERIODS_FOR_SHARPE = 6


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


def realised_performance(
    run: Run, universe: Universe, judged: Universe, until: date
) -> RealisedPerformance | None:
    """None if the run made no forecast, or nothing has happened since.

    The gain is of the records as held, and the Sharpe ratio, like the forecast, of `judged`.
    """
    summary, later = run.summary, judged.between(run.as_of, until)
    mix, forecast = summary.mix, summary.forecast
    expected, low, high, naive = forecast.sharpe, forecast.low, forecast.high, forecast.naive_sharpe
    if expected is None or low is None or high is None or naive is None:
        return None
    if summary.unit != universe.unit or not len(later.dates):
        return None
    values = records(later, [row.strategy for row in mix])
    missing, flat = np.isnan(values).all(0), np.isnan(values).all(1)
    values = np.nan_to_num(values[~flat])
    shares, volatility = np.array([(row.mix, row.volatility or 0.0) for row in mix]).T
    if universe.unit == "pnl":
        shares = np.divide(shares, volatility, out=0 * shares, where=volatility > 0)
    held = result(run, universe, until)
    unsized = held.notional or (universe.unit == "pnl" and not run.holdings)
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
        gain=None if unsized else held.gain,
        forecast=expected,
        naive=naive,
        sharpe=sharpe,
        low=expected - math.hypot(expected - low, luck),
        high=expected + math.hypot(high - expected, luck),
        missing=int(missing.sum()),
    )
