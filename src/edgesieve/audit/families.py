"""Which strategies are variants of one rule, from the roster's own columns."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.arrays import Floats, Ints
from edgesieve.audit.plateau import MAX_PARAMETERS, MIN_VARIANTS
from edgesieve.audit.subjects import evenly
from edgesieve.schemas.roster import COLUMNS
from edgesieve.stats.correlation import pairwise
from edgesieve.universe import Universe

RELATED = 0.7  # the median correlation of scattered variants with their closest one
MOST_COMPARED = 50
MOST_FAMILIES = 50


@dataclass(frozen=True)
class Family:
    label: str  # its group and symbol; may be empty
    parameters: tuple[str, ...]  # the one with the most values first
    names: list[str]
    values: Floats  # variants x parameters

    def describe(self, variant: int) -> str:
        """`fast 10, slow 200`."""
        pairs = zip(self.parameters, self.values[variant], strict=True)
        return ", ".join(f"{parameter} {value:.10g}" for parameter, value in pairs)


def families(universe: Universe, names: list[str]) -> list[Family]:
    """Among these strategies, in their order: those that share a group, a symbol and the set of
    numeric columns that are filled. Text columns part variants that have the same parameters."""
    own = universe.roster.select(pl.exclude(COLUMNS))
    numeric = [column.name for column in own if column.dtype.is_numeric()]
    if not numeric:
        return []
    row_of = {name: row for row, name in enumerate(universe.names)}
    rows = np.array([row_of[name] for name in names], dtype=int)
    filled = pl.concat_str(pl.nth(own.columns.index(name)).is_null() for name in numeric)
    keys = [universe.roster["group"], universe.roster["symbol"], own.select(filled).to_series()]
    found = []
    for members in _split(rows, keys):
        texts = [
            column
            for column in own
            if column.name not in numeric
            and column[members].n_unique() * MIN_VARIANTS <= len(members)
        ]
        repeated = texts and own[members, numeric].is_duplicated().any()
        for part in _split(members, texts) if repeated else [members]:
            labels = [column[int(part[0])] for column in keys[:2] + (texts if repeated else [])]
            if family := _family(universe, part, own[part, numeric], labels):
                found.append(family)
            if len(found) == MOST_FAMILIES:
                return found
    return found


def _split(rows: Ints, keys: list[pl.Series]) -> list[Ints]:
    parts: dict[tuple[object, ...], list[int]] = {}
    for row, *key in zip(rows.tolist(), *(column[rows].to_list() for column in keys), strict=True):
        parts.setdefault(tuple(key), []).append(row)
    return [np.array(part) for part in parts.values() if len(part) >= MIN_VARIANTS]


def _family(
    universe: Universe, rows: Ints, numbers: pl.DataFrame, labels: list[str | None]
) -> Family | None:
    """None for numbers, such as a fee or a year, that merely describe unrelated strategies."""
    varied = sorted((c for c in numbers if c.n_unique() > 1), key=lambda c: -c.n_unique())
    if not 0 < len(varied) <= MAX_PARAMETERS:
        return None
    points = pl.DataFrame(varied)
    on_a_grid = 2 * varied[0].n_unique() <= len(rows) and not points.is_duplicated().any()
    if not on_a_grid and not _related(universe.values[:, rows[evenly(len(rows), MOST_COMPARED)]]):
        return None
    names = [universe.names[row] for row in rows]
    label = ", ".join(filter(None, labels))
    return Family(label, tuple(points.columns), names, points.to_numpy().astype(float))


def _related(values: Floats) -> bool:
    correlation = np.nan_to_num(pairwise(values, values)[0])
    np.fill_diagonal(correlation, 0.0)
    return bool(np.median(correlation.max(1)) >= RELATED)
