"""What a series of returns, or of money P&L, adds up to. NaN is no observation."""

import numpy as np
from numpy.typing import ArrayLike

from edgesieve.arrays import Floats


def equity_curve(values: ArrayLike, *, compound: bool = True) -> Floats:
    """Along the last axis: the growth of 1 for returns, or the running sum for money."""
    steps = np.nan_to_num(np.asarray(values, dtype=float))
    return np.cumprod(np.maximum(1 + steps, 0.0), -1) if compound else np.cumsum(steps, -1)


def drawdown(values: ArrayLike, *, compound: bool = True) -> Floats:
    """The fall from the highest point so far, the start included: a share, or money. Never > 0."""
    curve = equity_curve(values, compound=compound)
    peak = np.maximum(np.maximum.accumulate(curve, -1), 1.0 if compound else 0.0)
    return curve / peak - 1 if compound else curve - peak


def annual_return(returns: ArrayLike, periods_per_year: float) -> float:
    """The compound annual rate over the observed periods."""
    observed = np.count_nonzero(~np.isnan(np.asarray(returns, dtype=float)))
    return float(equity_curve(returns)[-1] ** (periods_per_year / observed) - 1)
