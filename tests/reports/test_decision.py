"""Page one carries the decision, and is one page."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.forecast import verdict
from edgesieve.reports.views import decision, terms, warnings
from edgesieve.reports.views.report import Report
from edgesieve.text import chance, number, percent
from edgesieve.universe import Finding
from tests.reports.support import Text, html_only, least_type, printed, records, select

NOTICE_END = "this is not investment advice"
JARGON = (
    "Sharpe", "PBO", "DSR", "drawdown", "volatility", "resample", "trial", "edge", "cut level",
    "incubation", "haircut", "satellite", "naive", "in-sample", "posterior", "shortfall",
)  # fmt: skip


def test_page_one_has_all_of_the_decision(demo, demo_report):
    first, forecast = demo_report.pages[0], demo.forecast
    for phrase in (
        "As of 31 Dec 2026",
        "75 trials",
        demo.basis_in_words,
        demo.headline,
        f"Forecast Sharpe ratio {number(forecast.sharpe)}",
        f"In its record {number(forecast.naive_sharpe)}",
        f"one of {percent(-demo.books.advised.bad_drawdown, 1)} comes one year in twenty",
        "A healthy one gets there about once in",
        NOTICE_END,
    ):
        assert phrase in first
    assert len(demo.holdings) > 1
    for row in demo.holdings.to_dicts():
        figures = percent(row["weight"], 1) + number(row["sharpe"]) + number(row["expected_sharpe"])
        chances = chance(row["edge_probability"]) + chance(row["ended_probability"])
        assert row["strategy"] + figures + chances in first
        assert percent(-row["drawdown"], 1) + percent(-row["cut_level"], 1) + row["reason"] in first


def test_page_one_explains_each_term_that_it_uses(demo_report):
    body, _, foot = demo_report.html.first.lower().partition("sharperatio:")
    used = [term for term in JARGON if term.lower().replace(" ", "") in body]
    assert len(used) > 4
    for term in used:
        assert term == "Sharpe" or re.search(f"{term.lower().replace(' ', '')}s?:", foot), term


def test_a_term_is_explained_only_where_it_stands():
    assert [term for term, _ in terms.used_in("A hedge past its Cut level.")] == ["Cut level"]


def test_a_crowded_page_one_is_still_one_page_and_loses_nothing(tmp_path):
    names = [f"{'W' * 100} {place:02d} {'W' * 100}" for place in range(30)]
    selection = select(records([3.0] * 30, names), max_positions=30)
    stale = [Finding("stale", f"{name} is stale. " * 20, name) for name in names * 10]
    others = [Finding(f"kind {kind}", f"Fault {kind}. " * 90) for kind in range(8)]
    selection = replace(selection, warnings=(*stale, *others))
    pages = printed(selection, tmp_path).pages
    assert selection.headline in pages[0]
    assert NOTICE_END in pages[0]
    assert least_type(tmp_path / "report.pdf") >= 6.99
    assert "smaller holding" in pages[0]
    assert "And 299 more like it" in pages[0]
    assert "308 warnings in all" in pages[0]
    assert pages[0].count("…") >= 20
    assert pages.text.count("ofcapital,score") == len(selection.holdings) > 25  # a sheet for each
    assert all(f"Fault {kind}." in pages.text for kind in range(8))


def test_page_one_is_tightened_where_it_runs_over(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(decision, "fits", lambda report: (decision.Fit(16), *decision.FITS))
    pages = printed(demo, tmp_path).pages
    assert demo.headline in pages[0]
    assert NOTICE_END in pages[0]


def test_a_warning_about_a_holding_comes_before_others_of_its_kind(demo):
    names = demo.strategies["strategy"].reverse()
    selection = replace(demo, warnings=tuple(Finding("gap", "A gap.", name) for name in names))
    assert warnings.groups(selection)[0][0].strategy in demo.holdings["strategy"]


def test_noise_gets_cash_a_ranking_and_an_honest_forecast():
    selection = select(records([0.0] * 20), trials=200)
    first, best = html_only(selection).first, selection.strategies.row(0, named=True)
    assert selection.verdict == "none"
    for phrase in ("Cash 100.0%", "the best mix on offer", best["strategy"], best["reason"]):
        assert phrase in first


def test_a_selection_without_a_forecast_has_a_report():
    data = records([2.0, 0.0])
    roster = pl.DataFrame({"strategy": data.columns[1:], "status": "retired"})
    first = html_only(select(data, roster=roster)).first
    assert "There is no forecast" in first
    assert "No strategy is eligible for money" in first


def test_money_is_not_shown_as_a_share_of_capital():
    data = records([2.5] * 4).with_columns(pl.exclude("date") * 1e5)
    selection = select(data, unit="pnl", incubation_start="all")
    text, worst = html_only(selection).text, np.abs(selection.mix_record.drawdown).max()
    assert "of the risk budget" in text
    assert "In multiples of its volatility" in text
    assert f"worst drawdown was {worst:,.0f}" in text
    assert "growth of 1" not in text


def test_a_holding_past_its_cut_level_heads_the_page():
    data = records([3.0] * 3, ["Gold", "Corn", "Yen"])
    fall = pl.when(pl.int_range(pl.len()) > 735).then(-0.012).otherwise("Corn")
    roster = pl.DataFrame({"strategy": ["Gold", "Corn", "Yen"], "held": 0.3})
    selection = select(data.with_columns(Corn=fall), roster=roster)
    (alarm,) = decision.page_one(Report(selection), decision.FITS[0]).alarms
    assert (alarm.tone, alarm.text[:4]) == ("bad", "Corn")
    first = html_only(selection).first
    assert 0 < first.index(Text(alarm.text)) < first.index(Text(selection.headline))


def test_with_a_benchmark_it_is_an_information_ratio_above_cash():
    index = pl.Series(np.random.default_rng(1).normal(0, 0.01, 756))
    data = records([3.0] * 3).with_columns(pl.exclude("date") + 0.5 * index, Index=index)
    selection = select(data, benchmark="Index", risk_free=0.02)
    page = html_only(selection)
    for phrase in (
        "3 strategies",
        "Forecast information ratio",
        "above cash",
        "Information ratio:",
    ):
        assert phrase in page.first
    assert selection.exposure_in_words in page.first
    for row in selection.holdings.to_dicts():
        assert percent(row["alpha"], 1) + number(row["beta"]) + number(row["sharpe"]) in page.first
    assert "growth of 1 above cash" in page.text


def test_a_draft_says_so_on_every_page(demo, tmp_path):
    assert all("DRAFT, not advice" in page for page in printed(demo, tmp_path, draft=True).pages)


def test_the_method_quotes_the_cut_offs_in_force(demo, monkeypatch):
    monkeypatch.setattr(verdict, "STRONG", 0.93)
    assert "strong from 93%" in html_only(demo).text
