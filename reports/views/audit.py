"""The audit's findings: on page one, on each strategy's sheet and in the appendix."""

from collections import defaultdict
from typing import NamedTuple

from edgesieve.audit.backtests import LEVEL, Backtests
from edgesieve.audit.null_distribution import Best
from edgesieve.audit.research import Audit
from edgesieve.audit.surfaces import Surface
from edgesieve.ingest.trials import Log
from edgesieve.portfolio.reasons import CORE_DSR
from edgesieve.reports.views.report import Fact, Report, Tone
from edgesieve.text import UNDEFINED, listing, number, percent

CHOSEN, WATCHED = 8, 2  # rows of the table
LONGEST_WAIT, MOST_TRIALS = 600, 1e9


def doubts(report: Report) -> str:
    """The holdings that the audit would have someone look at."""
    if not (audit := report.audit):
        return ""
    found = {
        "Clearly below the backtest": audit.backtests.held_and_worse if audit.backtests else [],
        "Too smooth, or hanging on a few periods": audit.records.held_and_flagged,
        "Far better than the same rule with nearby settings": audit.held_peaks,
    }
    return " ".join(f"{doubt}: {listing(names, 2)}." for doubt, names in found.items() if names)


def wait_in_words(report: Report) -> str:
    """Where nothing is advised: when the best on offer might be."""
    if report.holdings or not report.audit:
        return ""
    rows = (row for row in report.audit.waiting.shown(0, 20) if row["to_core"])
    waits = [
        f"{row['strategy']}, {_months(row['to_core'])}"
        for row in rows
        if report.rows.get(row["strategy"], {}).get("eligible")
    ]
    told = "Months more for a record to stand clear of luck, at its present pace"
    return f"{told}: {'; '.join(waits[:3])}." if waits else ""


def remarks(report: Report) -> defaultdict[str, list[str]]:
    """Each strategy's warning signs."""
    said: defaultdict[str, list[str]] = defaultdict(list)
    if not (audit := report.audit):
        return said
    if audit.backtests:
        worse = audit.backtests.strategies.filter(agreement="worse")
        for name, before in worse.select("strategy", "backtest").iter_rows():
            said[name] += [f"It is clearly below its backtest's ratio of {number(before)}."]
    for flag in audit.records.flags:
        said[flag.strategy] += [flag.message]
    for name in audit.held_peaks:
        said[name] += ["It is an isolated peak: the same rule with nearby settings does far worse."]
    return said


def luck_title(best: Best) -> str:
    side = "beyond" if best.sharpe > best.high else "within" if best.sharpe >= best.low else "below"
    return f"That record is {side} luck's usual range"


class Hurdles(NamedTuple):
    heads: list[str]
    rows: list[tuple[str, list[tuple[str, Tone]]]]


def hurdles(report: Report, audit: Audit) -> Hurdles:
    """All that the audit says of each chosen or watched strategy, in one table."""
    counts = {holding.strategy: holding for holding in audit.counts.holdings}
    earned = audit.hurdles.strategies.to_dicts() if audit.hurdles else []
    profits, rows = {row["strategy"]: row for row in earned}, []
    monthly = report.cell if report.in_money else lambda share: percent(share, 2)
    for wait in audit.waiting.shown(CHOSEN, max(WATCHED, 8 - len(report.holdings))):
        name = wait["strategy"]
        own, count, profit = report.rows.get(name, {}), counts.get(name), profits.get(name, {})
        figures = [
            *(number(own.get(f"haircut_{test}")) for test in ("bonferroni", "sharpe", "bhy")),
            _trials(count.fails_at, audit.counts.fewest) if count else UNDEFINED,
            number(wait["record"], 0),
            _months(wait["min_track_record"]),
            _months(wait["to_core"]),
            monthly(profit.get("hurdle")),
        ]
        short = profit and profit["monthly"] < profit["hurdle"]
        cells: list[tuple[str, Tone]] = [(figure, "") for figure in figures]
        rows.append((name, [*cells, (monthly(profit.get("monthly")), "warn" if short else "")]))
    titles = [
        *(f"After {test}" for test in ("Bonferroni", "Holm", "BHY")),
        "Fails from trial",
        "Months of record",
        "Months needed",
        f"Months to DSR {CORE_DSR}",
        "Profit hurdle",
        "Mean month",
    ]
    return Hurdles(["Strategy", *(f">{title}" for title in titles)], rows)


def _trials(trials: int | None, fewest: int) -> str:
    if trials is None or trials > MOST_TRIALS:
        return "never"
    return "any" if trials == fewest else f"{trials:,}"


def _months(wait: int | None) -> str:
    if wait is None:
        return "never"
    return f"over {LONGEST_WAIT}" if wait > LONGEST_WAIT else str(wait or "reached")


def foretold(report: Report, backtests: Backtests) -> list[tuple[str, str, Tone, str, str]]:
    """Each figure's name, rank correlation and its tone, and its median before and after."""
    rows: list[tuple[str, str, Tone, str, str]] = []
    for name, figure in backtests.predictions.items():
        show = {"sharpe": number, "drawdown": report.loss}.get(name, report.amount)
        title = report.ratio_title if name == "sharpe" else name.capitalize()
        tone: Tone = "" if figure.p_value < LEVEL else "muted"
        rows.append(
            (title, number(figure.correlation), tone, show(figure.before), show(figure.after))
        )
    return rows


def funnel(log: Log) -> list[Fact]:
    return [
        Fact(stage.capitalize(), f"{reached:,}", "got this far" if place else "in the log")
        for place, (stage, reached) in enumerate(log["funnel"].items())
    ]


def surface_caption(surface: Surface) -> str:
    shaded = "Darker is better; the figures are each column's highest, and the lowest of all. "
    pooled = "A cell of several variants shows their median. "
    return (
        shaded * (len(surface.levels) > 1)
        + pooled * (surface.picture.size < surface.variants)
        + "A plateau shows that the parameters matter little, not that the rule has an edge."
    )
