"""How long a record must be for so many trials (Bailey, Borwein, Lopez de Prado and Zhu 2014)."""

from bisect import bisect_right

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.stats.deflation import expected_max
from edgesieve.stats.sharpe import Values

MOST_TRIALS = 10**12


def min_backtest_length(trials: Values, sharpe_annual: Values = 1.0) -> Floats:
    """The years after which luck's best is expected to stay under this ratio (Theorem 3.1)."""
    return np.asarray((expected_max(trials) / sharpe_annual) ** 2)


def max_trials(years: float, sharpe_annual: float = 1.0) -> int:
    """The most independent trials, up to 10^12, whose minimum backtest length fits the years."""
    counts = range(1, MOST_TRIALS + 1)
    return bisect_right(counts, years, key=lambda n: float(min_backtest_length(n, sharpe_annual)))
