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
    """P-values adjusted for M tests, in the order given and capped at 1.

        bonferroni  M * p
        sidak       1 - (1 - p)^M
        holm        the largest (M - j + 1) * p(j) over j <= i, for ascending p(1) .. p(M)
        bhy         the smallest M * c * p(j) / j over j >= i, but p(M) as it is;  c = 1 + .. + 1/M

    Args:
        p_values: of the tests that were seen, along the last axis.
        method: one of those four.
        trials: M; by default the number of p-values.

    Source: Harvey and Liu (2015). The textbook Benjamini-Yekutieli procedure scales p(M) too.
    Departures: the unseen tests count as p = 1; `simulated_haircut` simulates them instead.
    NaN: a test that counts, with p = 1 for the others' sake. Its own result is NaN.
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
        stepped = np.fmin.accumulate(scaled[..., ::-1], axis=-1)[..., ::-1]
    adjusted = np.empty_like(p)
    np.put_along_axis(adjusted, order, np.minimum(stepped, 1.0), -1)
    return adjusted


def sharpe_pvalue(sharpe: Values, observations: Values) -> Floats:
    """The two-sided p-value of a Sharpe ratio.

        2 * P(t > SR * sqrt(T)), for Student's t with T - 1 degrees of freedom

    Args:
        sharpe: SR, per period.
        observations: T, in periods.

    Source: Harvey and Liu (2015).
    Departures: a ratio of zero or less cannot pass, and gets 1.
    NaN: gives NaN.
    """
    t_ratio = np.maximum(sharpe, 0.0) * np.sqrt(observations)
    p_value: Floats = 2 * stdtr(observations - 1.0, -t_ratio)
    return p_value


def implied_sharpe(p_value: Values, observations: Values) -> Floats:
    """The per-period Sharpe ratio that has this p-value: the inverse of `sharpe_pvalue`.

        t^-1(1 - p / 2) / sqrt(T), for Student's t with T - 1 degrees of freedom

    Args:
        p_value: p, two-sided; 1 or more gives 0.
        observations: T, in periods.

    Source: Harvey and Liu (2015).
    NaN: gives NaN.
    """
    t_ratio = np.abs(stdtrit(observations - 1.0, np.divide(p_value, 2)))
    return np.where(np.greater_equal(p_value, 1), 0.0, t_ratio / np.sqrt(observations))


def haircut(sharpe: ArrayLike, observations: Values, trials: int) -> Haircut:
    """What is left of each Sharpe ratio once all the trials are allowed for.

        implied_sharpe(adjust_pvalues(sharpe_pvalue(SR, T), method, M), T)

    Args:
        sharpe: SR, per period, of each strategy that was seen. The paper works in months.
        observations: T, in the same periods.
        trials: M, at least as many as the strategies.

    Returns:
        The `p_value`; by method, the `adjusted` one and the per-period `sharpe` that is left. The
        paper's haircut is 1 - that / SR.

    Source: Harvey and Liu (2015).
    Departures: the unseen trials count as p = 1. Nothing is left of a ratio of zero or less.
    NaN: gives NaN, and counts as a failed trial.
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
