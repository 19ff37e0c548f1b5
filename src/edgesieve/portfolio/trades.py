"""From what is held to what should be, with the reason for each change."""

from typing import Any

import polars as pl

from edgesieve.portfolio.allocation import Allocation

COLUMNS = {
    "strategy": pl.String,
    "current": pl.Float64,
    "target": pl.Float64,
    "change": pl.Float64,
    "amount": pl.Float64,  # the change in money, for returns with `capital`
    "reason": pl.String,
}


def overrides(roster: pl.DataFrame) -> pl.DataFrame:
    """The user's pins, caps and bans."""
    given = roster["pin"].is_not_null() | roster["cap"].is_not_null() | roster["ban"]
    return roster["strategy", "pin", "cap", "ban", "reason"].filter(given)


def ban_notes(roster: pl.DataFrame) -> pl.Series:
    """The reason to show for each banned strategy; null for the others."""
    why = pl.col("reason").fill_null("no reason given").str.strip_suffix(".")
    return roster.select(pl.when("ban").then(pl.format("The roster bans it: {}.", why))).to_series()


def trades(allocation: Allocation, strategies: pl.DataFrame) -> pl.DataFrame:
    """All that is or will be held: sales, which free margin, then purchases, then the rest.

    A target is null where it cannot be given in contracts.
    """
    reasons = dict(zip(strategies["strategy"], strategies["reason"], strict=True))
    positions, sizing, rows = allocation.positions, allocation.sizing, []
    money = sizing.capital if sizing.terms == "capital" else None
    for row in positions.iter_rows(named=True):
        name, current, target = row["strategy"], row["held"] or 0.0, row["target"]
        if current or target != 0:
            change = None if target is None else round(target - current, 12)
            amount = round(change * money, 2) if money and change is not None else None
            rows.append(
                (name, current, target, change, amount, _reason(row, change, reasons[name]))
            )
    rows.sort(key=lambda row: (not row[3], (row[3] or 0) > 0))
    return pl.DataFrame(rows, schema=COLUMNS, orient="row")


def _reason(row: dict[str, Any], change: float | None, standing: str) -> str:
    if change is None:
        return "Set `capital` and `target_volatility` to get its size in contracts."
    if not row["held"]:
        return f"Open. {standing}"
    if not row["target"]:
        return f"Close. {standing}"
    action = "Hold" if not change else "Add" if change > 0 else "Reduce"
    return f"{action}. {row['note'] or row['move']}"
