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
    """Compare two periods x strategies matrices that share their columns and no period."""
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
    """For the annual `sharpe`, mean `return` and `volatility`, and the deepest `drawdown`.

    Both are periods x strategies. Give `compound=False` for money P&L.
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
