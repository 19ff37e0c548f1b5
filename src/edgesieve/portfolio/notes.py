"""Sizing's decisions, in words."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Floats
from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.constraints import BASKETS
from edgesieve.portfolio.mix import clashes
from edgesieve.portfolio.search import Plan, Search
from edgesieve.portfolio.statement import Blocked, Sizing
from edgesieve.portfolio.targets import in_band
from edgesieve.settings.limits import Limits
from edgesieve.text import listing, number, percent
from edgesieve.universe import Finding

ROUND_SUMS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # times a power of ten
RUNGS_TRIED = (0, 2, 5, 10, 20, 35)  # of those above the capital: up to 4,000 times as much


def blocked(search: Search, plan: Plan, sizes: Floats) -> tuple[Blocked, ...]:
    """What got nothing, although it is in the best mix or was next in line."""
    candidates, first, constraints = search.candidates, search.first, search.constraints
    wanted = np.zeros(len(sizes), bool)
    if (sizes[search.best.members] == 0).any():
        wanted[search.best.members] = search.judge.deployed_fraction(search.best) > 0
    wanted[first.pool.places[first.free]] |= first.deployable > 0
    in_line = wanted & (sizes == 0) & ~constraints.forced
    places = np.flatnonzero(in_line | (_passed_over(search, plan, sizes) & ~constraints.forced))
    fits = _capital_to_fit(search, in_line & first.allowed & (constraints.cap >= constraints.step))
    names = candidates.table["strategy"]
    return tuple(
        Blocked(names[p], _obstacle(search, plan, p), fits.get(p)) for p in places.tolist()
    )


def _passed_over(search: Search, plan: Plan, sizes: Floats) -> Bools:
    """What the search set aside, although it ranks above something that is held."""
    last = np.flatnonzero((sizes > 0) & ~search.constraints.forced).max(initial=0)
    return np.asarray(search.first.allowed & ~plan.allowed & (np.arange(len(sizes)) < last))


def _capital_to_fit(search: Search, wanted: Bools) -> dict[int, float]:
    """The first of a few round sums at which each is held, found by sizing the book at each."""
    constraints, fits = search.constraints, dict[int, float]()
    sums = [round(rung * 10**power) for power in range(16) for rung in ROUND_SUMS]
    larger = [money for money in sums if money > (constraints.limits.capital or np.inf)]
    for money in (larger[rung] for rung in RUNGS_TRIED if rung < len(larger)):
        if constraints.terms != "contracts" or len(fits) == wanted.sum():
            break
        limits = constraints.limits.model_copy(update={"capital": money})
        plan = Search(search.candidates, replace(constraints, limits=limits), search.judge).run()
        held = plan.pool.places[plan.sizes > 0]
        fits = dict.fromkeys(held[wanted[held]].tolist(), money) | fits
    return fits


def _obstacle(search: Search, plan: Plan, place: int) -> str:
    constraints, first, table = search.constraints, search.first, search.candidates.table
    if search.slots and not first.allowed[place]:
        rivals = (
            clashes(search.candidates, constraints.limits.max_correlation)[place]
            & constraints.forced
        )
        if rivals.any():
            return f"it is too like {table['strategy'][int(rivals.argmax())]}, which is kept"
        return "the roster gives no margin for it, which max_margin needs"
    if constraints.cap[place] < constraints.step[place]:
        return "its cap is less than its step"
    if place in search.best.members and np.isfinite(constraints.cap[place]):
        return "its cap leaves it too small to be worth a place"
    if not search.slots or (place not in first.pool.places and plan.allowed[place]):
        return "pinned or frozen holdings take its place"
    rows = np.flatnonzero(first.pool.places == place)
    if full := _full_basket(plan, place):
        return full
    if constraints.terms != "contracts":
        return "the limits leave no room for it"
    step = constraints.step[place]
    if len(rows) and first.targets.ideal[rows[0]] >= step:
        return "the limits and the other holdings leave too little room"
    return f"its smallest size, {step:g}, is too large for its share"


def _full_basket(plan: Plan, place: int) -> str | None:
    pool, baskets = plan.pool, plan.pool.baskets
    load = baskets.members @ pool.weights(plan.targets.capped, plan.deployable)
    for (setting, label), used, cap in zip(baskets.names, load, baskets.caps, strict=True):
        if setting != "max_weight" and pool.labels[setting][place] == label and used > 0.95 * cap:
            return f"its {BASKETS[setting]}, {label}, is at {setting}"
    return None


def standings(candidates: Candidates, sizing: Sizing) -> list[str | None]:
    """For each candidate, the reason for its size where that is not its score."""
    table = candidates.table
    said = {}
    for entry in sizing.blocked:
        remedy = f"; it would fit at a capital of {number(entry.capital, 0)}" * bool(entry.capital)
        said[entry.strategy] = f"It was in line for money, but {entry.why}{remedy}."
    special = (
        candidates.frozen | (table["pin"].is_not_null() | table["cap"].is_not_null()).to_numpy()
    )
    at_cap = {usage.subject for usage in sizing.binding if usage.setting == "cap"}
    for row in table.filter(special).iter_rows(named=True) if special.any() else ():
        name, why = row["strategy"], (row["reason"] or "no reason given").rstrip(".")
        frozen = name in sizing.frozen
        if row["pin"] is not None:
            said[name] = f"The roster pins it at {sizing.show(row['pin'])}: {why}."
        elif row["cap"] == 0 or name in at_cap:
            said[name] = f"The roster caps it at {sizing.show(row['cap'])}: {why}."
        elif frozen:
            said[name] = f"It is frozen at {sizing.show(row['held'])}, because {_gap(row)}."
    return [said.get(name) for name in table["strategy"]]


def _gap(row: dict[str, Any]) -> str:
    if row["stale"]:
        return f"its record is stale, ending on {row['last_date']}"
    if row["status"] == "benchmark":
        return "it is a benchmark"
    return "its record cannot be scored" if row["observations"] else "it has no record that counts"


def moves(plan: Plan, candidates: int) -> list[str | None]:
    """For each candidate that stays, why its size does or does not change."""
    pool, target = plan.pool, plan.targets.sizes
    said: list[str | None] = [None] * candidates
    for row, close in enumerate(in_band(pool, target)):
        size = percent(target[row], 1) if pool.terms == "capital" else number(target[row])
        if plan.sizes[row] == pool.held[row]:
            why = "It is within the no-trade band of" if close else "No size that fits is nearer"
        else:
            why = "The limits move it, although it is near" if close else "It is too far from"
        said[pool.places[row]] = f"{why} its ideal size of {size}."
    return said


def findings(candidates: Candidates, sizing: Sizing, limits: Limits) -> tuple[Finding, ...]:
    table = candidates.table
    found = [
        Finding(
            "breach",
            f"Pinned or frozen holdings break the limit {usage.label}: "
            f"{usage.show(usage.used)} against {usage.show(usage.limit)}.",
        )
        for usage in sizing.breaches
    ]
    for row in table.filter(candidates.frozen).iter_rows(named=True) if sizing.frozen else ():
        name = row["strategy"]
        found.append(Finding("frozen", f"{name} is held, not sold, although {_gap(row)}.", name))
    if sizing.missing:
        found.append(_unsized(candidates, sizing, limits))
    if candidates.forced.any():
        guessed = table.filter(candidates.forced > 0, pl.col("volatility").fill_null(0) == 0)
        if len(guessed):
            names = listing(guessed["strategy"].to_list())
            message = f"No record gives the volatility of {names}, so the median one is assumed."
            found.append(Finding("assumed_volatility", message))
    if sizing.terms == "capital" and (total := table["held"].sum()) > 1.05:
        message = f"`held` sums to {percent(float(total))} of capital; with returns, 0.2 means 20%."
        found.append(Finding("held", message))
    if limits.max_margin and sizing.terms == "contracts":
        blank = table.filter(candidates.credible, pl.col("margin").is_null())["strategy"].to_list()
        message = (
            f"The roster gives no margin for {listing(blank)}, so max_margin rules out buying."
        )
        found += [Finding("no_margin", message)] * bool(blank)
    return tuple(found)


def _unsized(candidates: Candidates, sizing: Sizing, limits: Limits) -> Finding:
    effects = {
        "max_margin is not applied": limits.max_margin,
        "the roster's caps are not applied": (candidates.table["cap"] > 0).any(),
        "a pinned or frozen holding counts as one equal position": candidates.forced.any(),
    }
    message = f"Weights are shares of risk: set {listing(sizing.missing)} to get contracts."
    if meanwhile := listing([effect for effect, applies in effects.items() if applies]):
        message += f" Until then, {meanwhile}."
    return Finding("unsized", message)
