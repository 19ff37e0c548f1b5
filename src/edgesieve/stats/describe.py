"""Each strategy's sample moments, from the periods in which it has an observation."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from edgesieve.arrays import Bools, Floats, Ints, spans
from edgesieve.stats.parallel import Panel, as_panel

# A deviation this small beside the mean is rounding error in a constant.
NO_VARIANCE = 1e-7


@dataclass(frozen=True)
class Moments:
    """One value for each strategy, all per period. Ratios are NaN where there is no variance."""

    observations: Ints
    first: Ints  # row of the first observation
    last: Ints
    mean: Floats
    deviation: Floats  # with T - 1
    sharpe: Floats
    skew: Floats
    kurtosis: Floats  # raw: 3 for a normal distribution
    autocorrelation: Floats  # lag one

    def take(self, which: Ints | Bools) -> "Moments":
        return Moments(*(getattr(self, field.name)[which] for field in fields(self)))


def moments(matrix: ArrayLike | Panel) -> Moments:
    """Each strategy's sample moments, per period, from its T observations x.

        m(k) = sum of (x - mean)^k / T          deviation = sqrt(m(2) * T / (T - 1))
        sharpe = mean / deviation               skew = m(3) / m(2)^1.5    kurtosis = m(4) / m(2)^2
        autocorrelation = sum of (x[t] - mean) * (x[t-1] - mean) / (T * m(2))

    Args:
        matrix: periods x strategies, or one series, of excess returns or P&L. No risk-free rate is
            taken off.

    Returns:
        Those figures, the `observations`, and the rows of the `first` and `last`, counted from 0.

    Source: the usual sample moments. Skew and kurtosis have no small-sample correction, and
    kurtosis is raw.
    NaN: no observation, never zero; a pair across a gap adds nothing to the autocorrelation. The
    ratios of a constant are NaN.
    """
    parts = as_panel(matrix).map(_chunk_moments)
    return Moments(*map(np.concatenate, zip(*parts, strict=True)))


def centre(values: Floats) -> tuple[Floats, Bools, Floats]:
    """Deviations from each column's mean (0 where missing), what was observed, and the means."""
    observed = ~np.isnan(values)
    centred = np.array(values, order="F")
    if complete := observed.all():
        mean = centred.mean(0)
    else:
        np.copyto(centred, 0.0, where=~observed)
        mean = centred.sum(0) / np.maximum(observed.sum(0), 1)
    centred -= mean
    if not complete:
        centred *= observed
    return centred, observed, mean


def column_dot(left: Floats, right: Floats) -> Floats:
    sums: Floats = np.vecdot(left.T, right.T)
    return sums


def unit_columns(values: Floats) -> Floats:
    """Centred columns of length one, whose products are the correlations of their means."""
    centred = centre(values)[0]
    centred /= np.maximum(np.sqrt(column_dot(centred, centred)), np.finfo(float).tiny)
    return centred


@np.errstate(invalid="ignore", divide="ignore")
def _chunk_moments(values: Floats) -> tuple[Floats | Ints, ...]:
    centred, observed, mean = centre(values)
    count = observed.sum(0)
    squares = centred * centred
    total = squares.sum(0)
    deviation = np.sqrt(total / (count - 1))
    variance = np.where(deviation > NO_VARIANCE * np.abs(mean), total / count, np.nan)
    return (
        count,
        *spans(observed),
        np.where(count > 0, mean, np.nan),
        np.where(count > 1, deviation, np.nan),
        mean / np.sqrt(variance * count / (count - 1)),
        column_dot(squares, centred) / count / variance**1.5,
        column_dot(squares, squares) / count / variance**2,
        column_dot(centred[1:], centred[:-1]) / count / variance,
    )
