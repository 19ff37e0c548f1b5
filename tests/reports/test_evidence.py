"""The sections after page one, for universes of any size."""

import re
from dataclasses import replace
from datetime import date
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from edgesieve.replay import RULES, replay
from edgesieve.reports import write_replay_report
from edgesieve.reports.charts.curve import curve
from edgesieve.reports.charts.style import ACCENT, BAD, GREY, TINT, outline
from edgesieve.reports.views import report, risk
from edgesieve.reports.views.report import Report
from edgesieve.text import number, percent
from tests.reports.support import Pages, html_only, printed, records, select


def test_the_sections_follow_the_readers_questions(demo, demo_report):
    titles = re.findall("<h2>(.*?)</h2>", demo_report.html.source)
    assert titles == [
        "What to do", "Why", "What could go wrong", "The strategies", "All strategies",
        "The four tests", "Method",
    ]  # fmt: skip
    assert f"expected decay of {percent(demo.reselection.decay)}" in demo_report.pages.text
    assert not {"nan", "None", "inf"} & set(" ".join(demo_report.html.pieces).split())


def test_each_holding_has_a_sheet_with_its_own_figures(demo, demo_report):
    sheets = demo.sheets(demo.holdings["strategy"])
    for row in demo.holdings.to_dicts():
        sheet = sheets[row["strategy"]]
        for phrase in (
            f"12 months {percent(sheet.trailing[12], 1)} Volatility {percent(sheet.volatility, 1)}",
            f"Worst {percent(-sheet.worst_drawdown, 1)} Cut level {percent(-row['cut_level'], 1)}",
            f"2026 {percent(sheet.years[-1].result, 1)} Record {number(row['sharpe'])}",
            f"Stability {number(row['stability'])}",
            f"Haircut {number(row['haircut_sharpe'])} PBO {percent(demo.pbo)}",
        ):
            assert phrase in demo_report.pages.text


def test_a_curve_marks_the_backtest_the_cone_and_the_cut_level():
    roster = pl.DataFrame({"strategy": ["a"], "incubation_start": [date(2025, 1, 1)]})
    sheet = select(records([3.0], ["a"]), roster=roster).sheets(["a"])["a"]
    paths = {
        path.get("stroke") or path.get("fill"): np.array(path.get("d")[1:].split(), int).reshape(
            -1, 2
        )
        for path in ElementTree.fromstring(curve(sheet, in_money=False)).iter("path")
    }
    backtest, live, cone, cut = (paths[colour] for colour in (GREY, ACCENT, TINT, BAD))
    assert (backtest[-1] == live[0]).all() and (live[-1] == cone[0]).all()
    assert live[-1, 1] < live[0, 1]  # it rises, and heights count downwards
    scale = (live[0, 1] - live[-1, 1]) / np.log(sheet.equity[-1])
    assert cut[0, 1] == pytest.approx(live[0, 1] - scale * np.log(sheet.cut_equity), abs=2)


def test_each_correlation_stands_under_its_own_pair(demo):
    matrix, record = risk.correlations(Report(demo)), demo.mix_record
    one, other = (record.names.index(name) for name in (matrix.names[2], matrix.names[1]))
    assert matrix.cells[2][1][0] == number(record.correlation[one, other])


def test_a_large_mix_shows_its_closest_pairs(demo, monkeypatch):
    monkeypatch.setattr(risk, "LARGEST_MATRIX", 2)
    record, (one, other, closest) = demo.mix_record, risk.closest_pairs(Report(demo))[0]
    assert closest == record.correlation[record.names.index(one), record.names.index(other)]
    assert closest == np.triu(record.correlation, 1).max()


def test_one_strategy_and_an_excluded_one():
    selection = select(records([2.0]).with_columns(idle=pl.lit(0.0)))
    text = html_only(selection).text
    assert "too few strategies or periods" in text
    assert (
        "Not scored idle." + selection.strategies.filter(tier="excluded")["reason"].item() in text
    )
    assert "Correlations in the records" not in text


def test_a_large_universe_makes_no_longer_a_pdf(demo_report, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_LISTED", 50)
    large = printed(select(records([4.0] * 20 + [0.0] * 2980, days=300), max_positions=7), tmp_path)
    assert len(large.pages) <= len(demo_report.pages) + 2
    assert large.html.source.count("<details>") == 50
    assert "the best 50 of 3,000" in large.html.text


def test_a_thinned_curve_keeps_its_ends_and_extremes():
    path = np.random.default_rng(0).standard_normal(30_000).cumsum()
    shown = outline(path)
    assert {0, len(path) - 1, path.argmin(), path.argmax()} <= set(shown)
    assert len(shown) < 600


@pytest.fixture(scope="module")
def walk():
    data = records([3.0, 2.0, 0.0, 0.0, 0.0], days=1000)
    return replay(data, trials="all", samples=100, blocks=8, switching_cost=0.002, risk_free=0)


def test_the_replay_has_its_own_report(walk, tmp_path):
    pages = Pages(write_replay_report(walk, tmp_path))
    assert (tmp_path / "replay.html").is_file()
    assert "a switching cost of 0.20%" in pages[0]
    assert "not investment advice" in pages[0]
    for name, title in RULES.items():
        assert title + number(walk.rules[name].sharpe) in pages[0]
    for step in walk.steps:
        assert f"{step.as_of:%d %b %Y} {step.verdict} {percent(step.deployed)}" in pages.text
    assert next(name for step in walk.steps for name in step.added) in pages.text


def test_page_one_quotes_the_replay_of_the_advice_as_given(demo, walk):
    rules = walk.rules | {"edgesieve": replace(walk.rules["edgesieve"], sharpe=0.72)}
    page = html_only(demo, replay=replace(walk, rules=rules))
    assert "went on to earn a Sharpe ratio of 0.72" in page.first
    assert f"the mix then earned {number(walk.rules['mix'].sharpe)}" in page.text
