"""What could go wrong, for the advised portfolio and for the book that is held now."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from edgesieve.forecast.books import Book
from edgesieve.reports.formats import money, month, rounded
from edgesieve.reports.views.report import Fact, Line, Report
from edgesieve.result import Selection
from edgesieve.text import chance, listing, number, percent

LARGEST_MATRIX, PAIRS = 8, 4
PARTLY_BACKTEST = "* Partly a backtest, without its profit."
SCENARIOS = {
    "sample": "As in the records",
    "shrunk": "As the forecast takes them",
    "stressed": "Stressed: halfway to 1, and no hedges",
    "lockstep": "All at 1",
}


class Scale(NamedTuple):
    """How the one-year cone is shown. For money P&L it comes in annual volatilities."""

    unit: Literal["share", "money", "vol"]
    factor: float = 1.0

    def show(self, value: float) -> str:
        scaled = value * self.factor
        if self.unit == "vol":
            return number(scaled, 1)
        return percent(scaled, 1) if self.unit == "share" else money(rounded(scaled))


def year_scale(selection: Selection) -> Scale:
    """As advised where the mix is held, and otherwise fully invested."""
    sizing, held = selection.sizing, selection.mix_is_held
    if selection.unit == "return":
        return Scale("share", selection.deployed if held else 1.0)
    if sizing.capital and sizing.volatility and held:
        return Scale("money", sizing.capital * sizing.volatility)
    return Scale("vol")


def _profit(report: Report) -> str:
    selection = report.selection
    if selection.mix_is_held and (book := selection.books.advised):
        return report.estimate(book.profit)
    assert selection.forecast
    return year_scale(selection).show(selection.forecast.year.median[-1])


def _bad_drawdown(report: Report) -> str:
    selection = report.selection
    if selection.mix_is_held and (book := selection.books.advised):
        return report.estimate(-book.bad_drawdown)
    assert selection.forecast
    return year_scale(selection).show(-selection.forecast.year.bad_drawdown)


def _shortfall(report: Report, book: Book) -> str:
    verb = "loses" if book.expected_shortfall < 0 else "still makes"
    amount = report.estimate(abs(book.expected_shortfall))
    return f"The worst month in twenty {verb} {amount} on average"


def year_in_words(report: Report) -> str:
    selection = report.selection
    if not selection.forecast or (selection.deployed and not selection.mix_is_held):
        return ""
    year, scale = selection.forecast.year, year_scale(selection)
    given = ["were the best mix held"] * (not selection.deployed)
    given += ["in multiples of its volatility"] * (scale.unit == "vol")
    start = ", ".join([*given, "expect"]).capitalize()
    words = (
        f"{start} a result of {_profit(report)}{report.above_cash}; the "
        f"chance of a loss is {chance(year.chance_of_loss)}. A drawdown of "
        f"{scale.show(-year.drawdown)} is typical, and one of {_bad_drawdown(report)} comes one "
        "year in twenty."
    )
    if book := selection.books.advised:
        words += f" {_shortfall(report, book)}."
    return words


def capital_in_words(report: Report) -> str:
    book, capital = report.selection.books.advised, report.selection.sizing.capital
    if not (book and book.capital_needed):
        return ""
    margin = f" and a margin of {money(book.margin)}" * bool(book.margin)
    have = f"; the capital is {money(capital)}" * bool(capital)
    return (
        f"To ride out a one-in-twenty drawdown{margin} takes "
        f"{report.estimate(book.capital_needed)}{have}."
    )


def year_facts(report: Report) -> list[Fact]:
    if not (forecast := report.selection.forecast):
        return []
    year, scale = forecast.year, year_scale(report.selection)
    low, high = scale.show(year.low[-1]), scale.show(year.high[-1])
    return [
        Fact("Expected in a year", _profit(report), f"80% interval: {low} to {high}"),
        Fact("Chance of a loss", chance(year.chance_of_loss), "over that year"),
        Fact("Typical drawdown", scale.show(-year.drawdown), "passed one year in two"),
        Fact("Bad drawdown", _bad_drawdown(report), "passed one year in twenty"),
    ]


def basis(report: Report) -> str:
    """Of the year's figures."""
    selection = report.selection
    unit = year_scale(selection).unit
    words = (
        "These figures are for the portfolio as advised"
        if report.selection.mix_is_held
        else "These figures are for the best mix on offer, fully invested"
    )
    terms = {"share": report.above_cash and ",", "money": ", in money", "vol": ", in volatilities"}
    benchmark = " The benchmark is taken to earn no more than cash." * bool(
        selection.basis.benchmarks
    )
    return f"{words}{terms[unit]}{report.above_cash}.{benchmark}"


def _worst_months(report: Report, book: Book) -> list[str]:
    return [
        f"{report.amount(each.result)} in {month(each.month)}{'*' * each.backtest}"
        for each in book.worst_months
    ]


def advised_book(report: Report) -> list[Line]:
    """Where there is no held book to set it beside."""
    if not (book := report.selection.books.advised):
        return []
    note = f" {PARTLY_BACKTEST}" * any(each.backtest for each in book.worst_months)
    lines = [
        Line(
            "Bad months",
            f"Volatility is {report.estimate(book.volatility)} a year. "
            f"{_shortfall(report, book)} (expected shortfall).",
        ),
        Line(
            "Worst months",
            f"At these sizes, the records had {listing(_worst_months(report, book))}. The choosing "
            f"flatters them.{note}",
        ),
        Line("Capital", capital_in_words(report)),
    ]
    return [line for line in lines if line.text]


class Comparison(NamedTuple):
    titles: list[str]
    rows: list[tuple[str, str, list[str]]]  # the figure, what it means, and its value for each book
    note: str


def books(report: Report) -> Comparison:
    """The held book beside the advised one. A figure that neither has is left out."""
    both = report.selection.books
    given = {"Held now": both.held, "Advised": both.advised}
    if both.held is both.advised:
        given = {"Held and advised": both.held}
    shown = {title: book for title, book in given.items() if book}

    figures: list[tuple[str, str, Callable[[Book], str]]] = [
        ("Positions", "", lambda book: f"{book.positions:,}"),
        (
            f"Forecast {report.ratio}",
            "with its 80% interval",
            lambda book: f"{number(book.sharpe)} ({number(book.low)} to {number(book.high)})",
        ),
        (
            "Expected profit",
            f"the average year{report.above_cash}",
            lambda book: report.estimate(book.profit),
        ),
        ("Volatility", "a year", lambda book: report.estimate(book.volatility)),
        (
            "Expected shortfall",
            "the average loss in the worst month in twenty",
            lambda book: report.estimate(-book.expected_shortfall),
        ),
        ("Bad drawdown", "passed one year in twenty", lambda b: report.estimate(-b.bad_drawdown)),
        ("Margin", "", lambda book: money(book.margin) if book.margin else ""),
        (
            "Capital needed",
            "the bad drawdown plus the margin",
            lambda book: report.estimate(book.capital_needed) if book.capital_needed else "",
        ),
        (
            "Worst months",
            "had these sizes been held; the choosing flatters them",
            lambda book: "\n".join(_worst_months(report, book)),
        ),
    ]
    rows = [(name, note, [show(book) for book in shown.values()]) for name, note, show in figures]
    note = PARTLY_BACKTEST * any(m.backtest for b in shown.values() for m in b.worst_months)
    return Comparison(list(shown), [row for row in rows if any(row[2])], note)


class Stress(NamedTuple):
    heads: list[str]
    rows: list[tuple[str, list[str]]]
    note: str


def stress(report: Report) -> Stress:
    sizing = report.selection.sizing
    in_money = sizing.terms == "contracts"
    margin = [">Margin, of the capital left"] * bool(sizing.margin)
    scale = sizing.capital if in_money and sizing.capital else 1.0
    show = report.estimate if in_money else lambda share: percent(share, 1)
    rows = [
        (
            SCENARIOS[case.correlations],
            [show(scale * case.volatility), show(scale * case.bad_month)]
            + [percent(case.margin_after, 1) for _ in margin],
        )
        for case in sizing.scenarios
    ]
    relative = " Both are shares of the forecast's volatility." * (sizing.terms == "risk")
    note = f"A bad month is the loss passed one month in twenty; the worst are worse.{relative}"
    return Stress(["Correlations", ">Volatility", ">A bad month", *margin], rows, note)


def record_in_words(report: Report) -> str:
    selection = report.selection
    assert selection.mix_record
    size = "fully invested"
    if report.in_money:
        sized = year_scale(selection).unit == "money"
        size = "as sized" if sized else "at about one contract of each"
    worst = report.loss(float(selection.mix_record.drawdown.min()))
    return f"The mix, {size}, on the data that chose it: hindsight. Its worst drawdown was {worst}."


class Matrix(NamedTuple):
    names: list[str]
    cells: list[list[tuple[str, str]]]  # below the diagonal: the figure and its background


def correlations(report: Report) -> Matrix | None:
    """Of a small mix, the largest member first."""
    record = report.selection.mix_record
    if not record or not 1 < len(record.names) <= LARGEST_MATRIX:
        return None
    order = np.argsort([-report.rows[name]["mix"] for name in record.names], kind="stable")
    rows = record.correlation[np.ix_(order, order)].tolist()
    return Matrix(
        [report.short(record.names[place]) for place in order],
        [[(number(value), _shade(value)) for value in row[:at]] for at, row in enumerate(rows)],
    )


def closest_pairs(report: Report) -> list[tuple[str, str, float]]:
    """Of a mix that is too large for a matrix."""
    record = report.selection.mix_record
    if not record or len(record.names) <= LARGEST_MATRIX:
        return []
    pairs = np.transpose(np.triu_indices(len(record.names), 1))
    closest = pairs[np.argsort(-record.correlation[*pairs.T], kind="stable")[:PAIRS]]
    names = [report.short(name) for name in record.names]
    return [(names[one], names[other], record.correlation[one, other]) for one, other in closest]


def _shade(correlation: float) -> str:
    colour = "111, 156, 196" if correlation > 0 else "214, 158, 62"
    return f"rgba({colour}, {np.nan_to_num(abs(correlation)):.2f})"
