"""Orders, limits and the book that is held, on a futures book and over two month ends."""

import polars as pl
import pytest

import edgesieve
from edgesieve.demo import futures
from edgesieve.reports import WORKBOOK
from edgesieve.reports.views.report import Report
from edgesieve.runs.history import History, Notice
from edgesieve.text import number, percent
from tests.portfolio.books import CONTRACTS, exact, roster, select
from tests.reports.support import Page, Text, html_only, least_type, printed
from tests.runs.support import monthly, save


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """It holds some ninety strategies, and has the capital for twenty."""
    folder = tmp_path_factory.mktemp("futures")
    config, given = futures.write(folder), pl.read_csv(folder / "roster.csv")
    held = pl.when(pl.int_range(pl.len()) % 5 == 0).then("step").otherwise("held")
    label = pl.when(pl.col("cap").is_not_null()).then(pl.lit("Old Faithful"))
    given.with_columns(held=held, label=label).write_csv(folder / "roster.csv")
    quick = {"samples": 100, "blocks": 8}
    selection = edgesieve.select(config=config, trials=430, capital=5e6, max_positions=20, **quick)
    alarms = [Notice(label, "So it goes on, and on. " * 14, "bad") for label in ("One", "Two")]
    history = History([*alarms, Notice("Changes", "Much changed. " * 9)], None, [], [], [], {})
    return selection, printed(selection, folder, history=history), folder


def test_page_one_holds_twenty_positions_in_type_of_seven_points(book):
    selection, report, folder = book
    short, orders = Report(selection).short, Report(selection).orders
    assert len(selection.holdings) >= 18
    for row in selection.holdings.to_dicts():
        order = orders[row["strategy"]]
        sizes = (selection.sizing.show(order[side] or None) for side in ("current", "target"))
        cells = order["action"] + "".join(sizes) + percent(row["weight"], 1)
        assert short(row["strategy"]) + cells in report.pages[0]
    assert "this is not investment advice" in report.pages[0]
    assert least_type(folder / "report.pdf") >= 6.99


def test_the_held_book_stands_beside_the_advised_one(book):
    selection, report, folder = book
    held, advised, short = selection.books.held, selection.books.advised, Report(selection).short
    needed = (f"{float(f'{each.capital_needed:.3g}'):,.0f}" for each in (held, advised))
    assert selection.books.in_words in report.pages[0]
    assert f"Positions {held.positions} {advised.positions}" in report.pages.text
    assert "plus the margin" + "".join(needed) in report.pages.text
    assert f"Close {len(selection.trades.filter(action='Close'))}" in report.pages.text
    worst = held.holdings[-1]
    row = report.pages.text.partition(Text("adds or takes away"))[2].partition(
        Text(short(worst.strategy))
    )[2]
    assert Text(number(worst.sharpe_added)) in row[:40]
    orders = pl.read_excel(folder / WORKBOOK, sheet_name="Orders")
    assert orders["Adds to the present book's Sharpe ratio"].count() == held.positions
    assert {"Symbol", "Group", "Margin", "Label"} <= set(orders.columns)


def test_limits_overrides_and_labels_are_on_the_record(book):
    selection, report, _ = book
    binding = (usage.setting for usage in selection.sizing.binding)
    for text in (*selection.overrides["reason"], *binding, "Stressed", "Old Faithful Capped"):
        assert text in report.pages.text


def test_a_forced_breach_stands_on_page_one():
    table = roster(3, pin={0: 30.0}, margin=10_000.0, reason={0: "<b>Seed</b> deal"})
    page = html_only(select(exact([2.5, 2.4, 2.3], 1000), table, max_margin=0.2, **CONTRACTS))
    assert "max_margin at 30.0% against 20.0%" in page.first
    assert "<b>Seed</b> deal" in page.text


def test_page_one_says_what_sizing_lacks():
    selection = select(exact([2.5, 2.4, -1], 1000), roster(3, held=[1.0, 0, 2]), unit="pnl")
    first = html_only(selection).first
    assert "set capital and target_volatility" in first
    assert "s02 Close 2" in first


def test_the_next_report_opens_with_what_happened(tmp_path):
    name = "<img src=x> $a_b_c$"
    data = monthly().rename({"Alpha": name})
    for months in (96, 102, 108):
        save(tmp_path, data.head(months), benchmark="cash")
    rewritten = data.with_columns(data[name].scatter([5, 118], -0.25))
    run, history = save(tmp_path, rewritten, report=True, benchmark="cash")
    page = Page((run.folder / "report.html").read_text(encoding="utf-8"))
    opening = Text(page.first.partition("Whattodo")[0])
    assert history.result.show(history.result.gain) in opening
    assert history.breaches and name in opening
    assert all(notice.label in opening for notice in history.notices if notice.tone == "bad")
    for title in ("Who caused it", "Earlier advice", "The scores, run by run", "Values changed"):
        assert title in page.text
    assert "img" not in page.tags
