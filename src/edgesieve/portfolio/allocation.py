"""From the best mix on offer to positions that keep every limit."""

import logging
from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.portfolio import notes
from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.constraints import Constraints, build_constraints
from edgesieve.portfolio.mix import Mix
from edgesieve.portfolio.search import Judge, Plan, Search, mix_of
from edgesieve.portfolio.statement import Sizing, scenarios, turnover, usages
from edgesieve.settings.limits import Limits
from edgesieve.text import count
from edgesieve.universe import Finding

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Allocation:
    """The arrays have a value for each candidate."""

    search: Search
    plan: Plan
    mix: Mix  # what the forecast is of: all that is held or, failing that, the best on offer
    chosen: Mix  # what the verdict is of: the same, without what only a pin or a freeze put there
    sizes: Floats
    weights: Floats


@dataclass(frozen=True)
class Positions:
    """An allocation, as it is reported."""

    # A row for each candidate: `strategy`, `weight`, `units`, `amount`, `held` and `target`;
    # `note`, which replaces the usual reason where it is not null; and `move`, a resizing's reason.
    table: pl.DataFrame
    sizing: Sizing
    findings: tuple[Finding, ...]


def allocate(candidates: Candidates, limits: Limits, judge: Judge) -> Allocation:
    constraints = build_constraints(candidates, limits)
    search = Search(candidates, constraints, judge)
    plan = search.run()
    pool = plan.pool
    mix, chosen = mix_of(pool, plan.sizes), mix_of(pool, plan.sizes * (plan.shares > 0))
    if not (plan.sizes * plan.free).any():
        chosen = search.best
        # A verdict in favour of something else must not lend its forecast to what is held.
        of_holdings = len(chosen.members) and (
            constraints.forced[chosen.members].all()
            or (plan.sizes.any() and judge.deployed_fraction(chosen))
        )
        mix = mix if of_holdings else chosen
    sizes, weights = np.zeros((2, len(constraints.places)))
    sizes[pool.places], weights[pool.places] = (
        plan.sizes,
        pool.weights(plan.sizes, plan.deployable),
    )
    logger.info("Holding %s", count(int((sizes > 0).sum()), "strategy", "strategies"))
    return Allocation(search, plan, mix, chosen, sizes, weights)


def describe(allocation: Allocation) -> Positions:
    search, plan, sizes, weights = (
        allocation.search,
        allocation.plan,
        allocation.sizes,
        allocation.weights,
    )
    candidates, constraints = search.candidates, search.constraints
    sizing = _sizing(candidates, search, plan, sizes, weights)
    positions = _positions(candidates, constraints, sizes, weights).with_columns(
        pl.Series("note", notes.standings(candidates, sizing), pl.String),
        pl.Series("move", notes.moves(plan, len(sizes)), pl.String),
    )
    return Positions(positions, sizing, notes.findings(candidates, sizing, constraints.limits))


def _sizing(
    candidates: Candidates, search: Search, plan: Plan, sizes: Floats, weights: Floats
) -> Sizing:
    table, pool, limits = candidates.table, plan.pool, plan.pool.limits
    in_contracts = pool.terms == "contracts"
    known = in_contracts and not np.isnan(table["margin"].to_numpy()[sizes > 0]).any()
    margin = pool.posted(plan.sizes) if known else None
    whole = limits.capital if in_contracts and limits.capital else 1.0
    needed = ("capital", "target_volatility") if pool.terms == "risk" else ()
    return Sizing(
        terms=pool.terms,
        capital=limits.capital,
        missing=tuple(name for name in needed if getattr(limits, name) is None),
        holdings_given=table["held"].null_count() < len(table),
        turnover=turnover(search.constraints, sizes),
        margin=margin,
        volatility=None if needed else pool.volatility(plan.sizes) / whole,
        limits=usages(plan, weights[pool.places]),
        scenarios=scenarios(pool, plan.sizes, margin),
        blocked=notes.blocked(search, plan, sizes),
        frozen=tuple(table["strategy"].filter(candidates.frozen)),
    )


def _positions(
    candidates: Candidates, constraints: Constraints, sizes: Floats, weights: Floats
) -> pl.DataFrame:
    table, terms, capital = candidates.table, constraints.terms, constraints.limits.capital
    unknown, target = np.full(len(sizes), np.nan), sizes
    if terms == "risk":
        target = np.where(candidates.forced > 0, candidates.forced, np.where(sizes, np.nan, 0.0))
    columns = {
        "strategy": table["strategy"],
        "weight": weights,
        "units": sizes if terms == "contracts" else unknown,
        "amount": (sizes * capital).round(2) if capital and terms == "capital" else unknown,
        "held": table["held"],
        "target": target,
    }
    return pl.DataFrame(columns, nan_to_null=True)
