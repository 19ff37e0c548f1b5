"""The sections after page one, for universes of any size."""

import numpy as np
import polars as pl
import pytest

from edgesieve.replay import RULES, replay
from edgesieve.reports import views, write_replay_report
from edgesieve.reports.charts.style import outline
from edgesieve.text import number, percent
from tests.reports.support import Pages, printed, records, select


def test_every_section_is_there_and_the_method_is_last(demo, demo_report):
    text = demo_report.pages.text
    for phrase in (
        "The next year, fully deployed",
        f"expected decay of {percent(demo.reselection.decay)}",
        "Bayesian PBO",
        "Observed against haircut Sharpe",
        "How often each is chosen again",
        "Where the winner ranks later",
        "Correlations",
        "Growth of 1, in-sample",
        "Drawdown, in-sample",
    ):
        assert phrase in text
    assert "The Deflated Sharpe Ratio is" in demo_report.pages[-1]
    assert "probability of skill" not in text
    assert not {"nan", "None", "inf"} & set(" ".join(demo_report.html.pieces).split())


def test_the_scorecard_shows_each_factor_of_each_strategy(demo, demo_report):
    columns = ("sharpe", "dsr", "stability", "haircut_factor", "pbo_factor", "score")
    for row in demo.strategies.to_dicts():
        figures = "".join(number(row[column]) for column in (*columns, "expected_sharpe"))
        weight = percent(row["weight"] or None, 1)
        assert f"{row['strategy']} {row['tier']} {weight} {figures}" in demo_report.pages.text


def test_each_correlation_stands_under_its_own_pair(demo):
    matrix, record = views.correlations(demo), demo.mix_record
    one, other = (record.names.index(name) for name in matrix.names[:2])
    assert matrix.cells[1][0] == record.correlation[one, other]
    assert matrix.cells[0][1] == record.shrunk_correlation[one, other]
    assert matrix.closest[2] == np.max(record.correlation[np.triu_indices(len(record.names), 1)])


def test_one_strategy_and_an_excluded_one(tmp_path):
    selection = select(records([2.0]).with_columns(idle=pl.lit(0.0)))
    text = printed(selection, tmp_path).pages.text
    assert "too few strategies or periods" in text
    assert "idle" + selection.strategies.filter(tier="excluded")["reason"].item() in text
    assert "<h2>Scorecard" in (html := (tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "<h2>Correlations" not in html


def test_five_thousand_strategies_make_no_longer_a_report(demo_report, tmp_path):
    report = printed(select(records([4.0] * 20 + [0.0] * 4980, days=300)), tmp_path)
    assert "All 5,000 scored strategies" in report.pages.text
    assert len(report.pages) <= len(demo_report.pages) + 2
    assert len(report.html.source) < 1.5 * len(demo_report.html.source)


def test_a_thinned_curve_keeps_its_ends_and_extremes():
    curve = np.random.default_rng(0).standard_normal(30_000).cumsum()
    shown = outline(curve)
    assert {0, len(curve) - 1, curve.argmin(), curve.argmax()} <= set(shown)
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


def test_a_run_can_include_the_replay(demo, walk, tmp_path):
    pages = printed(demo, tmp_path, replay=walk).pages
    assert f"earned a Sharpe of {number(walk.calibration['outcome'])}" in pages[0]
    assert "Forecast against outcome" in pages.text
    assert "The Deflated Sharpe Ratio is" in pages[-1]
