"""Each strategy's tier, and one plain sentence that explains it."""

from typing import Any

import numpy as np
import polars as pl

from edgesieve.portfolio.allocation import Allocation
from edgesieve.portfolio.mix import clashes
from edgesieve.text import number

CORE_DSR, CORE_STABILITY, WATCH_STABILITY = 0.8, 0.7, 0.3
LIKELY = 0.5
DOUBTED = 0.2  # a chance that a holding's edge has ended, from which its reason says so
OVERLAP = 0.25  # of a strategy's conviction that the holdings already provide
QUOTED = (
    "note", "strategy", "status", "weight", "mix", "sharpe", "score", "stale", "last_date",
    "cluster", "edge_probability", "ended_probability", "expected_sharpe",
)  # fmt: skip


def with_tiers(table: pl.DataFrame) -> pl.DataFrame:
    held, stability = pl.col("weight") > 0, pl.col("stability")
    promising = (stability >= WATCH_STABILITY) | (pl.col("edge_probability") >= LIKELY)
    promising &= (pl.col("sharpe") > 0) & (pl.col("ended_probability") < LIKELY)
    return table.with_columns(
        tier=pl.when(pl.col("score").is_null())
        .then(pl.lit("excluded"))
        .when(held & (pl.col("dsr") >= CORE_DSR) & (stability >= CORE_STABILITY))
        .then(pl.lit("core"))
        .when(held)
        .then(pl.lit("satellite"))
        .when((pl.col("status") == "candidate") & (promising | (pl.col("mix") > 0)))
        .then(pl.lit("watch"))
        .otherwise(pl.lit("rejected"))
    )


def with_reasons(table: pl.DataFrame, allocation: Allocation, ratio_name: str) -> pl.DataFrame:
    """A `note` in the table, from exclusion or sizing, stands in place of the usual reason."""
    candidates, members = allocation.search.candidates, allocation.mix.members.tolist()
    copies = {int(candidates.cluster[row]): candidates.table["strategy"][row] for row in members}
    passed_over = _passed_over(allocation)
    reasons = [
        row["note"] or _reason(row, ratio_name, copies, passed_over)
        for row in table.select(QUOTED).iter_rows(named=True)
    ]
    return table.with_columns(reason=pl.Series(reasons, dtype=pl.String)).drop("note")


def _passed_over(allocation: Allocation) -> dict[str, str]:
    """Why candidates are not in the mix, where that is more than a lower score."""
    candidates, mix, constraints = (
        allocation.search.candidates,
        allocation.mix,
        allocation.search.constraints,
    )
    if not len(mix.members):
        return {}
    names, correlation = candidates.table["strategy"].to_list(), candidates.own_correlation
    clash = clashes(candidates, constraints.limits.max_correlation)[:, mix.members]
    alike = np.where(clash, correlation.larger[:, mix.members], -np.inf)
    risk = mix.risk * candidates.own_risk[mix.members]
    covariance = correlation.shrunk[:, mix.members] @ risk
    provided = (
        covariance * (candidates.conviction[mix.members] @ risk) / (covariance[mix.members] @ risk)
    )
    score = candidates.table["score"].fill_null(0.0).to_numpy()
    said = {}
    for row, name in enumerate(names):
        if clash[row].any():
            rival = names[mix.members[alike[row].argmax()]]
            said[name] = (
                f"its correlation with {rival}, which was preferred, is {alike[row].max():.2f}"
            )
        elif score[row] <= score[mix.members].min():
            continue
        elif not allocation.plan.allowed[row] and allocation.sizes.any():
            said[name] = "the limits leave no room for it"
        elif provided[row] > OVERLAP * candidates.conviction[row]:
            said[name] = "the chosen strategies already make much of the same bet"
        elif constraints.held[mix.members].any():
            said[name] = "it would not add enough to be worth replacing a holding"
        else:
            said[name] = "the chosen strategies offset one another better"
    return said


def _reason(
    row: dict[str, Any], ratio_name: str, copies: dict[int, str], passed_over: dict[str, str]
) -> str:
    chance = f"{min(max(row['edge_probability'], 0.01), 0.99):.0%}"
    edge = f"Its chance of an edge is {chance}"
    ended = f"{min(row['ended_probability'], 0.99):.0%} that its edge has ended"
    if row["status"] == "retired" and not row["weight"]:
        return "It is retired, so it counts as a trial and gets no money."
    if row["weight"] > 0 or (row["mix"] > 0 and not row["stale"]):
        said = f"{edge}, and its expected {ratio_name} is {number(row['expected_sharpe'])}"
        if row["ended_probability"] >= DOUBTED:
            said = f"{said}; its recent losses give a chance of {ended}"
        elif row["sharpe"] <= 0:
            said = f"{said}; it has not made money, but it offsets the others"
        return f"{said}." if row["weight"] else f"{said}: among the best on offer, but not bought."
    if row["stale"]:
        return f"Its record is stale, ending on {row['last_date']}, so it gets no new money."
    if row["sharpe"] <= 0:
        return f"It has not made money: its {ratio_name} is {number(row['sharpe'])}."
    if row["ended_probability"] >= LIKELY or not row["score"]:
        return f"Its record has turned down: there is a chance of {ended}."
    if row["cluster"] in copies:
        return f"It is a near-copy of {copies[row['cluster']]}, which was preferred."
    if row["edge_probability"] < LIKELY and row["strategy"] not in passed_over:
        return f"Its {ratio_name} of {number(row['sharpe'])} may well be luck: {edge.lower()}."
    return f"{edge}, but {passed_over.get(row['strategy'], 'others score higher and add more')}."
