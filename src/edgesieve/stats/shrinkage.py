"""Empirical Bayes shrinkage with limited translation (Efron and Morris 1972)."""

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.stats.describe import Moments

MAX_AUTOCORRELATION = 0.95
LEAST_SPREAD = 0.25  # of the true values' variance, as a share of the noise's


def pooled_autocorrelation(sample: Moments) -> Floats:
    """Undo the small-sample bias, -(1 + 4r) / T, and shrink toward the universe's mean."""
    count = sample.observations
    estimate = sample.autocorrelation + (1 + 4 * sample.autocorrelation) / count
    mean = np.average(estimate, weights=count)
    return np.clip(shrink(estimate, 1 / count, float(mean)), 0.0, MAX_AUTOCORRELATION)


def shrink(estimate: Floats, noise_variance: Floats, target: float) -> Floats:
    """Empirical Bayes toward `target`, moving no estimate by more than two standard errors.

    The limit (Efron and Morris 1972) keeps one real exception from being averaged away.
    """
    gap = estimate - target
    spread = max(float(np.average(gap**2 - noise_variance, weights=1 / noise_variance)), 0.0)
    limit = 2 * np.sqrt(noise_variance)
    return estimate - np.clip(gap * noise_variance / (noise_variance + spread), -limit, limit)


def james_stein(estimate: Floats, noise_variance: Floats) -> Floats:
    """Each estimate, moved toward the mean of all (or zero, if higher) by its share of noise."""
    noise = noise_variance.mean()
    spread = max(estimate.var() - noise, LEAST_SPREAD * noise)
    centre = max(np.average(estimate, weights=1 / (noise_variance + spread)), 0.0)
    return np.asarray(centre + spread / (spread + noise_variance) * (estimate - centre))
