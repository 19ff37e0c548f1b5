"""The table of strategies that a selection ends with."""

import numpy as np
import polars as pl

from edgesieve.portfolio.allocation import Allocation
from edgesieve.portfolio.reasons import with_reasons, with_tiers
from edgesieve.portfolio.trades import ban_notes
from edgesieve.schemas.results import STRATEGIES

LEADING_COLUMNS = (
    "strategy", "tier", "weight", "mix", "units", "observations", "sharpe", "dsr",
    "haircut_sharpe", "stability", "score", "reason",
)  # fmt: skip


def strategies_table(
    table: pl.DataFrame,
    roster: pl.DataFrame,
    excluded: dict[int, str],
    allocation: Allocation,
    positions: pl.DataFrame,
    ratio_name: str,
) -> pl.DataFrame:
    """The scorecard with positions, tiers and reasons: holdings first, then by rank."""
    mix = np.zeros(len(positions))
    mix[allocation.mix.members] = allocation.mix.shares
    why_not = pl.Series([excluded.get(row) for row in range(len(table))], dtype=pl.String)
    positions = positions.drop("target", "move").with_columns(mix=mix)
    sized = [name for name in ("units", "amount", "held") if positions[name].is_not_null().any()]
    table = table.join(positions, "strategy", "left", maintain_order="left").with_columns(
        pl.col("weight", "mix", *sized).fill_null(0.0),
        note=pl.coalesce("note", ban_notes(roster), why_not),
    )
    corrected = allocation.search.candidates.table["strategy", "expected_sharpe"]
    table = table.update(corrected, on="strategy")
    table = with_reasons(with_tiers(table), allocation, ratio_name)
    table = table.sort(pl.col("weight") <= 0, "rank", "strategy", nulls_last=True)
    return STRATEGIES.validate(table.select(*LEADING_COLUMNS, pl.exclude(LEADING_COLUMNS)))
