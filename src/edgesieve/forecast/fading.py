"""Edges fade. A forecast from the whole record must not stand if its latest part refutes it."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.stats.describe import moments
from edgesieve.stats.sharpe import sharpe_variance

RECENT_SHARE, RECENT_YEARS = 1 / 3, 5  # the latest part is the shorter of these
MIN_RECENT_PERIODS = 12
REFUTED = 2.0  # standard errors


@dataclass(frozen=True)
class Recent:
    """Each strategy's annual Sharpe ratio in the latest part of its own record."""

    sharpe: Floats
    error: Floats


def recent(values: Floats, periods_per_year: int, smoothing: Floats) -> Recent:
    """`values` is periods x strategies, and `smoothing` is how much that overstates each ratio."""
    to_come = np.cumsum(~np.isnan(values[::-1]), axis=0, dtype=np.int32)[::-1]
    length = np.clip(RECENT_SHARE * to_come[0], MIN_RECENT_PERIODS, None)
    length = np.minimum(length, max(RECENT_YEARS * periods_per_year, MIN_RECENT_PERIODS))
    sample = moments(np.where(to_come <= length, values, np.nan))
    sharpe = np.nan_to_num(sample.sharpe) / smoothing
    error = np.sqrt(sharpe_variance(sharpe) / np.maximum(sample.observations - 1, 1))
    return Recent(sharpe * np.sqrt(periods_per_year), error * np.sqrt(periods_per_year))


def credence(forecast: float, lately: float, error: float) -> float:
    """How far to move a forecast down to the latest ratio: not at all within `REFUTED` standard
    errors, and then by the share of the squared gap that they leave unexplained (Breiman's
    non-negative garrote). Selection flatters the latest part too, so this never raises one."""
    gap = forecast - lately
    return 1 - (REFUTED * error / gap) ** 2 if gap > REFUTED * error else 0.0
