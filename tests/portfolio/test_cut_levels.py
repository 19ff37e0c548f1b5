"""The cut level, and the rules that act on it."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import edgesieve
from benchmarks import cut_levels as simulated
from edgesieve.portfolio import rules
from edgesieve.portfolio.cut_levels import RunLength, cut_levels
from edgesieve.portfolio.falls import Falls
from edgesieve.replay import replay
from tests.portfolio.books import CONTRACTS, QUICK, WEEKS, exact, frame, roster, row, select

GOOD = [4.0, 2.0, 2.0, 2.0, 0.0]
START = "2024-01-01"  # after 104 weeks


def fallen(values, loss, weeks=1):
    """The first strategy makes a new peak, then loses this much over its last weeks."""
    values = values.copy()
    values[-weeks - 1, 0], values[-weeks:, 0] = 3 * values[:, 0].std(), -loss / weeks
    return values


def worst(series):
    curve = np.append(0, series.cumsum())
    return max(curve[:end].max() - curve[end - 1] for end in range(1, len(curve) + 1))


@pytest.mark.parametrize(("depth", "periods"), [(4, 168), (5, 465)])
def test_the_run_length_is_the_published_one(depth, periods):
    """A two-sided CUSUM with k = 0.5 (Montgomery's table); one side takes twice as long."""
    run = RunLength.of(*np.array([[0.5], [1.0], [0.0], [3.0]]), per_year=1)
    assert run.years(np.array([depth]))[0] == pytest.approx(2 * periods, rel=0.015)
    assert run.depth(2 * periods)[0] == pytest.approx(depth, rel=0.005)


@pytest.mark.parametrize(
    ("noise", "per_year", "live", "backtest"),
    [
        (simulated.normal, 52, 2, 0),
        (simulated.sparse, 252, 2, 0),
        (simulated.rare_trades, 252, 2, 0),
        (simulated.crashes, 252, 2, 10),
        (simulated.fat, 12, 10, 0),
        (simulated.smoothed, 12, 2, 0),
    ],
)
def test_a_healthy_strategy_hits_its_level_about_as_often_as_stated(
    noise, per_year, live, backtest
):
    stated, hit = simulated.hit_rates(noise, per_year, live, backtest, strategies=300)
    assert 0.35 * stated < hit < 1.15 * stated


def test_a_level_moves_neither_with_its_own_fall_nor_with_other_strategies():
    levels = []
    for loss in (1, 500, 5000, 50_000):
        values = fallen(exact(GOOD, 1000), loss, weeks=30)
        values[:, 1:] *= loss
        levels.append(row(select(values, unit="pnl").strategies, 0)["cut_level"])
    assert levels == [pytest.approx(levels[0])] * 4 and -2500 < levels[0] < -1000


def test_a_level_lies_between_the_backtests_worst_fall_and_half_as_much_again():
    values = exact([1.5] * 4, 1000)
    values[40, 1] = -4000
    table = select(values, unit="pnl", incubation_start="2026-01-01").strategies
    for place in range(4):
        strategy, backtest = row(table, place), worst(values[:208, place])
        assert strategy["backtest_drawdown"] == pytest.approx(-backtest)
        assert backtest <= -strategy["cut_level"] + 1e-6
        live = values[208:, place]
        recovered = worst(live[: np.append(0, live.cumsum()).argmax()])
        assert (
            -strategy["cut_level"] <= 1.5 * max(backtest, recovered) + 1e-6
            or strategy["cut_years"] < 5.01
        )


def test_a_record_too_short_or_flat_has_no_level():
    universe = select(exact(GOOD, 0.1)).universe
    values = universe.values.copy()
    values[:-20, 0], values[:, 1], values[:, 2] = np.nan, 0.0, np.nan
    levels = cut_levels(replace(universe, values=values), np.arange(4), None)
    assert levels["cut_level"].is_null().to_list() == [True, True, True, False]
    assert not levels["past_cut"].any()


def test_a_strategy_that_hovers_is_in_one_breach_until_it_has_won_back_half():
    steps = np.array([5.0, -6, -5, 3, -4, 8, -3, -4])  # falls of 0, 6, 11, 8, 12, 4, 7, 11
    crossed = [Falls.of(steps[:n, None], "pnl").crossed(np.array([-10.0]))[0] for n in range(1, 9)]
    assert crossed == [-1, -1, 2, -1, 2, -1, -1, 7]
    barely_back = Falls.of(np.array([[5.0], [-11], [1.5]]), "pnl")
    assert barely_back.crossed(np.array([-10.0])) == 1


@pytest.mark.parametrize(
    ("unit", "steps", "level", "moved"),
    [
        ("pnl", [5.0, -12, -10, -3], -10.0, [-20, -30]),
        ("return", [0.1, -0.12, -0.1, -0.02], -0.1, [-0.19, -0.271]),
    ],
)
def test_after_a_year_a_level_moves_to_its_next_multiple(unit, steps, level, moved):
    records = (np.append(steps, np.zeros(flat))[:, None] for flat in (9, 10, 11))
    found = [Falls.of(record, unit).restarted(np.array([level]), 12)[0] for record in records]
    assert found == pytest.approx([level, *moved])


def test_an_old_breach_lapses_but_not_under_quit_drawdown():
    values = exact(GOOD, 1000)
    values[-61, 0], values[-60:, 0] = 500, np.append(-2500, np.tile([10.0, -10.0], 30)[:59])
    for own, past in [(None, False), (1.5, True)]:
        table = select(values, unit="pnl", incubation_start=START, quit_drawdown=own).strategies
        strategy = row(table, 0)
        assert strategy["past_cut"] == (strategy["drawdown"] < strategy["cut_level"]) == past


@pytest.mark.parametrize(("settings", "scale", "held"), [({}, 0.1, 0.02), (CONTRACTS, 1000, 2)])
def test_what_is_past_its_level_is_neither_added_to_nor_bought(settings, scale, held):
    healthy, owned = exact(GOOD, scale), roster(5, held={0: held})
    assert row(select(healthy, owned, **settings).trades, 0)["action"] == "Add"
    values = fallen(healthy, 2.2 * scale, weeks=10)
    selection = select(values, owned, **settings)
    trade = row(selection.trades, 0)
    assert trade["change"] <= 0 and "cut level" in trade["reason"]
    assert (selection.warnings[0].kind, selection.warnings[0].strategy) == ("past_cut", "s00")
    assert all(usage.setting != "cap" for usage in selection.sizing.limits)
    unheld = select(values, **settings)
    assert row(unheld.strategies, 0)["weight"] == 0 < unheld.deployed
    assert "cut level" in row(unheld.strategies, 0)["reason"]
    assert all(finding.kind != "past_cut" for finding in unheld.warnings)


def test_quit_drawdown_closes_at_its_multiple_unless_pinned():
    values = exact(GOOD, 1000)
    backtest, settings = worst(values[:104, 0]), CONTRACTS | {"incubation_start": START}
    values = fallen(values, 1.7 * backtest)
    for multiple, action in [(1.8, "Add"), (1.6, "Close")]:
        selection = select(values, roster(5, held={0: 2}), quit_drawdown=multiple, **settings)
        trade = row(selection.trades, 0)
        assert (trade["action"], trade["cut_level"]) == (
            action,
            pytest.approx(-multiple * backtest),
        )
    assert "quit_drawdown" in trade["reason"] and selection.warnings[0].message.endswith(
        "Close it."
    )
    pinned = select(values, roster(5, pin={0: 3}), quit_drawdown=1.6, **settings)
    assert row(pinned.trades, 0)["target"] == 3 and "pin" in pinned.warnings[0].message


def test_quit_drawdown_says_where_there_is_no_backtest():
    warnings = select(exact(GOOD, 0.1), quit_drawdown=1.5).warnings
    assert "no_backtest" in [finding.kind for finding in warnings]


def test_min_months_counts_whole_months(monthly):
    values = np.random.default_rng(0).normal(0.03, 0.02, (60, 3))
    values[:-24, 0], values[:-23, 1] = np.nan, np.nan
    data, settings = monthly(values, ["s00", "s01", "s02"]), QUICK | {"benchmark": "cash"}
    selection = edgesieve.select(
        data, roster=roster(3, held={1: 0.2}), **settings | {"min_months": 24, "risk_free": 0}
    )
    assert sorted(selection.holdings["strategy"]) == ["s00", "s02"]
    assert row(selection.trades, 1)["reason"].startswith("Close. It has 23 months")


def test_a_large_universe_gets_the_same_levels_where_they_matter(monkeypatch):
    values, held = exact([*GOOD, *[0.1] * 20, -0.5], 0.1), roster(26, held={25: 0.05})
    whole = select(values, held).strategies
    monkeypatch.setattr(rules, "CHECKED", 8)
    part = select(values, held).strategies.drop_nulls("cut_level")
    assert len(part) == 9 and "s25" in part["strategy"]
    assert part["cut_level"].equals(
        whole.join(part, "strategy", "semi", maintain_order="left")["cut_level"]
    )


def test_the_replay_shows_what_the_rules_earned():
    values = exact([4.0, 3.0, 3.0, 0.0], 0.1)
    values[170:, 0] = np.linspace(-0.03, 0.0, WEEKS - 170) / 3 + values[170:, 3] / 10
    settings = QUICK | {"incubation_start": "2023-01-01", "risk_free": 0, "benchmark": "cash"}
    settings |= {"replay_every": 6, "replay_window": 2}
    ruled = replay(frame(values), quit_drawdown=1.0, **settings)
    free = replay(frame(values), **settings)
    assert free.rules_in_words is None and "without_rules" not in free.labels
    assert ruled.rules["equal"].sharpe == free.rules["equal"].sharpe
    assert all(
        "s00" not in step.weights for step in ruled.steps if step.as_of.isoformat() > "2025-06"
    )
    gap = (ruled.rules["edgesieve"].returns - ruled.rules["without_rules"].returns).mean() * 52
    assert f"{'earned' if gap > 0 else 'cost'} {abs(gap):.1%} a year" in ruled.rules_in_words
    with pytest.raises(edgesieve.InputError, match="replay_window"):
        replay(frame(values), min_months=30, **settings)


def test_orders_carry_the_rosters_terms():
    terms = roster(5, symbol="ES", group="Index", margin={0: 500, 1: 800}, held={4: 1})
    trades = select(exact(GOOD, 1000), terms, **CONTRACTS).trades
    assert trades.select(pl.col("symbol", "group").unique()).rows() == [("ES", "Index")]
    assert row(trades, 0)["margin"] == 500 * row(trades, 0)["target"] > 0
    assert row(trades, 2)["margin"] is None
