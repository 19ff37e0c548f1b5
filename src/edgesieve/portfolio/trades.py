"""From what is held to what should be, with the reason for each change."""

from typing import Any

import polars as pl

from edgesieve.portfolio.allocation import Positions
from edgesieve.schemas.results import TRADES

COLUMNS = {
    "strategy": pl.String,
    "current": pl.Float64,
    "target": pl.Float64,
    "change": pl.Float64,
    "amount": pl.Float64,  # the change in money, for returns with `capital`
    "reason": pl.String,
    "action": pl.String,
    "symbol": pl.String,
    "group": pl.String,
    "margin": pl.Float64,  # the money to post for the target
    "cut_level": pl.Float64,
}


def overrides(roster: pl.DataFrame) -> pl.DataFrame:
    """The user's pins, caps and bans."""
    given = roster["pin"].is_not_null() | roster["cap"].is_not_null() | roster["ban"]
    return roster["strategy", "pin", "cap", "ban", "reason"].filter(given)


def ban_notes(roster: pl.DataFrame) -> pl.Series:
    """The reason to show for each banned strategy; null for the others."""
    why = pl.col("reason").fill_null("no reason given").str.strip_suffix(".")
    return roster.select(pl.when("ban").then(pl.format("The roster bans it: {}.", why))).to_series()


def trades(described: Positions, strategies: pl.DataFrame, roster: pl.DataFrame) -> pl.DataFrame:
    """All that is or will be held: sales, which free margin, then purchases, then the rest.

    A target is null where it cannot be given in contracts.
    """
    positions, sizing, rows = described.table, described.sizing, []
    positions = positions.filter((positions["held"] > 0) | positions["target"].ne_missing(0))
    scored = _rows(strategies["strategy", "reason", "cut_level"], positions["strategy"])
    listed = _rows(roster["strategy", "symbol", "group", "margin"], positions["strategy"])
    money = sizing.capital if sizing.terms == "capital" else None
    for row in positions.iter_rows(named=True):
        name, current, target = row["strategy"], row["held"] or 0.0, row["target"]
        (standing, cut_level), (symbol, group, margin) = scored[name], listed[name]
        change = None if target is None else round(target - current, 12)
        amount = round(change * money, 2) if money and change is not None else None
        in_units = sizing.terms != "capital" and None not in (margin, target)
        action = _action(current, target, change)
        reason = _reason(action, row, standing)
        terms = (symbol, group, margin * target if in_units else None, cut_level)
        rows.append((name, current, target, change, amount, reason, action, *terms))
    rows.sort(key=lambda row: (not row[3], (row[3] or 0) > 0))
    return TRADES.validate(pl.DataFrame(rows, schema=COLUMNS, orient="row"))


def _rows(table: pl.DataFrame, names: pl.Series) -> dict[str, list[Any]]:
    wanted = table.filter(table["strategy"].is_in(names.implode()))
    return {name: rest for name, *rest in wanted.rows()}


def _action(current: float, target: float | None, change: float | None) -> str | None:
    if change is None:
        return None
    if not (current and target):
        return "Close" if current else "Open"
    return "Hold" if not change else "Add" if change > 0 else "Reduce"


def _reason(action: str | None, row: dict[str, Any], standing: str) -> str:
    if action is None:
        return "Set `capital` and `target_volatility` to get its size in contracts."
    return f"{action}. {standing if action in ('Open', 'Close') else row['note'] or row['move']}"
