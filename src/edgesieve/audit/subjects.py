"""The strategies that an audit speaks of."""

import math
from dataclasses import fields

import numpy as np
import polars as pl

from edgesieve.arrays import Ints
from edgesieve.result import Selection
from edgesieve.scoring.guards import Estimates
from edgesieve.scoring.screen import ScoredUniverse

HELD = pl.col("weight") > 0
# Where the verdict keeps everything in cash, the best mix on offer stands in for the holdings.
CHOSEN = HELD | (pl.col("mix") > 0)


def scored_table(roster: pl.DataFrame, places: Ints, selection: Selection) -> pl.DataFrame:
    """The scored strategies, holdings first and then by rank, with their `place` in the panel."""
    names = roster.select("strategy")[places].with_row_index("place")
    columns = ("strategy", "tier", "weight", "mix", "rank", "sharpe", "dsr")
    return selection.strategies.select(columns).join(names, "strategy", maintain_order="left")


def estimates_of(scored: ScoredUniverse, table: pl.DataFrame) -> Estimates:
    places = table["place"].to_numpy()
    return Estimates(*(getattr(scored.estimates, part.name)[places] for part in fields(Estimates)))


def evenly(how_many: int, most: int) -> Ints:
    """Evenly spaced places, to stand for more than can be afforded."""
    return np.arange(0, how_many, math.ceil(how_many / most))
