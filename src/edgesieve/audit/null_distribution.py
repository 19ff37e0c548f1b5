"""What luck alone would show: the best strategy's Sharpe ratio, and the PBO."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.audit.noise_pbo import pbo_band
from edgesieve.errors import InputError
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.stats.order_statistics import best_quantile, best_tail
from edgesieve.stats.parallel import Panel
from edgesieve.text import count, number, percent

CURVE_POINTS = 80


@dataclass(frozen=True)
class Best:
    """The strongest record, among the best ones of as many trials without skill."""

    strategy: str
    sharpe: float
    observations: int
    trials: int  # effective
    probability: float  # that luck's best is at least as high
    low: float  # low to high holds luck's best in 90% of searches
    median: float
    high: float
    curve_sharpe: Floats
    curve_density: Floats

    @property
    def in_words(self) -> str:
        often = percent(self.probability, int(self.probability < 0.1))
        often = "under 0.1%" if self.probability < 0.001 else often
        return (
            f"For its length, the record that luck explains least is {self.strategy}, at "
            f"{number(self.sharpe)}. The best of {count(self.trials, 'independent trial')} "
            "without skill typically shows "
            f"{number(self.median)}, and matches it in {often} of searches."
        )


def place_best(scored: ScoredUniverse, table: pl.DataFrame, trials: float) -> Best:
    """Records differ in length, so the strongest has the highest t-ratio. Luck's distribution is
    stretched by as much as the guards widen that record's error."""
    estimates = scored.estimates
    stretches = estimates.widening
    place = int((estimates.sharpe / stretches * np.sqrt(estimates.observations)).round(9).argmax())
    periods, row = int(estimates.observations[place]), table.filter(place=place).row(0, named=True)
    scale = stretches[place] * np.sqrt(scored.periods_per_year)
    shares = np.array([0.0005, 0.05, 0.5, 0.95, 0.998])
    first, low, median, high, last = (best_quantile(shares, trials, periods) * scale).tolist()
    grid = np.linspace(first, last, CURVE_POINTS)
    return Best(
        strategy=row["strategy"],
        sharpe=row["sharpe"],
        observations=periods,
        trials=round(trials),
        probability=float(best_tail(row["sharpe"] / scale, trials, periods)),
        low=low,
        median=median,
        high=high,
        curve_sharpe=grid,
        curve_density=-np.gradient(best_tail(grid / scale, trials, periods), grid),
    )


@dataclass(frozen=True)
class NoisePbo:
    """Each band holds 90% of the simulations without skill."""

    pbo: float
    low: float  # of the best of all the trials, kept for this very record
    high: float
    unfiltered: tuple[float, float] | None  # had the others been dropped for another reason

    @property
    def in_words(self) -> str:
        band, lowest = f"{percent(self.low)} to {percent(self.high)}", self.low
        if self.unfiltered:
            lowest = min(lowest, self.unfiltered[0])
            band += (
                " if they were kept for this record, and "
                f"{' to '.join(map(percent, self.unfiltered))} if for an earlier one"
            )
        reading = "better than" if self.pbo < lowest else "no better than"
        return (
            f"Strategies without skill show a PBO of {band}, so {percent(self.pbo)} is {reading} "
            "luck's ranking."
        )


def noise_pbo(
    panel: Panel, pbo: float | None, trials: int, blocks: int, seed: int
) -> NoisePbo | None:
    if pbo is None:
        return None
    try:
        bands = [
            pbo_band(panel, tried, blocks, seed=seed)
            for tried in sorted({trials, panel.strategies}, reverse=True)
        ]
    except InputError:  # the records are too short for the calendar that they share
        return None
    unfiltered = (bands[1].low, bands[1].high) if bands[1:] else None
    return NoisePbo(pbo, bands[0].low, bands[0].high, unfiltered)
