"""Correlations of ragged records."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.stats.describe import centre, column_dot, unit_columns

MIN_OVERLAP = 6  # periods; a correlation from fewer is not reported at all


@np.errstate(invalid="ignore", divide="ignore")
def pairwise(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Pearson's correlation of every column of one with every column of the other, on the
    periods that the two share, and the number of those periods."""
    (x, has_x, _), (y, has_y, _) = centre(left), centre(right)
    if has_x.all() and has_y.all():
        overlap = np.full((x.shape[1], y.shape[1]), float(len(x)))
        correlation = x.T @ y / np.sqrt(np.outer(column_dot(x, x), column_dot(y, y)))
    else:
        in_x, in_y = has_x.T.astype(float), has_y.astype(float)
        overlap, sum_x, sum_y = in_x @ in_y, x.T @ in_y, in_x @ y
        squares_x, squares_y = (x * x).T @ in_y, in_x @ (y * y)
        spreads = (squares_x - sum_x**2 / overlap) * (squares_y - sum_y**2 / overlap)
        correlation = (x.T @ y - sum_x * sum_y / overlap) / np.sqrt(spreads)
        correlation[~(spreads > 1e-12 * squares_x * squares_y)] = np.nan
    return np.where(overlap >= MIN_OVERLAP, np.clip(correlation, -1, 1), np.nan), overlap


def positive_definite(correlation: Floats) -> Floats:
    """Pairwise estimates need not fit together; lift the eigenvalues that show it."""
    with suppress(np.linalg.LinAlgError):
        np.linalg.cholesky(correlation - 1e-4 * np.eye(len(correlation)))
        return correlation
    eigenvalues, vectors = np.linalg.eigh(correlation)
    lifted = (vectors * np.maximum(eigenvalues, 1e-4)) @ vectors.T
    scale = np.sqrt(np.diag(lifted))
    repaired: Floats = lifted / np.outer(scale, scale)
    return repaired


@dataclass(frozen=True)
class Dependence:
    """How far the errors of many Sharpe ratios move together (after Efron 2010)."""

    mean: float  # the common shock's share of their variance
    mean_square: float  # of the correlations that the shock leaves
    mean_cube: float


def dependence(values: Floats) -> Dependence:
    """Sampling noise would inflate a square, so each is a product from two disjoint halves."""
    periods, strategies = values.shape
    if strategies < 2:
        return Dependence(0.0, 0.0, 0.0)
    units = unit_columns(values)
    in_first = np.arange(periods) // max(1, periods // 64) % 2 == 0
    pairs = np.triu_indices(strategies, 1)
    first, second = (2 * (half.T @ half)[pairs] for half in (units[in_first], units[~in_first]))
    mean = float(np.clip(np.mean(first + second) / 2, 0.0, 0.9))
    first, second = ((half - half.mean()) / (1 - mean) for half in (first, second))
    square, cube = np.mean(first * second), np.mean(first * second * (first + second) / 2)
    return Dependence(mean, float(np.clip(square, 0, 0.5)), float(np.clip(cube, 0, 1)))
