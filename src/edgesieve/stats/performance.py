"""What a series of returns, or of money P&L, adds up to. NaN is no observation."""

import numpy as np
from numpy.typing import ArrayLike

from edgesieve.arrays import Floats


def equity_curve(values: ArrayLike, *, compound: bool = True) -> Floats:
    """The value after each period: the growth of 1 for returns, or the running sum for money.

        the product of max(1 + r, 0) so far, or the sum of r so far

    Args:
        values: r, decimal returns or P&L. Time runs down a frame, or an array's last axis.
        compound: False for P&L.

    Source: the definition. A loss of 100% or more is final.
    NaN: the value stays as it was.
    """
    steps = np.nan_to_num(np.asarray(values, dtype=float))
    return np.cumprod(np.maximum(1 + steps, 0.0), -1) if compound else np.cumsum(steps, -1)


def drawdown(values: ArrayLike, *, compound: bool = True) -> Floats:
    """The fall from the highest point so far, the start included: a share, or money. Never above 0.

        equity_curve / peak - 1, or equity_curve - peak

    Args:
        values: decimal returns or P&L. Time runs down a frame, or an array's last axis.
        compound: False for P&L.

    Source: the definition.
    NaN: the drawdown stays as it was.
    """
    curve = equity_curve(values, compound=compound)
    peak = np.maximum(np.maximum.accumulate(curve, -1), 1.0 if compound else 0.0)
    return curve / peak - 1 if compound else curve - peak


def annual_return(returns: ArrayLike, periods_per_year: float) -> float:
    """The compound annual rate, as a decimal, over the T observed periods.

        (the product of (1 + r))^(q / T) - 1

    Args:
        returns: r, one series of decimal returns, or a frame with one in each column.
        periods_per_year: q.

    Source: the definition. A loss of 100% or more is final.
    NaN: no observation, and not counted in T.
    """
    observed = np.count_nonzero(~np.isnan(np.asarray(returns, dtype=float)))
    return float(equity_curve(returns)[-1] ** (periods_per_year / observed) - 1)
