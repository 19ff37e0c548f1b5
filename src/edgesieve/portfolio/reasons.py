"""Each strategy's tier, and one plain sentence that explains it."""

from typing import Any

import numpy as np
import polars as pl

from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.mix import Mix, clashes
from edgesieve.settings.limits import Limits
from edgesieve.text import count

CORE_DSR, CORE_STABILITY, WATCH_STABILITY = 0.8, 0.7, 0.3


def with_tiers(table: pl.DataFrame) -> pl.DataFrame:
    held, stability = pl.col("weight") > 0, pl.col("stability")
    in_the_running = (pl.col("status") == "candidate") & (pl.col("sharpe") > 0)
    return table.with_columns(
        tier=pl.when(pl.col("score").is_null())
        .then(pl.lit("excluded"))
        .when(held & (pl.col("dsr") >= CORE_DSR) & (stability >= CORE_STABILITY))
        .then(pl.lit("core"))
        .when(held)
        .then(pl.lit("satellite"))
        .when(in_the_running & ((stability >= WATCH_STABILITY) | (pl.col("mix") > 0)))
        .then(pl.lit("watch"))
        .otherwise(pl.lit("rejected"))
    )


def with_reasons(
    table: pl.DataFrame, candidates: Candidates, mix: Mix, limits: Limits
) -> pl.DataFrame:
    """A `note` in the table, from exclusion or sizing, stands in place of the usual reason."""
    names, clash = (
        candidates.table["strategy"].to_list(),
        clashes(candidates, limits.max_correlation),
    )
    copies = {int(candidates.cluster[member]): names[member] for member in mix.members}
    passed_over, last_chosen = {}, mix.members[candidates.forced[mix.members] == 0].max(initial=-1)
    for place, name in enumerate(names):
        alike = np.fmax(candidates.own_correlation.sample, candidates.own_correlation.shrunk)[place]
        rivals = mix.members[clash[place, mix.members]]
        if len(rivals):
            rival = rivals[alike[rivals].argmax()]
            passed_over[name] = (
                f"Its correlation with {names[rival]}, which was preferred, is {alike[rival]:.2f}, "
                "so it would add the same bet again."
            )
        elif candidates.credible[place] and place < last_chosen:
            passed_over[name] = "It overlaps with the chosen strategies and would add too little."
    full = len(mix.members) >= limits.max_positions
    reasons = [
        row["note"] or _reason(row, copies, passed_over, limits.max_positions if full else None)
        for row in table.iter_rows(named=True)
    ]
    return table.with_columns(reason=pl.Series(reasons, dtype=pl.String)).drop("note")


def _reason(
    row: dict[str, Any], copies: dict[int, str], passed_over: dict[str, str], full_at: int | None
) -> str:
    sharpe, luck = row["sharpe"], row["luck_sharpe"]
    side = "beats" if sharpe > luck else "is short of"
    against_luck = f"Sharpe of {sharpe:.2f} {side} the {luck:.2f} that luck would give"
    resampled = f"makes the cut in {row['stability']:.0%} of resamples"
    if row["weight"] > 0 and sharpe <= luck:
        return f"It is among the best on offer, although its {against_luck}."
    if row["weight"] > 0:
        joint = "and" if row["stability"] >= WATCH_STABILITY else "but"
        return f"Its {against_luck}, {joint} it {resampled}."
    if row["status"] == "retired":
        return "It is retired, so it counts as a trial and gets no money."
    if row["stale"]:
        return f"Its record is stale, ending on {row['last_date']}, so it gets no new money."
    if sharpe <= 0:
        return f"It has not made money: its Sharpe is {sharpe:.2f}."
    if row["mix"] > 0:
        return f"It is among the best on offer, but not yet proven: its {against_luck}."
    if row["cluster"] in copies:
        return f"It is a near-copy of {copies[row['cluster']]}, which was preferred."
    if row["strategy"] in passed_over and row["tier"] == "watch":
        return passed_over[row["strategy"]]
    if row["tier"] == "watch" and full_at:
        return f"It {resampled}, but better scores fill the {count(full_at, 'position')}."
    if row["tier"] == "watch":
        return f"It {resampled}, but would add too little to the chosen strategies."
    if sharpe > luck:
        return f"Its {against_luck}, but others are better: it {resampled}."
    return f"Its {against_luck}."
