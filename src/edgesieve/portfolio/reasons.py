"""Each strategy's tier, and one plain sentence that explains it."""

from typing import Any

import numpy as np
import polars as pl

from edgesieve.portfolio.allocation import Allocation
from edgesieve.portfolio.mix import clashes
from edgesieve.text import chance, number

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
    why = _passed_over(allocation) | _chosen(allocation)
    reasons = [
        row["note"] or _reason(row, ratio_name, copies, why)
        for row in table.select(QUOTED).iter_rows(named=True)
    ]
    return table.with_columns(reason=pl.Series(reasons, dtype=pl.String)).drop("note")


def _chosen(allocation: Allocation) -> dict[str, str]:
    """What each member of the mix brings to it."""
    candidates, mix = allocation.search.candidates, allocation.mix
    table, risk = candidates.table[mix.members], mix.risk * candidates.own_risk[mix.members]
    correlation = candidates.own_correlation.observed[np.ix_(mix.members, mix.members)]
    shared = correlation @ risk - risk
    with_rest = shared / np.sqrt(
        np.maximum(risk @ correlation @ risk - 2 * risk * shared - risk**2, 1e-12)
    )
    said = {}
    for name, rank, alike in zip(table["strategy"], table["rank"], with_rest, strict=True):
        said[name] = "it has the highest score" if rank == 1 else f"its score ranks {rank}"
        if len(table) > 1:
            said[name] += f", and its correlation with the other holdings is {number(alike)}"
    return said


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
        elif constraints.held[mix.members][score[mix.members] < score[row]].any():
            said[name] = "it would not add enough to be worth replacing a holding"
        else:
            said[name] = "the chosen strategies offset one another better"
    return said


def _reason(
    row: dict[str, Any], ratio_name: str, copies: dict[int, str], why: dict[str, str]
) -> str:
    edge = f"Its chance of an edge is {chance(row['edge_probability'])}"
    ended = f"{chance(row['ended_probability'])} that its edge has ended"
    if row["status"] == "retired" and not row["weight"]:
        return "It is retired, so it counts as a trial and gets no money."
    if row["mix"] > 0 and not (row["weight"] or row["stale"]):
        return f"It is in the best mix on offer, which is not bought: {edge.lower()}."
    if row["weight"] > 0:
        said = (
            why.get(row["strategy"], "it is kept as it is")
            if row["sharpe"] > 0
            else "it has not made money, but it offsets the others"
        )
        said += f"; there is a chance of {ended}" * (row["ended_probability"] >= DOUBTED)
        return f"{said.capitalize()}."
    if row["stale"]:
        return f"Its record is stale, ending on {row['last_date']}, so it gets no new money."
    if row["sharpe"] <= 0:
        return f"It has not made money: its {ratio_name} is {number(row['sharpe'])}."
    if row["ended_probability"] >= LIKELY or not row["score"]:
        return f"Its record has turned down: there is a chance of {ended}."
    if row["cluster"] in copies:
        return f"It is a near-copy of {copies[row['cluster']]}, which was preferred."
    if row["edge_probability"] < LIKELY and row["strategy"] not in why:
        return f"Its {ratio_name} of {number(row['sharpe'])} may well be luck: {edge.lower()}."
    return f"{edge}, but {why.get(row['strategy'], 'others score higher and add more')}."
