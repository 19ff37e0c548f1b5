"""The Deflated Sharpe Ratio (Bailey and Lopez de Prado 2014). Ratios are per period."""

import numpy as np
from scipy.special import ndtri

from edgesieve.arrays import Floats
from edgesieve.stats.sharpe import Values, psr


def expected_max(trials: Values) -> Floats:
    """The paper's approximation to the mean of the largest of N standard normals.

    It diverges at one trial, where 0 is right, so it is taken as linear from there to two.
    """
    count = np.maximum(trials, 2.0)
    gamma = np.euler_gamma
    approximation = -(1 - gamma) * ndtri(1 / count) - gamma * ndtri(1 / (count * np.e))
    best: Floats = approximation * np.clip(np.subtract(trials, 1.0), 0.0, 1.0)
    return best


def effective_trials(trials: Values, mean_correlation: Values) -> Floats:
    """The independent trials that so many correlated ones amount to (equation 9)."""
    return np.asarray(mean_correlation + (1 - mean_correlation) * trials, dtype=float)


def dsr(
    sharpe: Values,
    observations: Values,
    trials: Values,
    trial_variance: Values | None = None,
    skew: Values = 0.0,
    kurtosis: Values = 3.0,
) -> Floats:
    """The PSR against the best of `trials` without skill, exactly as published.

    `trial_variance` is that of the per-period Sharpe ratios across trials: by default the no-skill
    value 1 / T. This is not the probability of skill: the best of pure noise scores about 0.5.
    """
    variance = 1 / np.asarray(observations) if trial_variance is None else trial_variance
    return psr(sharpe, observations, np.sqrt(variance) * expected_max(trials), skew, kurtosis)
