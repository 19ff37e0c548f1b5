"""Results as a notebook shows them, and their plots."""

import io

import matplotlib
import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import edgesieve
from edgesieve.text import number, percent

NAME = "<img src=x> $a_b_c$"  # markup for a page, and a formula that Matplotlib cannot set
QUICK = {"trials": 30, "risk_free": 0, "benchmark": "cash", "samples": 100, "blocks": 6}


@pytest.fixture(scope="module")
def records(monthly):
    values = np.random.default_rng(0).normal(0, 0.02, (72, 8)) + np.r_[0.02, 0.015, np.zeros(6)]
    return monthly(values, [NAME, *"BCDEFGH"])


@pytest.fixture(scope="module")
def selection(records):
    return edgesieve.select(records, audit=True, **QUICK)


@pytest.fixture(scope="module")
def replay(records):
    return edgesieve.replay(records, replay_start=2004, **QUICK)


def words(figure):
    """Of the figure as it is drawn under the user's own settings."""
    figure.savefig(io.BytesIO(), dpi=30)
    return [text.get_text().strip() for text in figure.findobj(Text)]


def test_a_selection_shows_its_decision_and_its_weights(selection):
    html, weight = selection._repr_html_(), selection.weights[NAME]
    assert selection.headline in html
    assert percent(weight, 1) in html
    assert {NAME, percent(weight)} <= set(words(selection.plot()))


def test_a_plot_uses_the_roster_s_short_names(records):
    roster = pl.DataFrame({"strategy": ["B"], "label": ["Bonds"]})
    assert "Bonds" in words(edgesieve.select(records, roster=roster, **QUICK).plot())


def test_a_replay_shows_each_rule(replay):
    html = replay._repr_html_()
    assert all(f">{number(rule.sharpe)}<" in html for rule in replay.rules.values())
    curves = [line.get_ydata()[-1] for line in replay.plot().axes[0].lines]
    assert curves == [rule.equity[-1] for rule in replay.rules.values()]


def test_beyond_a_benchmark_a_replay_speaks_of_information_ratios(records):
    beyond = edgesieve.replay(records, replay_start=2005, **QUICK | {"benchmark": "H"})
    assert "earned an information ratio of" in beyond._repr_html_()
    assert "Information ratio" in words(beyond.plot())


def test_an_audit_shows_each_finding(selection):
    assert selection.audit._repr_html_().count("<li>") == len(selection.audit.sentences)
    assert "More trials raise the bar" in words(selection.audit.plot())


def test_a_pbo_result_shows_its_figure(selection):
    result = selection.overfitting
    assert f"PBO is {percent(result.pbo)}" in result._repr_html_()
    assert any(f"PBO {percent(result.pbo)}" in text for text in words(result.plot()))


def test_names_stay_text(selection, replay):
    for result in (selection, selection.audit, replay):
        assert "&lt;img src=x&gt;" in result._repr_html_()
        assert "<img" not in result._repr_html_()


def test_nothing_to_hold_still_shows(records):
    roster = records.drop("date").unpivot(variable_name="strategy").select("strategy").unique()
    nothing = edgesieve.select(records, roster=roster.with_columns(ban=True, reason=1), **QUICK)
    assert "There is no forecast" in nothing._repr_html_()
    assert "0% deployed" in words(nothing.plot())


def test_a_plot_shows_without_pyplot_and_leaves_the_settings_alone(selection):
    before = dict(matplotlib.rcParams.copy())
    assert selection.overfitting.plot()._repr_png_().startswith(b"\x89PNG")
    assert dict(matplotlib.rcParams.copy()) == before


def test_a_plot_can_go_on_the_caller_s_figure(selection):
    figure = Figure()
    assert selection.plot(figure) is figure
    assert NAME in words(figure)
