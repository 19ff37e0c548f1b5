"""Multiple-testing haircuts (Harvey and Liu 2015, "Backtesting")."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, stdtr, stdtrit

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.stats.sharpe import Values

Adjustment = Literal["bonferroni", "sidak", "holm", "bhy"]
ADJUSTMENTS: tuple[Adjustment, ...] = get_args(Adjustment)


@dataclass(frozen=True)
class Haircut:
    """One value for each strategy; `adjusted` and `sharpe` have an entry for each adjustment."""

    p_value: Floats
    adjusted: dict[Adjustment, Floats]
    sharpe: dict[Adjustment, Floats]  # per period


def adjust_pvalues(p_values: ArrayLike, method: Adjustment, trials: int | None = None) -> Floats:
    """Adjust along the last axis for `trials` tests, of which the unseen ones have p = 1.

    BHY is Harvey and Liu's recursion, which leaves the largest p-value unscaled; the textbook
    Benjamini-Yekutieli procedure scales it too.
    """
    p = np.atleast_1d(np.asarray(p_values, dtype=float))
    seen = p.shape[-1]
    tests = seen if trials is None else trials
    if tests < seen or method not in ADJUSTMENTS:
        raise InputError(f"Give at least {seen} trials and one of {', '.join(ADJUSTMENTS)}.")
    if method == "bonferroni":
        return np.asarray(np.minimum(tests * p, 1.0))
    if method == "sidak":
        with np.errstate(divide="ignore"):
            return np.asarray(-np.expm1(tests * np.log1p(-p)))
    order = np.argsort(p, kind="stable")
    ascending, rank = np.take_along_axis(p, order, -1), np.arange(1, seen + 1)
    if method == "holm":
        stepped = np.maximum.accumulate((tests - rank + 1) * ascending, axis=-1)
    else:
        harmonic = digamma(tests + 1) + np.euler_gamma
        scaled = np.where(rank == tests, 1.0, tests * harmonic / rank) * ascending
        stepped = np.minimum.accumulate(scaled[..., ::-1], axis=-1)[..., ::-1]
    adjusted = np.empty_like(p)
    np.put_along_axis(adjusted, order, np.minimum(stepped, 1.0), -1)
    return adjusted


def sharpe_pvalue(sharpe: Values, observations: Values) -> Floats:
    """Two-sided Student t, from a per-period ratio. One of zero or less cannot pass and gets 1."""
    t_ratio = np.maximum(sharpe, 0.0) * np.sqrt(observations)
    p_value: Floats = 2 * stdtr(observations - 1.0, -t_ratio)
    return p_value


def implied_sharpe(p_value: Values, observations: Values) -> Floats:
    """The per-period Sharpe ratio that has this p-value: the inverse of `sharpe_pvalue`."""
    t_ratio = np.abs(stdtrit(observations - 1.0, np.divide(p_value, 2)))
    return np.where(np.less(p_value, 1), t_ratio / np.sqrt(observations), 0.0)


def haircut(sharpe: ArrayLike, observations: Values, trials: int) -> Haircut:
    """What is left of each per-period Sharpe ratio once all `trials` tests are allowed for.

    The paper works in months: give it monthly ratios and the number of months.
    """
    ratio = np.atleast_1d(np.asarray(sharpe, dtype=float))
    p_value = sharpe_pvalue(ratio, observations)
    adjusted = {method: adjust_pvalues(p_value, method, trials) for method in ADJUSTMENTS}
    # A p-value that underflows to zero implies an infinite ratio; the observed one bounds it.
    left = {
        method: np.fmin(implied_sharpe(p, observations), np.maximum(ratio, 0.0))
        for method, p in adjusted.items()
    }
    return Haircut(p_value, adjusted, left)
