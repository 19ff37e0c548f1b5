"""The strategies that an audit speaks of."""

import math
from dataclasses import fields

import numpy as np
import polars as pl

from edgesieve.arrays import Ints
from edgesieve.evidence import Field, Prepared
from edgesieve.result import Selection
from edgesieve.stats.guards import Estimates

HELD = pl.col("weight") > 0
# Where the verdict keeps everything in cash, the best mix on offer stands in for the holdings.
CHOSEN = HELD | (pl.col("mix") > 0)


def scored_table(prepared: Prepared, selection: Selection) -> pl.DataFrame:
    """The scored strategies, holdings first and then by rank, with their `place` in the field."""
    names = prepared.universe.roster.select("strategy")[prepared.scored].with_row_index("place")
    columns = ("strategy", "tier", "weight", "mix", "rank", "sharpe", "dsr")
    return selection.strategies.select(columns).join(names, "strategy", maintain_order="left")


def estimates_of(field: Field, table: pl.DataFrame) -> Estimates:
    places = table["place"].to_numpy()
    return Estimates(*(getattr(field.estimates, part.name)[places] for part in fields(Estimates)))


def evenly(how_many: int, most: int) -> Ints:
    """Evenly spaced places, to stand for more than can be afforded."""
    return np.arange(0, how_many, math.ceil(how_many / most))
