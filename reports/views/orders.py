"""What to do: page one's table of positions, and the limits behind it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from edgesieve.portfolio.statement import Sizing, Usage
from edgesieve.reports.formats import money, rounded, shorten
from edgesieve.reports.views.report import Line, Report, Row, Tone
from edgesieve.reports.views.sheets import betas, ended_tone, how_often
from edgesieve.reports.views.strategies import best_of_the_rest
from edgesieve.text import UNDEFINED, chance, count, listing, number, percent

MOST_PRESENT = 20
ON_OFFER = 5  # strategies shown where none is advised
LIMITS = {
    "max_positions": "Positions",
    "max_correlation": "The closest pair",
    "max_weight": "One strategy",
    "max_group_weight": "One group",
    "max_symbol_weight": "One symbol",
    "cap": "The roster's cap",
    "evidence": "Capital that the verdict allows",
    "target_volatility": "Volatility, within what the verdict allows of the target",
    "max_margin": "Margin, as a share of capital",
    "capital": "Margin, as a share of capital",
}
ACTION_TONES: dict[str, Tone] = {"Open": "good", "Add": "good", "Reduce": "warn", "Close": "bad"}


class Column(NamedTuple):
    title: str  # on two lines
    show: Callable[[Row], str]
    tone: Callable[[Row], Tone] = lambda row: ""
    evidence: int = 0  # the higher, the sooner a narrow page leaves it to the sheets


class Position(NamedTuple):
    name: str
    cells: list[tuple[str, Tone]]
    reason: str


class Total(NamedTuple):
    name: str
    text: str


class Table(NamedTuple):
    columns: list[Column]
    blocks: list[tuple[list[Position], list[Total]]]


def closes(report: Report) -> list[Row]:
    """Those past their cut level first."""
    rows = [report.rows[name] for name, order in report.orders.items() if order["target"] == 0]
    return sorted(rows, key=lambda row: not row["past_cut"])


def table(
    report: Report, most_held: int, most_closed: int, most_evidence: int, *, reasons: bool
) -> Table:
    held, closed, columns = report.holdings, closes(report), _columns(report)
    kept = sorted(column.evidence for column in columns if column.evidence)[:most_evidence]
    columns = [column for column in columns if column.evidence in (0, *kept)]
    offered = [] if held else best_of_the_rest(report, ON_OFFER, but=closed[:most_closed])

    def positions(rows: list[Row]) -> list[Position]:
        return [
            Position(
                report.short(row["strategy"]),
                [(column.show(row), column.tone(row)) for column in columns],
                report.say(row["reason"], 280) if reasons else "",
            )
            for row in rows
        ]

    totals = []
    if smaller := held[most_held:]:
        share = percent(sum(row["weight"] for row in smaller), 1)
        totals += [Total(count(len(smaller), "smaller holding"), f"{share}, in the workbook.")]
    if unlisted := closed[most_closed:]:
        name = f"Close {len(unlisted):,}{' more' * bool(most_closed)}"
        fallen = sum(bool(row["past_cut"]) for row in unlisted)
        why = f"Past the cut level: {fallen:,}. " * bool(fallen)
        where = f"{why}See “What to do”; the workbook has every order."
        names = listing([report.short(row["strategy"]) for row in unlisted])
        totals += [Total(name, where if unlisted[2:] else names)]
    blocks = [
        (
            positions([*held[:most_held], *closed[:most_closed]]),
            [*totals, *_cash(report, bool(offered))],
        )
    ]
    return Table(columns, blocks + [(positions(offered), [])] * bool(offered))


def _columns(report: Report) -> list[Column]:
    sizing, columns = report.selection.sizing, []

    def order(row: Row, field: str) -> object:
        return report.orders.get(row["strategy"], {}).get(field)

    def size(value: object) -> str:
        return sizing.show(value if isinstance(value, float) and value else None)

    def action(row: Row) -> str:
        return str(order(row, "action") or UNDEFINED)

    if report.orders:
        title = "Contracts\nnow" if report.in_money else "Weight\nnow"
        columns += [
            Column("Order", action, lambda row: ACTION_TONES.get(action(row), "")),
            Column(title, lambda row: size(order(row, "current"))),
        ]
    if any(row["units"] for row in report.holdings):
        columns += [Column("Target\ncontracts", lambda row: size(row["units"]), lambda _: "key")]
    if report.holdings:
        title = "Weight" if report.in_money else "Target\nweight"
        sized = any(row["units"] for row in report.holdings)
        tone: Tone = "" if sized else "key"
        columns += [
            Column(title, lambda r: percent(r["weight"] or None, 1), lambda _: tone, 8 * sized)
        ]
    if any(row["amount"] for row in report.holdings):
        columns += [Column("Amount", lambda row: money(row["amount"] or None))]
    if benchmarks := report.selection.basis.benchmarks:
        beta = f"Beta to\n{shorten(benchmarks[0], 10)}"
        columns += [
            Column("Alpha\na year", lambda row: report.cell(row["alpha"]), evidence=5),
            Column(beta, lambda row: betas(report, row)[0], evidence=4),
        ]
    ratio = report.ratio_word
    return [
        *columns,
        Column(f"{ratio}\nin record", lambda row: number(row["sharpe"]), evidence=7),
        Column(f"{ratio}\nexpected", lambda row: number(row["expected_sharpe"]), evidence=1),
        Column("Chance of\nan edge", lambda r: chance(r["edge_probability"]), evidence=3),
        Column("Chance it\nhas ended", lambda r: chance(r["ended_probability"]), ended_tone, 6),
        Column("Drawdown\nnow", lambda row: report.loss(row["drawdown"]), _past_cut, 2),
        Column("Cut\nlevel", lambda row: report.loss(row["cut_level"]), _past_cut),
    ]


def _past_cut(row: Row) -> Tone:
    return "bad" if row["past_cut"] else ""


def _cash(report: Report, before_offers: bool) -> list[Total]:
    selection = report.selection
    if selection.deployed >= 0.9995:
        return []
    why = {
        "strong": "The limits leave no room for more.",
        "weak": "Held back until the evidence is stronger, or by the limits.",
        "none": "No mix is likely enough to have an edge. Longer records may change that.",
    }[selection.verdict]
    if not selection.forecast:
        why = "No strategy is eligible for money."
    elif before_offers:
        why += " The best on offer:"
    name = f"{'Reserve' if report.in_money else 'Cash'} {percent(1 - selection.deployed, 1)}"
    return [Total(name, why)]


def lines(report: Report) -> Iterator[Line]:
    """What goes under the table."""
    if years := [row["cut_years"] for row in report.holdings if row["cut_years"]]:
        each = " for one contract" * report.in_money
        yield Line(
            "When to cut",
            f"Switch a holding off when its drawdown{each} reaches its cut level. "
            f"A healthy one gets there {how_often(min(years), max(years))}.",
        )
    for finding in report.selection.warnings:
        if finding.kind == "unsized":
            yield Line("Not sized", finding.message, "warn")


def breaches(report: Report) -> str:
    def told(usage: Usage) -> str:
        limit = "what the verdict allows" if usage.setting == "evidence" else usage.label
        return f"{limit} at {usage.show(usage.used)} against {usage.show(usage.limit)}"

    if not (broken := [told(usage) for usage in report.selection.sizing.breaches]):
        return ""
    return (
        f"Pinned or frozen holdings break {listing(broken, 5)}. Nothing is added to those limits."
    )


def in_words(report: Report) -> str:
    selection, actions = report.selection, [order["action"] for order in report.orders.values()]
    if not report.orders:
        unknown = "No roster says what is held, so the workbook's orders start from nothing."
        return unknown if selection.deployed else "Nothing is to be held."
    if set(actions) == {"Hold"}:
        return "There are no orders: keep what is held."
    verbs = {"Close": "close", "Reduce": "reduce", "Add": "add to", "Open": "open", "Hold": "keep"}
    parts = [f"{verb} {actions.count(name):,}" for name, verb in verbs.items() if name in actions]
    turnover = selection.sizing.turnover
    share = f" That turns over {percent(turnover)} of the book." * bool(turnover)
    return f"{listing(parts, len(verbs)).capitalize()}.{share}" if parts else ""


class Present(NamedTuple):
    name: str
    figures: list[str]
    added: str
    tone: Tone
    order: str


def present(report: Report) -> list[Present]:
    """What is held now, from what adds the most. Of a long list, the two ends."""
    book, show = report.selection.books.held, report.selection.sizing.show
    parts = {part.strategy: part for part in book.holdings} if book else {}
    held = [name for name, order in report.orders.items() if order["current"]]
    names = [name for name in dict.fromkeys([*parts, *held]) if name in held]
    if len(names) > MOST_PRESENT:
        names = names[: MOST_PRESENT // 2] + names[-MOST_PRESENT // 2 :]
    rows = []
    for name in names:
        order, part = report.orders[name], parts.get(name)
        figures = [show(order["current"]), show(order["target"])]
        risk, profit, added = (
            (part.risk_share, part.profit, part.sharpe_added) if part else [None] * 3
        )
        figures += [percent(risk), report.cell(rounded(profit))]
        tone: Tone = "bad" if round(added or 0, 2) < 0 else ""
        plain = order["action"] == "Hold" and name not in report.selection.sizing.frozen
        said = "Hold." if plain else report.say(order["reason"], 220)
        rows.append(Present(report.short(name), figures, number(added), tone, said))
    return rows


def present_note(report: Report) -> str:
    held = sum(bool(order["current"]) for order in report.orders.values())
    ends = f" These are the two ends of {held:,}; the workbook has all." * (held > MOST_PRESENT)
    return f"What a holding adds is the book's forecast {report.ratio}, less that without it.{ends}"


def limits_in_words(sizing: Sizing) -> str:
    if sizing.breaches:
        return f"Pinned or frozen holdings break {count(len(sizing.breaches), 'limit')}"
    binding = list(dict.fromkeys(usage.setting for usage in sizing.binding))
    if not binding:
        return "Every limit holds, and none binds"
    names = ["the verdict" if setting == "evidence" else setting for setting in binding]
    return f"Every limit holds; {listing(names, 8)} {'binds' if len(names) == 1 else 'bind'}"


def limits(sizing: Sizing) -> list[tuple[Usage, str, Tone]]:
    """Each with its state: breaches first, then those that bind."""
    return [
        (usage, "broken", "bad") if usage.breached else (usage, "binds" * usage.binds, "key")
        for usage in sorted(sizing.limits, key=lambda usage: (not usage.breached, not usage.binds))
    ]


def override(row: Row, sizing: Sizing) -> str:
    if row["ban"]:
        return "Banned"
    if row["pin"] is not None:
        return f"Pinned at {sizing.show(row['pin'])}"
    return f"Capped at {sizing.show(row['cap'])}"
