"""Inputs that similar tools have misread. The right figures were worked out by formula."""

import numpy as np
import polars as pl
import pytest

import edgesieve
from edgesieve.stats.performance import annual_return, drawdown
from tests.ingest.helpers import column, load, month_ends, record, refusal, returns, weekdays


def evidence(universe):
    return np.array(list(record(universe, universe.names[0]).values()))


def sharpe(universe):
    values = evidence(universe)
    return values.mean() / values.std(ddof=1) * np.sqrt(universe.periods_per_year)


@pytest.mark.parametrize(
    ("values", "settings", "observations", "expected"),
    [
        (["", "", "", "", 0.01, -0.01, 0.02, 0], {}, 4, 6.1482),
        ([0.85, 0.86, 0.84, 0.85], {"unit": "equity"}, 3, 0.1080),
        ([100, 0, 50, 200], {"unit": "pnl"}, 4, 16.2665),
        ([100, 0, 50, 200], {"unit": "pnl", "risk_free": 0.04}, 4, 16.2665),
        ([0, 100, 100, 150, 350], {"unit": "cumulative_pnl"}, 4, 16.2665),
        ([0.01, -0.01, 0.02, 0], {"risk_free": 0.04}, 4, 5.9530),
    ],
)
def test_sharpe_ratios(save, values, settings, observations, expected):
    universe = load(save(column(values)), **settings)
    assert len(evidence(universe)) == observations
    assert sharpe(universe) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("values", [[0.85, 0.86, 0.84, 0.85], [100, 0, 50, 200], [1.2, -0.8, 2, 1]])
def test_what_is_not_plausible_as_returns_stops(save, values):
    assert "`unit`" in refusal(save(column(values)))


def test_one_date_order_holds_for_the_whole_column(save):
    frame = edgesieve.read(save(column([0.01, 0.02], ["5/07/2010", "16/11/2010"])))
    assert list(map(str, frame["date"])) == ["2010-07-05", "2010-11-16"]


@pytest.mark.parametrize(
    ("values", "unit"), [([-0.10, 0.05], None), ([50, 55, 52, 60, 54, 58], "equity")]
)
def test_drawdowns(save, values, unit):
    assert drawdown(evidence(load(save(column(values)), unit=unit))).min() == pytest.approx(-0.1)


def test_month_ends_are_annualised_as_months(save):
    universe = load(save(column([0.02, 0] * 6, month_ends(12))))
    assert sharpe(universe) == pytest.approx(3.3166, abs=1e-4)


def test_weeks_are_annualised_as_weeks(save):
    universe = load(save(column([0.006] * 26, weekdays(130)[4::5])))
    rate = annual_return(evidence(universe), universe.periods_per_year)
    assert rate == pytest.approx(0.3649, abs=1e-4)


def test_days_without_a_trade_are_flat(save):
    days = weekdays(10)
    text = f"exit_time,pnl\n{days[0]},100\n{days[4]},-50\n{days[9]},100\n"
    universe = load(save(text), unit="pnl")
    assert len(evidence(universe)) == 10
    assert sharpe(universe) == pytest.approx(5.0200, abs=1e-4)


@pytest.mark.parametrize("capital", [100_000, 250_000, 1_000_000])
def test_a_group_cap_holds_after_rounding(save, capital):
    pnl = returns(1260, ["es", "nq", "oil"], scale=200).with_columns(pl.col(pl.Float64) + 35)
    roster = save("strategy,group\nes,index\nnq,index\noil,energy\n", "roster.csv")
    limits = {"max_weight": 1, "max_group_weight": 0.5, "target_volatility": 0.15}
    selection = edgesieve.select(
        pnl, trials=3, roster=roster, unit="pnl", capital=capital, **limits
    )
    index = selection.strategies.filter(pl.col("strategy") != "oil")
    assert 0.3 < index["weight"].sum() <= 0.5
    assert (index["units"] % 1 == 0).all()
