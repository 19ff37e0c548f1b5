"""Page one: what happened, what to do, why, and what could go wrong."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from edgesieve.forecast.forecaster import Forecast
from edgesieve.forecast.verdict import WORTHWHILE_SHARPE
from edgesieve.reports.views import audit, orders, replay, risk, strategies, warnings
from edgesieve.reports.views.report import Fact, Line, Report
from edgesieve.text import chance, count, number

VERDICTS = {"strong": "strong evidence", "weak": "weak evidence", "none": "nothing proven yet"}
CHANGES = "Changes"  # the one notice of the history that is no alarm
# Page one says these in other places.
SAID_ELSEWHERE = ("past_cut", "breach", "unsized")


class Fit(NamedTuple):
    """How much page one shows. What it leaves out stands in later sections."""

    points: float = 7.0  # the size of the type
    holdings: int = 25
    closes: int = 0
    reasons: bool = False
    evidence: int = 9  # columns, which the sheets have too
    warnings: int = 1
    minor: bool = True
    letters: int = 600  # of one line
    dense: bool = False  # with less space between the lines

    @property
    def look(self) -> str:
        return "dense" if self.dense else "roomy" if self.points >= 8 else ""


# From the roomiest to the tightest.
FITS = (
    Fit(9.2, closes=7, reasons=True, warnings=4),
    Fit(8.2, closes=7, reasons=True, warnings=3),
    Fit(7.4, closes=8, reasons=True, warnings=2),
    Fit(7.8, closes=10, warnings=2),
    Fit(closes=10, warnings=2),
)
CROWDED = (
    Fit(closes=6, warnings=2, dense=True),
    Fit(closes=3, evidence=4, dense=True),
    Fit(evidence=4, minor=False, holdings=20, dense=True),
    Fit(evidence=2, minor=False, holdings=20, letters=420, warnings=0, dense=True),
    Fit(evidence=0, minor=False, holdings=20, letters=260, warnings=0, dense=True),
    Fit(evidence=0, minor=False, holdings=10, letters=260, warnings=0, dense=True),
    Fit(evidence=0, minor=False, holdings=3, letters=160, warnings=0, dense=True),
)
ON_SCREEN = Fit(holdings=100, closes=10, reasons=True, warnings=3)
# In points: the page's width, and its height less the masthead, the terms and the notice.
WIDTH, ROOM = 504, 635


class PageOne(NamedTuple):
    alarms: list[Line]
    happened: list[Line]
    verdict: str
    table: orders.Table
    to_do: list[Line]
    facts: list[Fact]
    why: list[Line]
    risks: list[Line]


def page_one(report: Report, fit: Fit) -> PageOne:
    def fitted(lines: Iterator[Line]) -> list[Line]:
        kept = (line for line in lines if line.text and (fit.minor or not line.minor))
        return [line._replace(text=report.say(line.text, fit.letters)) for line in kept]

    return PageOne(
        alarms=sorted(fitted(_alarms(report)), key=lambda line: line.tone != "bad"),
        happened=fitted(_happened(report)),
        verdict=VERDICTS[report.selection.verdict],
        table=orders.table(report, fit.holdings, fit.closes, fit.evidence, reasons=fit.reasons),
        to_do=fitted(orders.lines(report)),
        facts=_facts(report),
        why=fitted(_why(report)),
        risks=fitted(_risks(report, fit.warnings)),
    )


def fits(report: Report) -> tuple[Fit, ...]:
    """From the first that is likely to fit. Only a layout can tell, and a layout is slow."""
    likely = (at for at, fit in enumerate(FITS) if _height(page_one(report, fit), fit) <= ROOM)
    return FITS[next(likely, len(FITS)) :] + CROWDED


def _height(page: PageOne, fit: Fit) -> float:
    """A rough count of ems, at half an em a letter."""
    letters = 2.05 * (WIDTH / fit.points - 9)
    lines = (*page.alarms, *page.happened, *page.to_do, *page.why, *page.risks)
    ems = 26 + 2.7 * bool(page.happened) + 1.5 * bool(page.alarms)
    ems += sum(0.65 + 1.3 * math.ceil(len(line.text) / letters) for line in lines)
    for_names = WIDTH / fit.points - sum(_width(column.title) for column in page.table.columns)
    for positions, totals in page.table.blocks:
        names = sum(math.ceil(0.56 * len(each.name) / max(for_names, 1)) for each in positions)
        ems += 1.3 * names + (0.5 + 1.15 * fit.reasons) * len(positions) + 1.8 * len(totals)
    return ems * fit.points


def _width(title: str) -> float:
    return 0.9 + 0.5 * max(6, *map(len, title.split("\n")))


def basis(report: Report) -> str:
    """What was judged."""
    selection = report.selection
    judged = count(strategies.total(selection), "strategy", "strategies")
    return f"{judged} from {count(selection.trials, 'trial')}, in {report.data}. " + report.say(
        selection.basis_in_words, 400
    )


def _alarms(report: Report) -> Iterator[Line]:
    if report.history:
        for notice in report.history.for_page_one:
            if notice.label != CHANGES:
                yield Line(notice.label, notice.text, notice.tone or "warn")
    elif fallen := [f.message for f in report.selection.warnings if f.kind == "past_cut"]:
        more = f" So have {len(fallen) - 3:,} more." * (len(fallen) > 3)
        yield Line("Past its cut level", " ".join(fallen[:3]) + more, "bad")
    if breaches := orders.breaches(report):
        yield Line("Over a limit", breaches, "bad")


def _happened(report: Report) -> Iterator[Line]:
    if not (history := report.history):
        return
    for label, result in (("Last advice", history.result), ("Earlier advice", history.superseded)):
        if result:
            yield Line(label, result.in_words, "warn" if "below" in result.standing else "")
    for notice in history.notices:
        if notice.label == CHANGES:
            yield Line(notice.label, notice.text, minor=True)


def _facts(report: Report) -> list[Fact]:
    selection = report.selection
    if not (forecast := selection.forecast):
        return []
    ideas = round(selection.effective_trials)
    return [
        Fact(
            f"Forecast {report.ratio}",
            number(forecast.sharpe),
            f"80% interval: {number(forecast.low)} to {number(forecast.high)}",
            "key",
        ),
        Fact("In its record", number(forecast.naive_sharpe), "chosen with hindsight"),
        Fact(
            "Chance of an edge",
            chance(forecast.edge_probability),
            f"a true ratio above {WORTHWHILE_SHARPE}",
        ),
        Fact(
            "Trials allowed for",
            f"{selection.trials:,}",
            count(ideas, "distinct idea") if ideas < selection.trials else "discards included",
        ),
    ]


def _why(report: Report) -> Iterator[Line]:
    selection = report.selection
    if not selection.forecast:
        yield Line("Forecast", selection.forecast_in_words)
    elif selection.forecast.faded:
        yield Line("Fading", _fading(selection.forecast), "warn")
    yield Line("Benchmark", selection.exposure_in_words or "")
    yield Line("Your book", selection.books.in_words or "")
    if report.replay:
        yield Line("Replay", replay.in_words(report.replay))
    if report.audit:
        yield Line("Trial count", report.audit.counts.in_words)
    yield Line("How long", audit.wait_in_words(report), minor=True)
    yield Line("Ranking", selection.pbo_in_words, minor=True)
    yield Line("More positions", selection.wider_in_words or "", "warn", minor=True)


def _fading(forecast: Forecast) -> str:
    recent, ended = number(forecast.recent_sharpe), chance(forecast.ended_probability)
    return (
        f"The latest part of the record shows {recent}. The forecast allows for a chance of "
        f"{ended} that a holding's edge has ended."
    )


def _risks(report: Report, most_warnings: int) -> Iterator[Line]:
    yield Line("The next year", risk.year_in_words(report))
    yield Line("Capital", risk.capital_in_words(report))
    yield Line("Check", audit.doubts(report), "warn", minor=True)
    groups = warnings.groups(report.selection, without=SAID_ELSEWHERE)
    for first, *like in groups[:most_warnings]:
        more = f" And {len(like):,} more like it." * bool(like)
        yield Line("Warning", report.say(first.message, 300) + more, "warn")
    if groups[most_warnings:]:
        total = count(sum(map(len, warnings.groups(report.selection))), "warning")
        yield Line("Warnings", f"The run gave {total} in all: see “{warnings.TITLE}”.", "warn")
    elif not groups and not any(_alarms(report)):
        yield Line("Data", "No warnings about the data.", minor=True)
