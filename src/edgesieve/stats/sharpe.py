"""Inference on one Sharpe ratio.

Ratios are per period: divide an annual one by the root of the periods in a year. Kurtosis is raw,
3 for a normal distribution. Every argument may be an array.
"""

from typing import TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri

from edgesieve.arrays import Floats, Ints

Values: TypeAlias = float | Floats | Ints


def sharpe_variance(
    sharpe: Values, skew: Values = 0.0, kurtosis: Values = 3.0, autocorrelation: Values = 0.0
) -> Floats:
    """T times the variance of an estimated Sharpe ratio.

    Lopez de Prado, Lipton and Zoonekynd (2025). Without autocorrelation it is Mertens (2002),
    1 - skew * SR + (kurtosis - 1) / 4 * SR^2, and for normal returns Lo (2002), 1 + SR^2 / 2.
    """
    r = np.asarray(autocorrelation, dtype=float)
    variance: Floats = (
        (1 + r) / (1 - r)
        - (1 + r + r**2) / (1 - r**2) * skew * sharpe
        + (1 + r**2) / (1 - r**2) * (kurtosis - 1) / 4 * sharpe**2
    )
    return variance


def psr(
    sharpe: Values,
    observations: Values,
    benchmark: Values = 0.0,
    skew: Values = 0.0,
    kurtosis: Values = 3.0,
) -> Floats:
    """The Probabilistic Sharpe Ratio of Bailey and Lopez de Prado (2012), one-sided."""
    error = np.sqrt(sharpe_variance(sharpe, skew, kurtosis) / (observations - 1))
    probability: Floats = ndtr((sharpe - benchmark) / error)
    return probability


def min_track_record(
    sharpe: Values,
    benchmark: Values = 0.0,
    skew: Values = 0.0,
    kurtosis: Values = 3.0,
    confidence: float = 0.95,
) -> Floats:
    """Observations until the PSR reaches `confidence`; infinite unless above the benchmark."""
    with np.errstate(divide="ignore"):
        errors_needed = ndtri(confidence) / np.maximum(np.subtract(sharpe, benchmark), 0.0)
    observations: Floats = 1 + sharpe_variance(sharpe, skew, kurtosis) * errors_needed**2
    return observations


def annualisation(periods_per_year: Values, autocorrelation: Values = 0.0) -> Floats:
    """Lo's (2002) factor from a per-period to an annual Sharpe ratio, for AR(1) returns."""
    q, r = periods_per_year, np.asarray(autocorrelation, dtype=float)
    lagged = r / (1 - r) * (q - (1 - r**q) / (1 - r))  # the sum of (q - k) r^k over k < q
    factor: Floats = q / np.sqrt(q + 2 * lagged)
    return factor
