"""Plateau, not peak: how the Sharpe ratio varies over a rule's parameters."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from edgesieve.arrays import Bools, Floats
from edgesieve.errors import InputError

MIN_VARIANTS, MAX_PARAMETERS = 5, 8
REACH = 1.5  # steps: the next value of one parameter, or of two
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 2, 32
TOLERANCE = 0.2  # the plateau reaches this far down from its top, as a share of its height
# A variant is an isolated peak if its neighbours keep less than this share of its Sharpe ratio.
KEPT_ON_PLATEAU, KEPT_ELSEWHERE = 0.5, 0.75


@dataclass(frozen=True)
class Plateau:
    """The arrays have one value for each variant."""

    peak: int  # the variant with the highest Sharpe ratio
    middle: int | None  # of the plateau; None where no neighbourhood makes money
    neighbours: Floats = field(repr=False)  # their median Sharpe ratio
    isolated: Bools = field(repr=False)
    on_plateau: Bools = field(repr=False)
    on_edge: Bools = field(repr=False)  # at the first or last of three or more values tried


def plateau(parameters: ArrayLike, sharpe: ArrayLike) -> Plateau:
    """The isolated peaks of a parameter sweep, its plateau, and the plateau's middle.

        neighbours  the variants within 1.5 steps between the values tried; from 2 to 32 of them
        height      the median Sharpe ratio of a variant and its neighbours, which no spike can lift
        plateau     the connected variants around the top whose height is above 0, and within 20% of
                    the top (or of the heights' range, if that is more)
        middle      the one furthest from both the plateau's rim and the edge of what was tried
        isolated    above 0 and all its neighbours, whose median keeps under 75% of it; on the
                    plateau, under 50%

    Args:
        parameters: variants x parameters, on a grid or scattered; 5 or more by at most 8.
        sharpe: each variant's ratio, annual or per period.

    Returns:
        The `peak` and the `middle`; for each variant its `neighbours`' median, and whether it is
        `isolated`, `on_plateau` and `on_edge`.

    Source: edgesieve's own rules of thumb.
    NaN: refused.
    """
    from scipy.spatial import KDTree

    ratio, given = np.asarray(sharpe, dtype=float), np.asarray(parameters, dtype=float)
    if not MIN_VARIANTS <= len(ratio) == len(given) or given[0].size > MAX_PARAMETERS:
        raise InputError(
            f"Give {MIN_VARIANTS} or more variants, each with a Sharpe ratio and at most "
            f"{MAX_PARAMETERS} parameters."
        )
    if not (np.isfinite(ratio).all() and np.isfinite(given).all()):
        raise InputError("A parameter or a Sharpe ratio is missing. Leave that variant out.")
    points = grid_steps(given.reshape(len(ratio), -1))
    distance, near = KDTree(points).query(points, min(MOST_NEIGHBOURS + 1, len(ratio)))
    close = distance <= np.maximum(distance[:, [FEWEST_NEIGHBOURS]], REACH) + 1e-9
    around = np.where(close, ratio[near], np.nan)
    height = np.nanmedian(around, 1)
    neighbours = np.nanmedian(np.where(near == np.arange(len(near))[:, None], np.nan, around), 1)

    top = height.max()
    high = (height >= top - TOLERANCE * max(top, np.ptp(height))) & (height > 0)
    members, frontier = np.zeros(len(ratio), dtype=bool), np.array([height.argmax()])
    while len(frontier := frontier[high[frontier] & ~members[frontier]]):
        members[frontier] = True
        frontier = np.unique(near[frontier][close[frontier]])

    graded = [len(np.unique(axis)) > 2 for axis in points.T]
    to_edge = np.minimum(points, points.max(0) - points)[:, graded].min(1, initial=np.inf)
    middle = None
    if members.any():
        depth = to_edge[members] + 1
        if not members.all():
            depth = np.minimum(depth, KDTree(points[~members]).query(points[members])[0])
        deepest = np.lexsort((np.nanmean(around[members], 1), depth.round(9)))[-1]
        middle = int(np.flatnonzero(members)[deepest])
    summit = (ratio > 0) & (ratio >= np.nanmax(around, 1))
    isolated = summit & (neighbours < np.where(members, KEPT_ON_PLATEAU, KEPT_ELSEWHERE) * ratio)
    return Plateau(int(ratio.argmax()), middle, neighbours, isolated, members, to_edge < 1e-9)


def grid_steps(parameters: Floats) -> Floats:
    """Variants x parameters in steps between the values tried, so that no unit or spacing matters.

    A random search has as many values as variants; its steps are those of a grid as dense.
    """
    steps = np.column_stack([np.unique(axis, return_inverse=True)[1] for axis in parameters.T])
    levels = steps.max(0) + 1.0
    most = levels.max()
    # Twice the variants, since a grid with a condition such as fast < slow is half empty.
    while most > 2 and np.minimum(levels, most).prod() > 2 * len(steps):
        most *= 0.95
    return np.asarray(steps * np.minimum(most / levels, 1.0))
