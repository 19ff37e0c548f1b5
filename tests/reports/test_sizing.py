"""Sizes, trades and limits in the PDF."""

import polars as pl
import pytest
from pypdf import PdfReader

import edgesieve
from edgesieve.demo import futures
from edgesieve.reports import write_report
from tests.portfolio.books import CONTRACTS, exact, roster, select


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return edgesieve.select(config=futures.write(tmp_path_factory.mktemp("futures")))


def pages(selection, folder):
    reader = PdfReader(write_report(selection, folder))
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def test_page_one_has_the_changes_turnover_margin_and_a_bad_month(book, tmp_path):
    first, *rest = pages(book, tmp_path)
    sizing, changed = book.sizing, book.trades.filter(pl.col("change") != 0)["strategy"]
    assert len(changed) > 0
    bad_month = float(f"{sizing.usual.bad_month_money:.3g}")
    figures = [f"Turnover is {sizing.turnover:.0%}", f"{sizing.margin:,.0f}", f"{bad_month:,.0f}"]
    for text in figures:
        assert text in first
    for text in [
        *book.overrides["reason"],
        *(usage.setting for usage in sizing.binding),
        "Stressed",
    ]:
        assert text in " ".join(rest)


def test_a_forced_breach_stands_on_page_one(tmp_path):
    table = roster(3, pin={0: 30.0}, margin=10_000.0, reason={0: "<b>Seed</b> deal"})
    selection = select(exact([2.5, 2.4, 2.3], 1000), table, max_margin=0.2, **CONTRACTS)
    first, *rest = pages(selection, tmp_path)
    assert "max_margin at 30.0% against 20.0%" in first
    assert "<b>Seed</b> deal" in " ".join(rest)


def test_page_one_says_what_sizing_lacks(tmp_path):
    selection = select(exact([2.5, 2.4, -1], 1000), roster(3, held=[1.0, 0, 2]), unit="pnl")
    first = pages(selection, tmp_path)[0]
    assert "set capital and target_volatility" in first
    assert "s02 (2 to 0)" in first
