"""A strategy's sheet: its curve, its results, its risk against the cut level, and its tests."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from edgesieve.portfolio.reasons import DOUBTED
from edgesieve.portfolio.sheets import Sheet
from edgesieve.reports.charts.curve import curve
from edgesieve.reports.formats import month, shorten
from edgesieve.reports.views.audit import remarks
from edgesieve.reports.views.report import Report, Row, Tone
from edgesieve.text import chance, count, listing, number, percent, printable

YEARS = 8  # as many as the other rows have figures

Figure = tuple[str, str, Tone]  # label, value


class Card(NamedTuple):
    row: Row
    standing: str
    reason: str
    doubts: str
    chart: Markup
    figures: list[list[Figure]]
    footnote: str


def cards(report: Report, rows: Sequence[Row], points: int) -> list[Card]:
    """`points` is about how many each curve has."""
    sheets = report.selection.sheets([row["strategy"] for row in rows], points)
    said = remarks(report)
    return [_card(report, row, sheets.get(row["strategy"]), said[row["strategy"]]) for row in rows]


def _card(report: Report, row: Row, sheet: Sheet | None, doubts: list[str]) -> Card:
    standing, reason = _standing(report, row), row["reason"]
    if not sheet:
        return Card(row, standing, reason, " ".join(doubts), Markup(), [], "")
    figures = [_results(report, sheet), _years(report, sheet), _tests(report, row)]
    return Card(
        row,
        standing,
        reason,
        " ".join(doubts),
        curve(sheet, report.in_money),
        [each for each in figures if each],
        _footnote(report, row, sheet),
    )


def _standing(report: Report, row: Row) -> str:
    parts = [row["tier"]]
    if row["weight"]:
        parts += [
            f"{percent(row['weight'], 1)} of {'the risk budget' if report.in_money else 'capital'}"
        ]
    if row["units"]:
        parts += [f"{row['units']:g} contract{'s' * (row['units'] != 1)}"]
    if row["score"] is not None:
        parts += [f"score {number(row['score'])}"]
    if action := report.orders.get(row["strategy"], {}).get("action"):
        return f"{action}: {', '.join(parts)}"
    return ", ".join(parts).capitalize()


def _result(report: Report, label: str, value: float | None) -> Figure:
    return label, report.cell(value), "bad" if value and value < 0 else ""


def _results(report: Report, sheet: Sheet) -> list[Figure]:
    return [
        *(_result(report, count(span, "month"), gain) for span, gain in sheet.trailing.items()),
        ("Volatility", report.cell(sheet.volatility), ""),
        ("Drawdown", report.loss(sheet.current_drawdown), "bad" if sheet.past_cut else ""),
        ("Worst", report.loss(sheet.worst_drawdown), ""),
        ("Cut level", report.loss(sheet.cut_level), "bad" if sheet.past_cut else "key"),
    ]


def _years(report: Report, sheet: Sheet) -> list[Figure]:
    figures = []
    for year in sheet.years[-YEARS:]:
        label, value, tone = _result(report, f"{year.year}{' part' * year.partial}", year.result)
        figures.append((label, value, "muted" if year.backtest else tone))
    return figures


def _tests(report: Report, row: Row) -> list[Figure]:
    if row["score"] is None:
        return []
    return [
        ("Record", number(row["sharpe"]), ""),
        ("Expected", number(row["expected_sharpe"]), "key"),
        ("Edge", chance(row["edge_probability"]), ""),
        ("Ended", chance(row["ended_probability"]), ended_tone(row)),
        ("DSR", number(row["dsr"]), ""),
        ("Stability", number(row["stability"]), ""),
        ("Haircut", number(row["haircut_sharpe"]), ""),
        ("PBO", percent(report.selection.pbo), ""),
    ]


def ended_tone(row: Row) -> Tone:
    return "warn" if (row["ended_probability"] or 0) >= DOUBTED else ""


def _footnote(report: Report, row: Row, sheet: Sheet) -> str:
    parts = []
    if row["first_date"]:
        parts += [f"Judged: {month(row['first_date'])} to {month(row['last_date'])}."]
    if row["alpha"] is not None:
        pairs = zip(betas(report, row), report.selection.basis.benchmarks, strict=True)
        exposure = listing([f"{beta} to {shorten(name)}" for beta, name in pairs], 6)
        parts += [f"Alpha {report.cell(row['alpha'])} a year; beta {exposure}."]
    if sheet.backtest_drawdown:
        parts += [f"Worst in the backtest: {report.loss(sheet.backtest_drawdown)}."]
    if sheet.cut_years:
        healthy = f"If healthy, at a ratio of {number(sheet.healthy_sharpe, 1)}"
        parts += [f"{healthy}, it hits the cut level {how_often(sheet.cut_years)}."]
    return " ".join(parts)


def how_often(*years: float) -> str:
    """From the least and the most years between two hits."""
    span = " to ".join(dict.fromkeys(f"{max(each, 1):.0f}" for each in years))
    return "about " + ("once a year" if span == "1" else f"once in {span} years")


def beta_columns(benchmarks: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each benchmark's column in the table of strategies, and its name."""
    return [(f"beta_{n}".removesuffix("_1"), name) for n, name in enumerate(benchmarks, 1)]


def betas(report: Report, row: Row) -> list[str]:
    """Of money P&L, a beta is the money that one contract has in the benchmark."""
    show = report.cell if report.in_money else number
    return [show(row[column]) for column, _ in beta_columns(report.selection.basis.benchmarks)]


def title(report: Report, row: Row) -> str:
    """The name in full, after its label."""
    label = report.labels.get(row["strategy"])
    return printable(f"{label} ({row['strategy']})" if label else row["strategy"])


def key(report: Report) -> str:
    """How to read a sheet."""
    unit = (
        "in money, for one contract"
        if report.in_money
        else f"the growth of 1{report.above_cash}, on a log scale"
    )
    backtest = (
        "The end of a backtest is grey, as are its years; what it promised is sand, and "
        "incubation blue. "
    ) * (report.selection.universe.backtest is not None)
    return (
        f"Each curve is {unit}. {backtest}The blue cone is the next year's 80% interval, and the "
        "red line the cut level. Beside it stand the latest results, and the drawdown now and at "
        f"its worst; the calendar years; the {report.ratio} in the record and as expected; the "
        "chance of an edge, and that one has ended; and the four tests, of which the haircut is "
        "the ratio that it leaves."
    )
