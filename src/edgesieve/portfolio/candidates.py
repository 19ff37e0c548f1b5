"""The strategies from which a portfolio is built."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from scipy.optimize import isotonic_regression

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.portfolio.correlations import Correlations, correlations
from edgesieve.portfolio.shared_luck import correction
from edgesieve.scoring.screen import MIN_OBSERVATIONS
from edgesieve.settings.limits import Limits
from edgesieve.stats.describe import moments
from edgesieve.universe import Universe

BEST_IDEAS = 150  # or twice `max_positions`, if that is more
BEST_VARIANTS = 50  # runners-up within a cluster, for when a limit blocks its best
RECENT_SHARE, RECENT_YEARS = 1 / 3, 5  # a record's latest part is the shorter of these
ROSTER = ("group", "symbol", "margin", "step", "held", "pin", "cap", "ban", "reason")


@dataclass(frozen=True)
class Candidates:
    """The best by score, and every strategy that is held or pinned.

    They are in rank order, except that a holding goes before those that do not beat it by
    `incumbent_margin`. `table` has their scorecard and roster columns, and `index`, their place in
    the universe. Each array has one value for each of its rows.
    """

    table: pl.DataFrame
    unit: Literal["return", "pnl"]
    eligible: Bools  # for the mix: open to new money, or a stale holding that would be if fresh
    credible: Bools  # eligible, with a score above zero
    frozen: Bools  # held, with a record that is stale or cannot be scored: neither bought nor sold
    forced: Floats  # the size that a pin or a freeze dictates; zero for the others
    conviction: Floats  # an annual Sharpe ratio that falls along the table
    volatility: Floats  # annual and allowing for smoothing; the median where no record gives one
    own_risk: Floats  # the share of that volatility which is judged: 1 without a benchmark
    cluster: Ints
    shared_luck: Floats  # the correction for it that the table's `expected_sharpe` includes
    correlation: Correlations  # of the records as held
    own_correlation: Correlations  # as judged: beyond any benchmark
    universe: Universe
    judged: Universe

    def recent_sharpe(self, rows: Ints) -> Floats:
        """Annual, in the latest part of each one's judged record."""
        per_year, values = (
            self.judged.periods_per_year,
            self.judged.values[:, self.table["index"].to_numpy()[rows]],
        )
        to_come = np.cumsum(~np.isnan(values[::-1]), axis=0)[::-1]
        length = np.minimum(RECENT_SHARE * to_come[0], RECENT_YEARS * per_year)
        recent = np.where(to_come <= np.maximum(length, MIN_OBSERVATIONS), values, np.nan)
        return np.asarray(np.nan_to_num(moments(recent).sharpe) * np.sqrt(per_year))


def shortlist(
    scorecard: pl.DataFrame,
    universe: Universe,
    judged: Universe,
    limits: Limits,
    correlations_of: Callable[[Universe, Ints], Correlations] = correlations,
) -> Candidates:
    """`scorecard` has a row for each of the universe's strategies."""
    table = _best(scorecard.hstack(universe.roster[list(ROSTER)]), limits.positions)
    may_buy, conviction = table["eligible"].to_numpy(), np.zeros(len(table))
    conviction[may_buy] = falling(table["expected_edge"].to_numpy()[may_buy])
    held = np.nan_to_num(table["held"].to_numpy())
    if (favour := limits.head_start * (held > 0) * (conviction > 0)).any():
        order = np.argsort(-conviction * (1 + favour), kind="stable")
        table, may_buy, conviction, held = (
            table[order],
            may_buy[order],
            conviction[order],
            held[order],
        )
        conviction[may_buy] = falling(conviction[may_buy])
    pin, cap, score, volatility = (
        table[name].to_numpy() for name in ("pin", "cap", "score", "volatility")
    )
    unwanted = (table["ban"] | (table["status"] == "retired")).to_numpy() | (cap == 0)
    frozen = (held > 0) & np.isnan(pin) & ~unwanted & (table["stale"].to_numpy() | np.isnan(score))
    if not (volatility > 0).all():
        typical = scorecard["volatility"].filter(scorecard["score"].is_not_null()).to_numpy()
        volatility = np.where(volatility > 0, volatility, np.median(typical))
    columns = table["index"].to_numpy()
    correlation = correlations_of(universe, columns)
    own = correlation if judged.values is universe.values else correlations_of(judged, columns)
    cluster = table["cluster"].fill_null(-1 - table["index"].cast(pl.Int64)).to_numpy()
    added = correction(table, own.shrunk, cluster)
    return Candidates(
        table=table.with_columns(pl.col("expected_sharpe") + added),
        unit=universe.unit,
        universe=universe,
        judged=judged,
        eligible=may_buy,
        credible=may_buy & (score > 0) & (conviction > 0),
        frozen=frozen,
        forced=np.where(frozen, np.fmin(held, cap), np.nan_to_num(pin)),
        conviction=conviction,
        volatility=volatility,
        own_risk=(table["tracking_error"] / table["volatility"]).fill_null(1.0).to_numpy(),
        cluster=cluster,
        shared_luck=added,
        correlation=correlation,
        own_correlation=own,
    )


def falling(expected_sharpe: Floats) -> Floats:
    """The closest falling curve to expected Sharpe ratios in order of score (isotonic regression).

    A lower score then never earns more. It is flat where the ranking is not informative.
    """
    return np.asarray(isotonic_regression(expected_sharpe, increasing=False).x)


def _best(table: pl.DataFrame, max_positions: int) -> pl.DataFrame:
    """A stale holding keeps its place in the mix, so that its late file sells no other holding.

    A pin or a cap of zero is a ban by another name.
    """
    kept = (pl.coalesce("pin", "held") > 0) & (pl.col("status") == "candidate") & ~pl.col("ban")
    eligible = pl.col("eligible") | (pl.col("stale") & kept.fill_null(False))
    eligible &= pl.col("pin").ne_missing(0) & pl.col("cap").ne_missing(0)
    table = table.with_columns(eligible=eligible).with_row_index("index")
    leads = pl.col("eligible") & pl.when("eligible").then("cluster").is_first_distinct()
    follows = pl.col("eligible") & ~leads
    return table.sort("rank", "index", nulls_last=True).filter(
        (leads & (leads.cum_sum() <= max(BEST_IDEAS, 2 * max_positions)))
        | (follows & (follows.cum_sum() <= BEST_VARIANTS))
        | (pl.col("held") > 0)
        | pl.col("pin").is_not_null()
        | (pl.col("cap") == 0)
        | (~leads.any() & (pl.col("rank") == 1))  # so that the table is never empty
    )
