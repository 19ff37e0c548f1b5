"""The drawdown at which to cut a strategy, and how often a healthy one would hit it.

A drawdown is Page's CUSUM statistic, so the mean time to reach a depth is that test's average run
length. A level comes from the strategy's own record up to its latest peak, backtest included, so
the fall that it judges cannot move it. `docs/monitor.md` has the method and its calibration.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.arrays import Floats, Ints
from edgesieve.portfolio.falls import Falls
from edgesieve.scoring.hidden_risk import unseen_variance
from edgesieve.stats.describe import moments
from edgesieve.stats.parallel import Panel
from edgesieve.stats.performance import drawdown
from edgesieve.universe import Universe

USUAL_YEARS, FEWEST_YEARS, MOST_YEARS = 20.0, 5.0, 100.0  # between a healthy strategy's hits
HEALTHY_SHARE, HEALTHY_RANGE = 0.5, (0.25, 1.5)  # of its record's annual Sharpe ratio
BACKTEST_MULTIPLE = 1.5  # of the worst fall before the peak, given a backtest of `LONG_YEARS`
LONG_YEARS = 3  # also the latest stretch whose volatility counts, if it is the higher
FEWEST_MOVES, FEWEST_MONTHS = 12, 6  # a level rests on at least this much of the record
DOUBT = 1.0  # standard errors added to the volatility
TOTAL_LOSS = -1 + 1e-9


@dataclass(frozen=True)
class RunLength:
    """The mean time until a random walk with a drift first falls a given depth below its peak.

    Siegmund (1985, Sequential Analysis) has (exp(x) - 1 - x) / (theta * drift) periods, with
    x = theta * (depth + overshoot). For normal steps theta is 2 * drift / variance and the
    overshoot 1.166 deviations. Here both also allow for skew and for fat tails.
    """

    theta: Floats
    overshoot: Floats
    yearly_drift: Floats

    @classmethod
    def of(
        cls, sharpe: Floats, deviation: Floats, skew: Floats, kurtosis: Floats, per_year: int
    ) -> "RunLength":
        """`sharpe` is annual, `deviation` per period and `kurtosis` raw."""
        drift, skew = sharpe / np.sqrt(per_year), np.minimum(skew, 0.0)
        kurtosis, theta = np.maximum(kurtosis, 3.0), 2 * drift
        for _ in range(8):  # the root of the cumulant generating function, to its fourth term
            bend = 1 - theta * skew / 3 + theta**2 * (kurtosis - 3) / 12
            theta = np.sqrt(theta * 2 * drift / bend)
        overshoot = (
            1.166 * np.sqrt(kurtosis / 3) * deviation
        )  # exact for normal trades, flat between
        return cls(theta / deviation, overshoot, drift * deviation * per_year)

    def years(self, depth: Floats) -> Floats:
        x = np.minimum(self.theta * (depth + self.overshoot), 50.0)
        return np.asarray((np.expm1(x) - x) / (self.theta * self.yearly_drift))

    def depth(self, years: float) -> Floats:
        target = years * self.theta * self.yearly_drift
        x = np.log1p(target + np.sqrt(2 * target))
        for _ in range(4):  # Newton's method
            x -= (np.expm1(x) - x - target) / np.expm1(x)
        return np.asarray(np.maximum(x / self.theta - self.overshoot, self.overshoot / 2))


def cut_levels(universe: Universe, places: Ints, quit_drawdown: float | None) -> pl.DataFrame:
    """A row for each of these strategies, which no other strategy's record affects.

    `drawdown`, `backtest_drawdown` and `cut_level` are negative: shares, or money for one unit.
    A strategy with the annual `healthy_sharpe` hits the level once in `cut_years`. `past_cut` is
    whether this one is past it. What its record is too short to give is null.
    """
    chunks = [places[chunk] for chunk in Panel(universe.values, places).chunks] or [places]
    return pl.concat(_levels(universe, some, quit_drawdown) for some in chunks)


@np.errstate(invalid="ignore", divide="ignore")
def _levels(universe: Universe, places: Ints, quit_drawdown: float | None) -> pl.DataFrame:
    compound, per_year = universe.unit == "return", universe.periods_per_year
    record = universe.values[:, places]
    live = ~np.isnan(record)
    start = live.any(1).argmax()  # backtests can be many times as long as what follows
    falls = Falls.of(record[start:], universe.unit)
    worst, backtest_years = np.full((2, len(places)), np.nan)
    if universe.backtest is not None:
        backtest = universe.backtest[:, places]
        worst = drawdown(backtest.T, compound=compound).min(1)
        worst[worst == 0] = np.nan
        backtest_years = (~np.isnan(backtest)).sum(0) / per_year
        record = np.where(live, record, backtest)

    def as_depth(fall: Floats) -> Floats:
        """Returns add up as logarithms."""
        return -np.log1p(np.maximum(fall, TOTAL_LOSS)) if compound else -fall

    reference = _reference(-as_depth(record) if compound else record, start + falls.peak, per_year)
    healthy, deviation, run = _healthy(reference, per_year)
    depth = run.depth(USUAL_YEARS)
    customary = as_depth(BACKTEST_MULTIPLE * np.minimum(worst, falls.recovered))
    customary[~(backtest_years >= LONG_YEARS)] = np.inf
    depth = np.fmin(depth, np.maximum(customary, run.depth(FEWEST_YEARS)))
    depth = np.maximum(depth, np.nan_to_num(as_depth(worst)))
    level = np.expm1(-depth) if compound else -depth
    in_force = falls.restarted(level, per_year)
    if quit_drawdown:  # the user's own level, whose breach never lapses
        own = np.maximum(quit_drawdown * worst, -1.0 if compound else -np.inf)
        level, in_force = (np.where(np.isnan(worst), usual, own) for usual in (level, in_force))
    # However rare the model thinks it, a fall that the backtest had is as common as it was there.
    rarest = np.where(as_depth(level) < 1.001 * as_depth(worst), backtest_years, MOST_YEARS)
    columns = {
        "drawdown": np.where(live.any(0), falls.current, np.nan),
        "backtest_drawdown": worst,
        "cut_level": in_force,
        "cut_years": np.minimum(run.years(as_depth(level)), rarest.clip(USUAL_YEARS, MOST_YEARS)),
        "healthy_sharpe": healthy + compound * deviation * np.sqrt(per_year) / 2,
        "past_cut": falls.crossed(in_force) >= 0,
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _reference(record: Floats, peak: Ints, per_year: int) -> Floats:
    """The record up to its peak, or its start if that is too little; all NaN until it has one."""
    observed = ~np.isnan(record)
    moves = np.cumsum(observed & (record != 0), 0, dtype=np.int32)
    fewest = observed.argmax(0) + np.ceil(FEWEST_MONTHS * per_year / 12) - 1
    end = np.maximum(peak, np.maximum((moves < FEWEST_MOVES).sum(0), fewest))
    rows = np.arange(len(record))
    return np.where((rows <= np.where(end < len(record), end, -1)[:, None]).T, record, np.nan)


def _healthy(reference: Floats, per_year: int) -> tuple[Floats, Floats, RunLength]:
    """Its annual Sharpe ratio, its deviation per period and its falls, were it healthy."""
    sample = moments(reference)
    count = sample.observations
    rows = sample.last[:, None] - np.arange(min(LONG_YEARS * per_year, len(reference)))
    latest = np.where(rows >= 0, np.take_along_axis(reference.T, rows, 1), np.nan)
    deviation = np.fmax(sample.deviation, moments(latest.T).deviation)
    # Smoothed returns fall further than their deviation suggests. Chance is taken off first.
    lagged = np.clip(sample.autocorrelation - 0.5 / np.sqrt(count), 0.0, 0.8)
    smoothing = np.sqrt((1 + lagged) / (1 - lagged))
    wins, losses = (side.sum(0, dtype=np.int32) * 1.0 for side in (reference > 0, reference < 0))
    unseen = np.sqrt(1 + unseen_variance(wins, losses, sample.sharpe))
    error = np.sqrt((np.maximum(sample.kurtosis, 3 * count / (wins + losses)) - 1) / (4 * count))
    deviation = deviation * smoothing * unseen
    healthy = np.clip(HEALTHY_SHARE * sample.mean / deviation * np.sqrt(per_year), *HEALTHY_RANGE)
    deviation = deviation * (1 + DOUBT * error)
    run = RunLength.of(healthy, deviation, sample.skew, sample.kurtosis, per_year)
    return np.where(np.isnan(deviation), np.nan, healthy), deviation, run
