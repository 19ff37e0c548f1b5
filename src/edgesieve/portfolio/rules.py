"""The rules that keep money from a strategy whatever its score: its cut level, and the user's own.

They act before the shortlist, through what the roster can already say: a strategy that is not held
becomes ineligible, and a holding is capped at what is held, or at nothing. A pin overrules them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from edgesieve.portfolio.allocation import Positions
from edgesieve.portfolio.cut_levels import cut_levels
from edgesieve.settings.limits import Limits
from edgesieve.text import amount, count, listing
from edgesieve.universe import Finding, Universe

CHECKED = 500  # of the best strategies, and of the best ideas: no others can be shortlisted
DAYS_A_MONTH = 365.25 / 12
SHORT_MONTH = 0.15  # a record that lacks only a weekend or a holiday has served its months
QUOTED = (
    "place", "strategy", "held", "pin", "rule", "months", "drawdown", "cut_level", "past_cut",
    "capped", "decisive",
)  # fmt: skip


@dataclass(frozen=True)
class Ruling:
    """`table` is the scorecard with the columns of `cut_levels`, and the `rule` that bars each."""

    table: pl.DataFrame
    open_table: pl.DataFrame  # for the shortlist: what was not checked is not eligible
    universe: Universe  # for the shortlist: its roster has the rules' caps
    reasons: dict[int, str]  # by place in the universe
    capped: dict[str, str]  # the same for the holdings, by name
    fallen: list[dict[str, Any]]  # what is held or pinned and past its level, the furthest first
    findings: tuple[Finding, ...]

    def explain(self, described: Positions) -> Positions:
        """The positions in the rules' own words: their caps are not the roster's."""
        if not (self.capped or self.fallen or self.findings):
            return described
        positions, sizing = described.table, described.sizing
        usual = positions["strategy", "note"].rows()
        notes = pl.Series("note", [self.capped.get(name, note) for name, note in usual], pl.String)
        limits = (u for u in sizing.limits if u.setting != "cap" or u.subject not in self.capped)
        kept = set(positions.filter(pl.col("weight") > 0)["strategy"])
        alarms = (
            _past_cut(row, row["strategy"] in kept, self.universe.unit) for row in self.fallen
        )
        return replace(
            described,
            table=positions.with_columns(notes),
            sizing=replace(sizing, limits=tuple(limits)),
            findings=(*alarms, *self.findings, *described.findings),
        )


def apply_rules(
    scorecard: pl.DataFrame,
    universe: Universe,
    limits: Limits,
    levels_of: Callable[..., pl.DataFrame] = cut_levels,
) -> Ruling:
    """`scorecard` has a row for each of the universe's strategies."""
    table = scorecard.hstack(universe.roster["held", "pin", "cap", "ban"])
    checked = _within_reach(table)
    levels = levels_of(universe, checked.arg_true().to_numpy(), limits.quit_drawdown)
    if not checked.all():
        levels = levels.select(pl.all().gather((checked.cum_sum() - 1).set(~checked, None)))
    days = (pl.col("last_date") - pl.col("first_date")).dt.total_days()
    months = (days / DAYS_A_MONTH + 12 / universe.periods_per_year + SHORT_MONTH).fill_null(0)
    own_level = pl.col("backtest_drawdown").is_not_null() & bool(limits.quit_drawdown)
    rule, held = pl.col("rule"), pl.col("held").fill_null(0.0)
    barred = rule.is_not_null() & (pl.col("pin").fill_null(0.0) == 0)
    most = pl.when(rule == "cut_level").then(held).otherwise(0.0)
    table = table.hstack(levels).with_columns(
        months=months.floor(),
        rule=pl.when(pl.col("past_cut") & own_level)
        .then(pl.lit("quit_drawdown"))
        .when((months < (limits.min_months or 0)) & (pl.col("status") == "candidate"))
        .then(pl.lit("min_months"))
        .when("past_cut")
        .then(pl.lit("cut_level")),
    )
    wanted = ~pl.col("ban") & (pl.col("status") != "retired")
    frozen = (pl.col("stale") | pl.col("score").is_null()) & (most > 0)  # not added to as it is
    capped = barred & wanted & ~frozen & (held > 0) & (most <= pl.col("cap")).fill_null(True)
    table = table.with_columns(
        capped=capped,
        cap=pl.when(capped).then(most).otherwise("cap"),
        eligible=pl.col("eligible") & ~(barred & (most == 0)),
        # Where a strategy would get nothing anyway, the usual reason is the plainer one.
        decisive=barred & (capped | pl.col("eligible") & (pl.col("sharpe") > 0)),
    )
    ruled = table[[*scorecard.columns, *levels.columns, "rule"]]
    rows = table.with_row_index("place").filter(rule.is_not_null()).select(QUOTED).to_dicts()
    reasons = {row["place"]: _reason(row, universe.unit, limits) for row in rows if row["decisive"]}
    fallen = [row for row in rows if row["past_cut"] and (row["held"] or row["pin"])]
    return Ruling(
        table=ruled,
        open_table=ruled.with_columns(eligible=ruled["eligible"] & checked),
        universe=replace(universe, roster=universe.roster.with_columns(table["cap"])),
        reasons=reasons,
        capped={row["strategy"]: reasons[row["place"]] for row in rows if row["capped"]},
        fallen=sorted(fallen, key=lambda row: -row["drawdown"] / row["cut_level"]),
        findings=tuple(_without_backtest(table, limits)),
    )


def _within_reach(table: pl.DataFrame) -> pl.Series:
    """A sweep of 100,000 variants need not pay for the levels of those far down its ranks."""
    if len(table) <= CHECKED:
        return pl.repeat(True, len(table), eager=True)
    rank = pl.when("eligible").then("rank")
    leader = pl.when(rank == rank.min().over("cluster")).then(rank)
    near = (rank.rank() <= CHECKED) | (leader.rank() <= CHECKED)
    return table.select((near | (pl.col("held") > 0) | (pl.col("pin") > 0)).fill_null(False))[:, 0]


def _fall(row: dict[str, Any], unit: str) -> str:
    now, level = (amount(-row[name], unit) for name in ("drawdown", "cut_level"))
    each = " a contract" * (unit == "pnl")
    still = "still " * (row["drawdown"] > row["cut_level"])
    return f"went past its cut level of {level}{each}, and is {still}{now} below its peak"


def _reason(row: dict[str, Any], unit: str, limits: Limits) -> str:
    if row["rule"] == "min_months":
        served = count(int(row["months"]), "month")
        return f"It has {served} of incubation, and your min_months asks for {limits.min_months}."
    if row["rule"] == "quit_drawdown":
        return f"It {_fall(row, unit)}, so your quit_drawdown allows it no money."
    return f"It {_fall(row, unit)}, so it gets no new money."


def _past_cut(row: dict[str, Any], kept: bool, unit: str) -> Finding:
    action = "It gets no new money; to close it, ban it in the roster" if kept else "Close it"
    if row["pin"]:
        action = "Your pin overrules the level"
    return Finding("past_cut", f"{row['strategy']} {_fall(row, unit)}. {action}.", row["strategy"])


def _without_backtest(table: pl.DataFrame, limits: Limits) -> list[Finding]:
    if not limits.quit_drawdown:
        return []
    lacking = table.filter(pl.col("backtest_drawdown").is_null(), pl.col("cut_level").is_not_null())
    names = lacking.filter(status="candidate")["strategy"].to_list()
    message = (
        f"quit_drawdown cannot apply to {listing(names)}, for want of a backtest with a drawdown: "
        "the usual cut level stands in, which closes nothing."
    )
    return [Finding("no_backtest", message)] * bool(names)
