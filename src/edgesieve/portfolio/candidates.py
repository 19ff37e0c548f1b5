"""The strategies from which a portfolio is built."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.portfolio.score import conviction
from edgesieve.stats.correlation import Correlations, correlations
from edgesieve.universe import Universe

BEST_IDEAS = 150  # or twice `max_positions`, if that is more
BEST_VARIANTS = 50  # runners-up within a cluster, for when a limit blocks its best


@dataclass(frozen=True)
class Candidates:
    """The best by score, in rank order, and every strategy that is held or pinned.

    `table` has their scorecard and roster columns, and `index`, their place in the universe.
    Each array has one value for each of its rows.
    """

    table: pl.DataFrame
    unit: Literal["return", "pnl"]
    eligible: Bools  # for new money
    credible: Bools  # eligible, with a score above zero
    conviction: Floats  # an annual Sharpe ratio that falls with the rank
    volatility: Floats  # annual and allowing for smoothing; NaN where the record cannot give one
    cluster: Ints
    correlation: Correlations


def shortlist(scorecard: pl.DataFrame, universe: Universe, max_positions: int) -> Candidates:
    """`scorecard` has a row for each of the universe's strategies."""
    known = universe.roster.select("group", "symbol", "margin", "step", "held", "pin", "cap", "ban")
    table = scorecard.hstack(known).with_row_index("index").sort("rank", "index", nulls_last=True)
    eligible = pl.col("eligible")
    leads = eligible & pl.when(eligible).then("cluster").is_first_distinct()
    follows = eligible & ~leads
    table = table.filter(
        (leads & (leads.cum_sum() <= max(BEST_IDEAS, 2 * max_positions)))
        | (follows & (follows.cum_sum() <= BEST_VARIANTS))
        | (pl.col("held").fill_null(0) != 0)
        | pl.col("pin").is_not_null()
    )
    may_buy, expected = table["eligible"].to_numpy(), table["expected_sharpe"].to_numpy()
    worth = np.zeros(len(table))
    worth[may_buy] = conviction(expected[may_buy])
    return Candidates(
        table=table,
        unit=universe.unit,
        eligible=may_buy,
        credible=may_buy & (table["score"].to_numpy() > 0) & (worth > 0),
        conviction=worth,
        volatility=table["volatility"].to_numpy(),
        cluster=table["cluster"].fill_null(-1 - table["index"].cast(pl.Int64)).to_numpy(),
        correlation=correlations(universe.values[:, table["index"].to_numpy()]),
    )
