"""Page one carries the decision, and is one page."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import edgesieve
from edgesieve.demo import futures
from edgesieve.forecast import verdict
from edgesieve.reports import views
from edgesieve.text import number, percent
from edgesieve.universe import Finding
from tests.reports.support import html_only, printed, records, select

NOTICE_END = "this is not investment advice"


def test_page_one_has_all_of_the_decision(demo, demo_report):
    first, forecast = demo_report.pages[0], demo.forecast
    for phrase in ("As of 31 Dec 2026", demo.headline, "75 trials", demo.pbo_in_words, "Cash"):
        assert phrase in first
    assert f"Forecast Sharpe {number(forecast.sharpe)}" in first
    assert f"Naive Sharpe {number(forecast.naive_sharpe)}" in first
    assert NOTICE_END in first
    assert len(demo.holdings) > 1
    for row in demo.holdings.to_dicts():
        span = f"{row['first_date']:%b %Y} to {row['last_date']:%b %Y}"
        figures = percent(row["weight"], 1) + number(row["sharpe"]) + number(row["expected_sharpe"])
        assert f"{row['strategy']} {span} · {row['tier']} {figures}" in first
        assert row["reason"] in first


def test_a_crowded_page_one_is_still_one_page_and_loses_nothing(tmp_path):
    names = [f"{place:02d}{'W' * 200}" for place in range(30)]
    selection = select(records([3.0] * 30, names), max_positions=30)
    stale = [Finding("stale", f"{name} is stale. " * 20, name) for name in names * 10]
    others = [Finding(f"kind {kind}", f"Fault {kind}. " * 90) for kind in range(8)]
    selection = replace(selection, warnings=(*stale, *others))
    pages = printed(selection, tmp_path).pages
    assert selection.headline in pages[0]
    assert NOTICE_END in pages[0]
    assert pages[1].startswith("1Whattoexpect")
    assert "smaller holdings" in pages[0]
    assert "And 299 more like it" in pages[0]
    assert "There are 308 in all" in pages[0]
    assert len(selection.holdings) > 20
    assert all(name[:20] in pages.text for name in selection.holdings["strategy"])
    assert all(f"Fault {kind}." in pages.text for kind in range(8))


def test_a_warning_about_a_holding_comes_before_others_of_its_kind(demo):
    names = demo.strategies["strategy"].reverse()
    selection = replace(demo, warnings=tuple(Finding("gap", "A gap.", name) for name in names))
    assert views.warning_groups(selection)[0][0].strategy in demo.holdings["strategy"]


def test_noise_gets_cash_a_ranking_and_an_honest_forecast(tmp_path):
    selection = select(records([0.0] * 20), trials=200)
    first = printed(selection, tmp_path).pages[0]
    assert selection.verdict == "none"
    assert "Cash 100.0%" in first
    assert "the best mix on offer" in first
    best = selection.strategies.row(0, named=True)
    assert best["strategy"] in first
    assert best["reason"] in first


def test_page_one_says_when_wider_is_clearly_better(demo_report):
    selection = select(records([2.0] * 40), max_positions=3)
    page_one = html_only(selection).text.partition("Hypotheticalperformance.")[0]
    assert "Awiderportfolioisclearlybetter" in page_one
    assert "A wider portfolio" not in demo_report.pages.text


def test_a_selection_without_a_forecast_has_a_report(demo):
    nothing = demo.strategies.with_columns(weight=0.0, mix=0.0, tier=pl.lit("rejected"))
    selection = replace(demo, verdict="none", strategies=nothing, forecast=None, mix_record=None)
    text = html_only(selection).text
    assert "There is no forecast" in text
    assert "the best of the rest" in text


def test_money_is_not_shown_as_a_share_of_capital():
    data = records([2.5] * 4).with_columns(pl.exclude("date") * 1e5)
    selection = select(data, unit="pnl", incubation_start="all")
    text, worst = html_only(selection).text, np.abs(selection.mix_record.drawdown).max()
    assert "of the risk budget" in text
    assert f"{worst:,.0f} at the worst" in text
    assert "Growth of 1" not in text


def test_a_sized_futures_book_shows_contracts_and_money(tmp_path):
    selection = edgesieve.select(config=futures.write(tmp_path), samples=100, blocks=8)
    first, sizing = printed(selection, tmp_path).pages[0], selection.sizing
    assert NOTICE_END in first
    for row in selection.holdings.to_dicts():
        assert f"{row['tier']} {percent(row['weight'], 1)} {row['units']:g}" in first
    drawdown = -selection.forecast.year.drawdown * sizing.volatility * sizing.capital
    shown = re.search(r"Expectadrawdownof([\d,]+),", first)[1]
    assert float(shown.replace(",", "")) == pytest.approx(drawdown, rel=0.01)


def test_the_method_quotes_the_cut_offs_in_force(demo, monkeypatch):
    monkeypatch.setattr(verdict, "STRONG", 0.93)
    assert "strong from 93%" in html_only(demo).text
