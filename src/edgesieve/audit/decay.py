"""The same strategies before and after a date: a backtest against its incubation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtr

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.scoring.guards import Estimates, guarded_estimates
from edgesieve.stats.describe import moments
from edgesieve.stats.parallel import Panel, as_panel
from edgesieve.stats.performance import drawdown

MIN_STRATEGIES = 8  # for a correlation across them


@dataclass(frozen=True)
class Decay:
    """One value for each strategy. Sharpe ratios are per period, with guarded errors."""

    before: Estimates
    after: Estimates
    decay: Floats  # the share of the earlier ratio that was lost; NaN unless that was positive
    p_value: Floats  # two-sided, that the two true ratios are equal


def sharpe_decay(before: ArrayLike | Panel, after: ArrayLike | Panel) -> Decay:
    """How much of each Sharpe ratio was lost between two stretches, and whether that is chance.

        decay = 1 - SR_after / SR_before
        p = 2 * Phi(-|SR_before - SR_after| / sqrt(se_before^2 + se_after^2))

    se^2 is `sharpe_variance` / (T - 1), guarded: a flattering skew counts as 0, kurtosis as at
    least 3, and the autocorrelation is unbiased, shrunk toward the universe's and never negative.

    Args:
        before: periods x strategies, of excess returns or P&L.
        after: the same strategies at the same frequency, with no period in common.

    Returns:
        `decay`, `p_value`, and `before` and `after` with their per-period `sharpe` and `error`.

    Source: a two-sample z-test on the variance of Lopez de Prado, Lipton and Zoonekynd (2025). The
    guards are edgesieve's own.
    NaN: no observation. `decay` is NaN unless SR_before is positive; a constant is refused.
    """
    samples = moments(before), moments(after)
    if len({len(sample.sharpe) for sample in samples}) > 1 or any(
        np.isnan(sample.sharpe).any() for sample in samples
    ):
        raise InputError("Give the same strategies twice, each with a record that varies.")
    return compare(*map(guarded_estimates, samples))


def compare(before: Estimates, after: Estimates) -> Decay:
    gap = (before.sharpe - after.sharpe) / np.hypot(before.error, after.error)
    decay = 1 - after.sharpe / np.where(before.sharpe > 0, before.sharpe, np.nan)
    return Decay(before, after, decay, 2 * ndtr(-np.abs(gap)))


@dataclass(frozen=True)
class Prediction:
    """How well one figure of the earlier records foretold the same figure of the later ones."""

    correlation: float  # Spearman's, across strategies; NaN if the figure does not vary
    p_value: float  # two-sided, taking the strategies for independent
    before: float  # the median
    after: float


def predictiveness(
    before: ArrayLike, after: ArrayLike, periods_per_year: float, *, compound: bool = True
) -> dict[str, Prediction]:
    """How well the order of N strategies in one stretch foretold their order in the next.

        rho = the correlation of the ranks
        t = rho * sqrt((N - 2) / (1 - rho^2)), Student's with N - 2 degrees of freedom

    Args:
        before: periods x strategies, of excess returns or P&L; 8 strategies or more.
        after: the same strategies, later.
        periods_per_year: to annualise the medians.
        compound: False for P&L.

    Returns:
        For the annual `sharpe`, mean `return` and `volatility`, and the deepest `drawdown`: the
        `correlation`, its two-sided `p_value`, and the medians `before` and `after`.

    Source: Spearman's rank correlation, with tied ranks averaged. The p-value takes the strategies
    for independent, so it is too small for a sweep.
    NaN: no observation. A constant is refused.
    """
    earlier, later = (_figures(as_panel(x), periods_per_year, compound) for x in (before, after))
    strategies = len(earlier["sharpe"])
    if not MIN_STRATEGIES <= strategies == len(later["sharpe"]) or any(
        np.isnan(figures["sharpe"]).any() for figures in (earlier, later)
    ):
        raise InputError(f"Give the same {MIN_STRATEGIES} or more records that vary, twice.")
    return {name: _predict(earlier[name], later[name]) for name in earlier}


def _figures(panel: Panel, per_year: float, compound: bool) -> dict[str, Floats]:
    sample = moments(panel)
    deepest = panel.map(lambda values: drawdown(values.T, compound=compound).min(1))
    return {
        "sharpe": sample.sharpe * np.sqrt(per_year),
        "return": sample.mean * per_year,
        "volatility": sample.deviation * np.sqrt(per_year),
        "drawdown": np.concatenate(deepest),
    }


@np.errstate(invalid="ignore", divide="ignore")
def _predict(before: Floats, after: Floats) -> Prediction:
    def ranks(values: Floats) -> Floats:
        ordered = np.sort(values)
        return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2

    correlation, freedom = np.corrcoef(ranks(before), ranks(after))[0, 1], len(before) - 2
    p_value = 2 * stdtr(freedom, -np.abs(correlation) * np.sqrt(freedom / (1 - correlation**2)))
    return Prediction(*map(float, (correlation, p_value, np.median(before), np.median(after))))
