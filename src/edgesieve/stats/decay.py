"""The same strategies before and after a date: a backtest against its incubation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.stats.describe import moments
from edgesieve.stats.guards import Estimates, guarded_estimates
from edgesieve.stats.parallel import Panel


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
