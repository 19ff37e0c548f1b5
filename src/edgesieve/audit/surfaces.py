"""Plateau, not peak: each rule's Sharpe ratio over its parameters."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.arrays import Floats, Ints
from edgesieve.audit.families import Family, families
from edgesieve.audit.plateau import plateau
from edgesieve.audit.subjects import HELD, evenly
from edgesieve.text import listing, number
from edgesieve.universe import Universe

MOST_CELLS = 16  # along each side of a picture


@dataclass(frozen=True)
class Variant:
    strategy: str
    parameters: str
    sharpe: float
    neighbours: float  # their median Sharpe ratio
    isolated: bool
    on_edge: bool  # of the values that were tried
    cell: tuple[int, ...]  # in the picture


@dataclass(frozen=True)
class Surface:
    """The picture is over the two parameters with the most values, or the only one."""

    label: str
    parameters: tuple[str, ...]
    variants: int
    on_plateau: int
    peak: Variant
    middle: Variant | None  # of the plateau
    held_peaks: tuple[str, ...]  # holdings that are isolated peaks
    levels: tuple[Floats, ...]  # the lowest value in each cell, along each side
    picture: Floats  # each cell's median Sharpe ratio; NaN where nothing was tried

    @property
    def in_words(self) -> str:
        peak, middle = self.peak, self.middle
        standing = "is an isolated peak" if peak.isolated else "is no isolated peak"
        edge = ", at the edge of what was tried" * peak.on_edge
        words = (
            f"The best of {self.variants:,} variants{f' of {self.label}' * bool(self.label)}, "
            f"{peak.strategy} ({peak.parameters}{edge}), {standing}: its Sharpe is "
            f"{number(peak.sharpe)} and its neighbours' {number(peak.neighbours)}. "
        )
        if not middle:
            words += "There is no plateau: no neighbourhood makes money."
        elif middle == peak:
            words += "It is also the middle of the plateau."
        else:
            words += (
                f"The middle of the plateau is {middle.strategy} ({middle.parameters}), at "
                f"{number(middle.sharpe)}."
            )
        held = f" Held on an isolated peak: {listing(self.held_peaks)}."
        return words + held * bool(self.held_peaks)


def surfaces(universe: Universe, table: pl.DataFrame) -> tuple[Surface, ...]:
    """Those with a holding come first, then by their best rank."""
    if not (found := families(universe, table["strategy"].to_list())):
        return ()
    sharpe = dict(table.select("strategy", "sharpe").iter_rows())
    held = set(table.filter(HELD)["strategy"])
    return tuple(
        _surface(family, np.array([sharpe[name] for name in family.names]), held)
        for family in found
    )


def _surface(family: Family, sharpe: Floats, held: set[str]) -> Surface:
    shape = plateau(family.values, sharpe)
    levels, cells = zip(*map(_cells, family.values.T[:2]), strict=True)
    sides = tuple(map(len, levels))
    medians = (
        pl.DataFrame({"cell": np.ravel_multi_index(cells, sides), "sharpe": sharpe})
        .group_by("cell")
        .median()
    )
    picture = np.full(sides, np.nan)
    picture.flat[medians["cell"].to_numpy()] = medians["sharpe"].to_numpy()

    def variant(which: int) -> Variant:
        return Variant(
            strategy=family.names[which],
            parameters=family.describe(which),
            sharpe=float(sharpe[which]),
            neighbours=float(shape.neighbours[which]),
            isolated=bool(shape.isolated[which]),
            on_edge=bool(shape.on_edge[which]),
            cell=tuple(int(side[which]) for side in cells),
        )

    isolated = [family.names[which] for which in np.flatnonzero(shape.isolated)]
    return Surface(
        label=family.label,
        parameters=family.parameters,
        variants=len(sharpe),
        on_plateau=int(shape.on_plateau.sum()),
        peak=variant(shape.peak),
        middle=None if shape.middle is None else variant(shape.middle),
        held_peaks=tuple(name for name in isolated if name in held),
        levels=levels,
        picture=picture,
    )


def _cells(values: Floats) -> tuple[Floats, Ints]:
    levels = np.unique(values)
    levels = levels[evenly(len(levels), MOST_CELLS)]
    return levels, np.searchsorted(levels, values, "right") - 1
