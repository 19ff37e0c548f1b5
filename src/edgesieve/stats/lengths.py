"""How long a record must be for so many trials (Bailey, Borwein, Lopez de Prado and Zhu 2014)."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from edgesieve.arrays import Floats
from edgesieve.stats.deflation import deflate, expected_max
from edgesieve.stats.guards import Estimates
from edgesieve.stats.sharpe import Values

MOST_TRIALS = 10**12
_MOST_DOUBLINGS = 20.0


def min_backtest_length(trials: Values, sharpe_annual: Values = 1.0) -> Floats:
    """The years after which luck's best is expected to stay under this ratio (Theorem 3.1)."""
    return np.asarray((expected_max(trials) / sharpe_annual) ** 2)


def max_trials(years: float, sharpe_annual: float = 1.0) -> int:
    """The most independent trials, up to 10^12, whose minimum backtest length fits the years."""
    counts = range(1, MOST_TRIALS + 1)
    return bisect_right(counts, years, key=lambda n: float(min_backtest_length(n, sharpe_annual)))


def observations_for_dsr(
    estimates: Estimates, level: float, trials: float, trial_variance: float = 0.0
) -> Floats:
    """The length at which each record's DSR reaches `level` if its moments stay as they are.

    It is the present length where the DSR is there already, and infinite where it never will be.
    Luck's benchmark falls as the record grows, but not below what `trial_variance` sets.
    """
    now = estimates.observations

    def enough(doublings: Floats) -> Floats:
        length = now * 2**doublings
        longer = replace(
            estimates,
            error=estimates.error * np.sqrt((now - 1) / (length - 1)),
            null_error=estimates.null_error * np.sqrt(now / length),
        )
        return np.asarray(deflate(longer, trials, trial_variance).dsr >= level)

    low, high = np.zeros(len(now)), np.full(len(now), _MOST_DOUBLINGS)
    already, ever = enough(low), enough(high)
    for _ in range(48):
        middle = (low + high) / 2
        reached = enough(middle)
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return np.where(already, now, np.where(ever, np.ceil(now * 2**high), np.inf))


def observations_for_psr(estimates: Estimates, level: float) -> Floats:
    """The minimum track record against zero, with guarded errors; infinite for a losing record."""
    with np.errstate(divide="ignore"):
        shortfall = ndtri(level) * estimates.error / np.maximum(estimates.sharpe, 0.0)
    return np.asarray(1 + (estimates.observations - 1) * shortfall**2)
