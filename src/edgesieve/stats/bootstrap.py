"""The stationary bootstrap of dates (Politis and Romano 1994), shared by all strategies."""

import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.errors import InputError
from edgesieve.stats.parallel import Panel, as_panel

Real = TypeVar("Real", np.float32, np.float64)

MAX_CELLS = 300_000_000  # samples x periods
SAMPLES_AT_ONCE = 250  # in one matrix product
DRAWS_AT_ONCE = 30_000  # samples x periods, so that they stay in the cache
SERIES_FOR_BLOCK_LENGTH = 64


@dataclass(frozen=True)
class Resamples:
    """How often each period was drawn. Any sample's sums are then one matrix product."""

    counts: NDArray[np.uint8]  # samples x periods; the mean is 1, so 255 is out of reach
    block_length: float

    def batches(self, samples: int) -> list["Resamples"]:
        """The same samples, at most so many at a time."""
        starts = range(0, len(self.counts), samples)
        return [replace(self, counts=self.counts[start : start + samples]) for start in starts]

    def sums(self, values: NDArray[Real]) -> NDArray[Real]:
        """Samples x columns, from periods x columns without NaN, in their precision."""
        sums = np.empty((len(self.counts), values.shape[1]), values.dtype)
        for start in range(0, len(sums), SAMPLES_AT_ONCE):
            some = slice(start, start + SAMPLES_AT_ONCE)
            np.matmul(self.counts[some].astype(values.dtype), values, out=sums[some])
        return sums

    def observations(self, observed: Bools) -> Floats:
        """How many drawn periods each column has an observation in: samples x columns."""
        drawn = np.full((len(self.counts), observed.shape[1]), float(len(observed)))
        ragged = ~observed.all(0)
        if ragged.any():  # whole numbers this small are exact in single precision
            drawn[:, ragged] = self.sums(observed[:, ragged].astype(np.float32))
        return drawn


def resample(
    matrix: ArrayLike | Panel, samples: int = 1000, *, seed: int = 0, block: float | None = None
) -> Resamples:
    """Stationary bootstrap samples of the periods, the same for every strategy.

        each draw is the next period, or with probability 1 / block a random one; the end wraps

    Args:
        matrix: periods x strategies, of returns or P&L.
        samples: how many to draw, each as long as the matrix.
        seed: of the draws.
        block: the mean length of a block, in periods. By default the mean `block_length` of up to
            64 evenly spaced strategies, and at least 1.

    Returns:
        `counts`, samples x periods, of how often each period was drawn; and `block_length`.

    Source: Politis and Romano (1994).
    NaN: a period is drawn whether or not a strategy has an observation in it.
    """
    panel = as_panel(matrix)
    periods = panel.periods
    check_size(samples, periods)
    block = block or common_block_length(panel)
    rng = np.random.default_rng([seed, 1])
    counts = np.empty((samples, periods), dtype=np.uint8)
    at_once = math.ceil(DRAWS_AT_ONCE / periods)
    for start in range(0, samples, at_once):
        rows = counts[start : start + at_once]
        cells = stationary_indices(len(rows), periods, block, rng)
        cells += periods * np.arange(len(rows))[:, None]
        rows[:] = np.bincount(cells.ravel(), minlength=rows.size).reshape(rows.shape)
    return Resamples(counts, block)


def check_size(samples: int, periods: int) -> None:
    """Refuse at once what could not finish."""
    if not 0 < samples * periods <= MAX_CELLS:
        raise InputError(
            f"{samples:,} bootstrap samples of {periods:,} periods cannot be drawn: "
            f"set `samples` between 1 and {MAX_CELLS // periods:,}."
        )


def stationary_indices(samples: int, periods: int, block: float, rng: np.random.Generator) -> Ints:
    """Samples x periods. Each period starts a new block with probability 1 / `block`."""
    restarts = rng.random((samples, periods), np.float32) * block < 1
    restarts[:, 0] = True
    at = np.flatnonzero(restarts)
    # Blocks wrap, so a random shift along the circle is as good as a random start.
    shifts = rng.integers(periods, size=len(at))
    indices = shifts.repeat(np.diff(at, append=restarts.size)).reshape(restarts.shape)
    indices += np.arange(periods)
    indices -= periods * (indices >= periods)
    return indices


def common_block_length(panel: Panel) -> float:
    """The mean of the best lengths of up to 64 evenly spaced strategies."""
    step = math.ceil(panel.strategies / SERIES_FOR_BLOCK_LENGTH)
    lengths = panel.map(_block_lengths, np.arange(panel.strategies) % step == 0)
    return round(max(float(np.concatenate(lengths).mean()), 1.0), 6)


def _block_lengths(values: Floats, chosen: Bools) -> list[float]:
    return [block_length(series) for series in values[:, chosen].T]


def block_length(series: ArrayLike) -> float:
    """The best mean block length for a stationary bootstrap of a mean, in periods.

        (G^2 / g^2 * T)^(1/3),  G = sum of w(k/M) |k| R(k),  g = sum of w(k/M) R(k),  |k| <= M

    R is the autocovariance, and w(x) = min(1, 2 - 2|x|). M is twice the first lag that starts a run
    of K = max(5, log10 T) autocorrelations within 2 sqrt(log10(T) / T), and at most sqrt(T) + K.

    Args:
        series: T returns or P&L, in order of time.

    Source: Politis and White (2004), as corrected by Patton, Politis and White (2009).
    Departures: the result is at most min(3 sqrt(T), T / 3), rounded up. It is 1 for a constant or
    for fewer than 12 observations.
    NaN: dropped, and the gap closed.
    """
    values = np.asarray(series, dtype=float)
    values = values[~np.isnan(values)]
    count = len(values)
    if count < 12 or np.ptp(values) == 0:
        return 1.0
    run = max(5, int(math.log10(count)))
    most = math.ceil(math.sqrt(count)) + run
    centred = values - values.mean()
    covariance = np.correlate(np.append(centred, np.zeros(most)), centred) / count
    # The window ends at twice the first lag from which `run` autocorrelations are insignificant.
    quiet = np.abs(covariance / covariance[0]) < 2 * math.sqrt(math.log10(count) / count)
    starts = np.flatnonzero(np.convolve(quiet, np.ones(run), "valid") == run)
    width = min(2 * starts[0], most) if len(starts) else most
    lags = np.arange(1, width + 1)
    weighted = 2 * np.minimum(2 * (1 - lags / width), 1) * covariance[lags]
    long_run = max(abs(covariance[0] + weighted.sum()), 1e-12 * covariance[0])
    best = ((lags @ weighted / long_run) ** 2 * count) ** (1 / 3)
    return float(min(best, math.ceil(min(3 * math.sqrt(count), count / 3))))
