"""The Deflated Sharpe Ratio (Bailey and Lopez de Prado 2014). Ratios are per period."""

import numpy as np
from scipy.special import ndtri

from edgesieve.arrays import Floats
from edgesieve.stats.sharpe import Values, psr


def expected_max(trials: Values) -> Floats:
    """The published approximation to the mean of the largest of N standard normals.

        E(N) = (1 - g) * Phi^-1(1 - 1/N) + g * Phi^-1(1 - 1/(N e)),  g = 0.5772...

    It is 1.575 at N = 10, where `max_of_normals` gives the exact 1.539.

    Args:
        trials: N, independent ones; it need not be whole.

    Source: Bailey and Lopez de Prado (2014); Bailey, Borwein, Lopez de Prado and Zhu (2014).
    Departures: the formula diverges at one trial, where 0 is right. From there to two it is linear.
    NaN: gives NaN.
    """
    count = np.maximum(trials, 2.0)
    gamma = np.euler_gamma
    approximation = -(1 - gamma) * ndtri(1 / count) - gamma * ndtri(1 / (count * np.e))
    best: Floats = approximation * np.clip(np.subtract(trials, 1.0), 0.0, 1.0)
    return best


def effective_trials(trials: Values, mean_correlation: Values) -> Floats:
    """The independent trials that M correlated ones amount to.

        rho + (1 - rho) * M

    Args:
        trials: M.
        mean_correlation: rho, the mean over all pairs of the trials' returns.

    Source: Bailey and Lopez de Prado (2014), equation 9.
    NaN: gives NaN.
    """
    return np.asarray(mean_correlation + (1 - mean_correlation) * trials, dtype=float)


def dsr(
    sharpe: Values,
    observations: Values,
    trials: Values,
    trial_variance: Values | None = None,
    skew: Values = 0.0,
    kurtosis: Values = 3.0,
) -> Floats:
    """The Deflated Sharpe Ratio: the PSR against the best of N trials without skill.

        psr(SR, T, benchmark=sqrt(V) * expected_max(N), g3, g4)

    It is not the probability of skill: the best of pure noise scores about 0.5.

    Args:
        sharpe: SR, per period.
        observations: T, in periods.
        trials: N, independent ones, the discarded included; see `effective_trials`.
        trial_variance: V, of the per-period Sharpe ratios across trials. Divide an annual variance
            by the periods in a year.
        skew: g3.
        kurtosis: g4, raw: 3 for a normal distribution.

    Source: Bailey and Lopez de Prado (2014), equation 2.
    Departures: if V is not given it is 1 / T, that of independent trials without skill.
    NaN: gives NaN.
    """
    variance = 1 / np.asarray(observations) if trial_variance is None else trial_variance
    return psr(sharpe, observations, np.sqrt(variance) * expected_max(trials), skew, kurtosis)
