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
    """T times the variance of a per-period Sharpe ratio SR estimated from T observations.

        (1+r)/(1-r) - (1+r+r^2)/(1-r^2) * g3 * SR + (1+r^2)/(1-r^2) * (g4-1)/4 * SR^2

    Args:
        sharpe: SR, per period.
        skew: g3.
        kurtosis: g4, raw: 3 for a normal distribution.
        autocorrelation: r, at lag one, of AR(1) returns; between -1 and 1.

    Source: Lopez de Prado, Lipton and Zoonekynd (2025). With r = 0 it is Mertens (2002), and for
    normal returns Lo (2002), 1 + SR^2 / 2.
    NaN: gives NaN.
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
    """The Probabilistic Sharpe Ratio: one-sided confidence that the true ratio beats a benchmark.

        Phi[(SR - b) * sqrt(T - 1) / sqrt(1 - g3 * SR + (g4 - 1) / 4 * SR^2)]

    Args:
        sharpe: SR, per period.
        observations: T, in periods.
        benchmark: b, a Sharpe ratio per period.
        skew: g3.
        kurtosis: g4, raw: 3 for a normal distribution.

    Source: Bailey and Lopez de Prado (2012). It assumes no autocorrelation, and takes the variance
    at SR, where the 2025 paper takes it at b.
    NaN: gives NaN.
    """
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
    """The observations, not rounded, after which the PSR reaches `confidence`.

        1 + (1 - g3 * SR + (g4 - 1) / 4 * SR^2) * [Phi^-1(confidence) / (SR - b)]^2

    Args:
        sharpe: SR, per period.
        benchmark: b, a Sharpe ratio per period.
        skew: g3.
        kurtosis: g4, raw: 3 for a normal distribution.
        confidence: one-sided, between 0.5 and 1.

    Source: Bailey and Lopez de Prado (2012).
    Departures: the paper needs SR > b; otherwise the result is infinite.
    NaN: gives NaN.
    """
    with np.errstate(divide="ignore"):
        errors_needed = ndtri(confidence) / np.maximum(np.subtract(sharpe, benchmark), 0.0)
    observations: Floats = 1 + sharpe_variance(sharpe, skew, kurtosis) * errors_needed**2
    return observations


def annualisation(periods_per_year: Values, autocorrelation: Values = 0.0) -> Floats:
    """The factor from a per-period to an annual Sharpe ratio; sqrt(q) without autocorrelation.

        q / sqrt(q + 2 * sum of (q - k) * r^k over k = 1 .. q - 1)

    Args:
        periods_per_year: q.
        autocorrelation: r, at lag one, of AR(1) returns; between -1 and 1.

    Source: Lo (2002).
    NaN: gives NaN.
    """
    q, r = periods_per_year, np.asarray(autocorrelation, dtype=float)
    lagged = r / (1 - r) * (q - (1 - r**q) / (1 - r))  # the sum of (q - k) r^k over k < q
    factor: Floats = q / np.sqrt(q + 2 * lagged)
    return factor
