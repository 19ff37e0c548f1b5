"""The Deflated Sharpe Ratio as the selection uses it. Ratios are per period."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from edgesieve.arrays import Floats
from edgesieve.scoring.guards import Estimates
from edgesieve.stats.deflation import expected_max


@dataclass(frozen=True)
class Deflation:
    """One value for each strategy."""

    psr: Floats  # against a Sharpe ratio of zero
    dsr: Floats
    margin: Floats  # standard errors above the benchmark; orders DSRs that round to 0 or 1
    benchmark: Floats  # the best Sharpe ratio to expect from as many trials without skill


def deflate(estimates: Estimates, trials: float, trial_variance: float = 0.0) -> Deflation:
    """The DSR with guarded errors, and a trial variance never below the no-skill one.

    Survivors resemble each other, so their own variance would set the bar far too low.
    """
    benchmark = np.maximum(estimates.null_error, np.sqrt(trial_variance)) * expected_max(trials)
    margin = (estimates.sharpe - benchmark) / estimates.error
    return Deflation(ndtr(estimates.sharpe / estimates.error), ndtr(margin), margin, benchmark)
