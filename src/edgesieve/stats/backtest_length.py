"""How long a record must be for so many trials (Bailey, Borwein, Lopez de Prado and Zhu 2014)."""

from bisect import bisect_right

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.stats.deflation import expected_max
from edgesieve.stats.sharpe import Values

MOST_TRIALS = 10**12


def min_backtest_length(trials: Values, sharpe_annual: Values = 1.0) -> Floats:
    """The years after which the best of N trials without skill is expected to stay under SR.

        (expected_max(N) / SR)^2

    Args:
        trials: N, independent ones.
        sharpe_annual: SR, annual and above zero.

    Source: Bailey, Borwein, Lopez de Prado and Zhu (2014), Theorem 3.1.
    NaN: gives NaN.
    """
    return np.asarray((expected_max(trials) / sharpe_annual) ** 2)


def max_trials(years: float, sharpe_annual: float = 1.0) -> int:
    """The most independent trials that a backtest of this length can bear.

        the largest whole N, up to 10^12, with min_backtest_length(N, SR) <= years

    Args:
        years: the backtest's length.
        sharpe_annual: SR, annual and above zero: what luck's best must be expected to stay under.

    Source: Bailey, Borwein, Lopez de Prado and Zhu (2014), Theorem 3.1, solved for N.
    NaN: refused.
    """
    if not (years >= 0 and sharpe_annual > 0):
        raise InputError("Give `years` of zero or more, and a `sharpe_annual` above zero.")
    counts = range(1, MOST_TRIALS + 1)
    return bisect_right(counts, years, key=lambda n: float(min_backtest_length(n, sharpe_annual)))
