"""Which rows the report shows, so that its length does not grow with the universe."""

from collections import defaultdict
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from edgesieve.replay import Replay
from edgesieve.reports.formats import money, month
from edgesieve.result import Selection
from edgesieve.schemas.results import TIERS
from edgesieve.text import count, number, percent
from edgesieve.universe import Finding

Row = dict[str, Any]

SCORECARD_ROWS = 20
CHART_ROWS = 18
MATRIX_ROWS = 12


def holdings(selection: Selection) -> list[Row]:
    """The largest first."""
    return selection.holdings.sort("weight", descending=True, maintain_order=True).to_dicts()


def scored(selection: Selection) -> pl.DataFrame:
    """Holdings first, then by rank."""
    return selection.strategies.filter(pl.col("score").is_not_null())


def scorecard(selection: Selection) -> list[Row]:
    """Every holding, however many, and the best of the rest."""
    held = len(selection.holdings)
    listed = selection.strategies.filter(pl.col("score").is_not_null() | (pl.col("weight") > 0))
    return listed.head(max(SCORECARD_ROWS, held + 5)).to_dicts()


def best_of_the_rest(selection: Selection, most: int) -> list[Row]:
    """The best mix on offer, the rest of the watchlist, and then the best of the rejected."""
    rest = scored(selection).filter(pl.col("weight") <= 0)
    return (
        rest.sort(pl.col("mix") <= 0, pl.col("tier") != "watch", "rank")
        .head(max(most, 0))
        .to_dicts()
    )


def excluded(selection: Selection, most: int) -> list[Row]:
    return selection.strategies.filter(tier="excluded").head(most).to_dicts()


def tiers(selection: Selection) -> dict[str, int]:
    return {tier: int((selection.strategies["tier"] == tier).sum()) for tier in TIERS}


def tally(selection: Selection) -> dict[str, int]:
    """How many strategies pass each test."""
    table = scored(selection).select(
        scored=pl.len(),
        beat_luck=(pl.col("sharpe") > pl.col("luck_sharpe")).sum(),
        keep_sharpe=(pl.col("haircut_sharpe") > 0).sum(),
    )
    return table.row(0, named=True)


def warning_groups(selection: Selection, without: tuple[str, ...] = ()) -> list[list[Finding]]:
    """By kind, so that 400 stale files do not hide one duplicate.

    Those about a holding or the whole input come first.
    """
    groups, pressing = defaultdict(list), {None, *selection.holdings["strategy"]}
    for finding in sorted(selection.warnings, key=lambda finding: finding.strategy not in pressing):
        groups[finding.kind].append(finding)
    return [group for kind, group in groups.items() if kind not in without]


class Matrix(NamedTuple):
    names: list[str]
    cells: list[list[float]]  # sample correlations below the diagonal, shrunk ones above
    closest: tuple[str, str, float] | None  # among all of the mix


def correlations(selection: Selection) -> Matrix | None:
    """Of the mix's largest members; None for fewer than two."""
    record = selection.mix_record
    if not record or len(record.names) < 2:
        return None
    share = dict(selection.strategies.filter(pl.col("mix") > 0).select("strategy", "mix").rows())
    order = np.argsort([-share.get(name, 0.0) for name in record.names], kind="stable")
    shown = order[:MATRIX_ROWS]
    pairs = np.ix_(shown, shown)
    cells = np.tril(record.correlation[pairs]) + np.triu(record.shrunk_correlation[pairs], 1)
    apart = np.where(np.eye(len(order), dtype=bool), np.nan, record.correlation)
    closest = None
    if not np.isnan(apart).all():
        one, other = np.unravel_index(np.nanargmax(apart), apart.shape)
        closest = (record.names[one], record.names[other], float(apart[one, other]))
    return Matrix([record.names[place] for place in shown], cells.tolist(), closest)


def shade(correlation: float) -> str:
    """A cell's background: blue for moving together, amber for apart."""
    colour = "111, 156, 196" if correlation > 0 else "214, 158, 62"
    return f"rgba({colour}, {np.nan_to_num(abs(correlation)):.2f})"


class Scale(NamedTuple):
    """How the one-year cone is shown. For money P&L it comes in annual volatilities."""

    unit: Literal["share", "money", "vol"]
    factor: float = 1.0

    @property
    def basis(self) -> str:
        return "as sized" if self.unit == "money" else "fully deployed"

    def show(self, value: float) -> str:
        if self.unit == "vol":
            return f"{number(value, 1)} vol"
        return (
            percent(value, 1)
            if self.unit == "share"
            else money(float(f"{value * self.factor:.3g}"))
        )


def year_scale(selection: Selection) -> Scale:
    sizing = selection.sizing
    if selection.unit == "return":
        return Scale("share")
    if sizing.capital and sizing.volatility and selection.mix_is_held:
        return Scale("money", sizing.capital * sizing.volatility)
    return Scale("vol")


def record_amount(value: float, selection: Selection) -> str:
    return percent(value, 1) if selection.unit == "return" else money(value)


def frequency(selection: Selection) -> str:
    per_year = selection.periods_per_year
    names = {1: "yearly", 4: "quarterly", 12: "monthly", 52: "weekly"}
    pace = "daily" if per_year > 200 else names.get(per_year, f"{per_year}-a-year")
    return f"{pace} {'returns' if selection.unit == 'return' else 'money P&L'}"


def cash(selection: Selection) -> float:
    return max(1 - selection.deployed, 0.0)


def replay_in_words(replay: Replay) -> str:
    figures = replay.calibration
    return (
        f"Over {count(len(replay.steps), 'decision')} since {month(replay.steps[0].as_of)}, the "
        f"mix earned a Sharpe of {number(figures['outcome'])}, against a forecast of "
        f"{number(figures['forecast'])} and a naive figure of {number(figures['naive_sharpe'])}. "
        f"Equal weights earned {number(replay.rules['equal'].sharpe)}."
    )
