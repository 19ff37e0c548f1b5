"""Which strategies the report shows, so that its length does not grow with the universe."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl
from markupsafe import Markup, escape

from edgesieve.reports.views import sheets
from edgesieve.reports.views.report import Line, Report, Row
from edgesieve.result import Selection
from edgesieve.schemas.results import TIERS
from edgesieve.text import chance, count, listing, number, percent

MOST_SHEETS, RUNNERS_UP, FEWEST_SHEETS = 30, 2, 6
OTHERS, BLOCKED, EXCLUDED = 12, 6, 5


def total(selection: Selection) -> int:
    """A benchmark is no strategy."""
    return int((selection.strategies["status"] != "benchmark").sum())


def scored(selection: Selection) -> pl.DataFrame:
    return selection.strategies.filter(pl.col("score").is_not_null())


def best_of_the_rest(report: Report, most: int, but: Sequence[Row] = ()) -> list[Row]:
    """The best mix on offer, the rest of the watchlist, and then the best of the rejected."""
    taken = {row["strategy"] for row in (*report.holdings, *but)}
    rest = [row for name, row in report.rows.items() if name not in taken and row["rank"]]
    return sorted(
        rest, key=lambda row: (row["mix"] <= 0, not row["eligible"], row["tier"] != "watch")
    )[:most]


def with_sheets(report: Report) -> list[Row]:
    """The holdings, what is to be closed for passing its cut level, and the best of the rest."""
    orders = (report.rows[name] for name in report.orders)
    cut = [row for row in orders if row["past_cut"] and not row["weight"]][:FEWEST_SHEETS]
    shown = [*report.holdings[:MOST_SHEETS], *cut]
    return shown + best_of_the_rest(report, max(RUNNERS_UP, FEWEST_SHEETS - len(shown)), but=cut)


def others(report: Report) -> list[Row]:
    """The holdings that have no sheet in the PDF, and the next in line."""
    blocked = [{"strategy": each.strategy} for each in report.selection.sizing.blocked[:BLOCKED]]
    told = [*with_sheets(report), *blocked]
    return report.holdings[MOST_SHEETS:] + best_of_the_rest(report, OTHERS, but=told)


def excluded(report: Report) -> list[Line]:
    """What was not scored: a line for each of the commonest reasons."""
    table = report.selection.strategies.filter(pl.col("status") != "benchmark", tier="excluded")
    groups = table.group_by("reason", maintain_order=True).agg("strategy").rows()
    groups.sort(key=lambda group: -len(group[1]))
    said = [report.say(f"{listing(names, 2)}. {reason}") for reason, names in groups[:EXCLUDED]]
    if rest := sum(len(names) for _, names in groups[EXCLUDED:]):
        said += [f"And {rest:,} more, in scores.csv."]
    return [Line("" if place else "Not scored", text, "warn") for place, text in enumerate(said)]


class Column(NamedTuple):
    title: str
    look: str = "n"


def columns(report: Report) -> list[Column]:
    """Of the screen's table. A narrow screen hides the later ones."""
    ratio = report.ratio_word
    figures = ["Weight", f"{ratio} in record", f"{ratio} expected", "Edge", "Score"]
    return [
        Column("Strategy", ""),
        Column("Tier", ""),
        *map(Column, [*figures, "DSR", "Stability"]),
    ]


def table(report: Report) -> Iterator[tuple[sheets.Card, Markup]]:
    """Each listed strategy's sheet, and the cells of its row after its name."""
    for card in sheets.cards(report, list(report.rows.values()), 70):
        row = card.row
        cells = [
            row["tier"],
            percent(row["weight"] or None, 1),
            *(number(row[name]) for name in ("sharpe", "expected_sharpe")),
            chance(row["edge_probability"]),
            *(number(row[name]) for name in ("score", "dsr", "stability")),
        ]
        yield card, Markup("".join(f"<td>{escape(cell)}</td>" for cell in cells))


def listed_in_words(report: Report) -> str:
    listed, every = len(report.rows), len(report.selection.strategies)
    part = f"These are the best {listed:,} of {every:,}; scores.csv has all. " * (every > listed)
    return f"{part}Choose a name to open its sheet."


def tiers_in_words(selection: Selection) -> str:
    own = selection.strategies.filter(pl.col("status") != "benchmark")
    tiers = dict(own["tier"].value_counts().rows())
    parts = [f"{tiers[tier]:,} {tier}" for tier in TIERS if tier in tiers]
    told = listing(parts, len(TIERS)).replace(" watch", " on watch")
    return f"{count(len(own), 'strategy', 'strategies')}: {told}."


def luck_in_words(selection: Selection) -> str:
    search = selection.reselection
    if selection.trials == 1 or not search.decay > 0:
        return ""
    return (
        f"The best of {count(selection.trials, 'trial')} owes something to luck. When the search "
        f"is simulated again from the model, its winner shows {number(search.winner_observed)} and "
        f"truly has {number(search.winner_true)}: an expected decay of {percent(search.decay)}. "
        "Each record is marked down in that way before it is given money."
    )


def tests_in_words(selection: Selection) -> str:
    table = scored(selection)
    lucky, left = (
        (table["sharpe"] > table["luck_sharpe"]).sum(),
        (table["haircut_sharpe"] > 0).sum(),
    )
    return (
        f"Of {count(len(table), 'scored strategy', 'scored strategies')}, {lucky or 'none'} beat "
        f"the best that luck would give in {count(selection.trials, 'trial')}, and "
        f"{left or 'none'} kept anything after the haircut."
    )


def dominance_in_words(selection: Selection) -> str:
    assert selection.cross_validation
    test = selection.cross_validation.dominance
    if test.first_order:
        return "The winner beats a random pick at every level (first-order dominance)."
    if test.second_order:
        return "The winner beats a random pick for the risk-averse (second-order dominance)."
    return "The winner does not strictly dominate a random pick."
