"""The portfolio is chosen as a whole, and stays sensible as the capital and the seed change."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import edgesieve
from benchmarks.worlds import to_frame
from edgesieve.demo import futures
from edgesieve.portfolio.mix import forward_selection
from edgesieve.settings.limits import Limits
from tests.portfolio.books import QUICK, column, exact, roster, select


def test_forward_selection_matches_trying_every_addition():
    rng = np.random.default_rng(0)
    correlation = np.corrcoef(rng.standard_normal((12, 40)) + rng.standard_normal(40) / 2)
    sharpe, members = rng.uniform(0.3, 1, 12), []
    for _ in range(4):
        solved = {
            new: np.linalg.solve(correlation[np.ix_(both, both)], sharpe[both])
            for new in set(range(12)) - set(members)
            for both in [[*members, new]]
        }
        bought = {
            new: risk @ sharpe[[*members, new]] for new, risk in solved.items() if risk[-1] > 0
        }
        members.append(max(bought, key=bought.get))
    found = forward_selection(sharpe, correlation, np.eye(12, dtype=bool), np.ones(12, bool), 4)
    assert found.tolist() == members


def test_a_hedge_is_preferred_to_a_better_record_that_overlaps():
    one, two, three = exact([0, 0, 0], 0.1).T
    values = np.column_stack([one, 0.65 * one + 0.76 * two, -0.6 * one + 0.8 * three])
    selection = select(values + np.array([2.6, 2.3, 1.2]) * 0.1 / 52, max_positions=2, max_weight=1)
    assert (column(selection, "weight") > 0).tolist() == [True, False, True]
    assert "same bet" in column(selection, "reason")[1]


def test_other_things_equal_a_higher_score_never_gets_less():
    selection = select(exact([2.6, 2.2, 1.9, 1.7, 1.5, 1.2, 0.9, 0.1], 0.1), max_weight=1)
    by_score = (
        selection.strategies.sort("score")
        .select(pl.col("weight") * pl.col("volatility"))
        .to_numpy()[:, 0]
    )
    assert (np.diff(by_score) >= -1e-9).all()
    assert by_score[-1] > 1.3 * by_score[3]


@pytest.mark.parametrize(("ideas", "limit"), [(18, 7), (50, 7), (60, 12), (76, 20), (5000, 20)])
def test_the_default_limit_grows_with_the_universe(ideas, limit):
    assert Limits().for_ideas(ideas).max_positions == limit
    assert Limits(max_positions=9).for_ideas(ideas).max_positions == 9


def test_a_backtest_tells_which_strategies_overlap_but_nothing_of_their_edge():
    rng = np.random.default_rng(1)
    live = exact([3, 3, 3], 0.1)[:52]
    shared, own = rng.normal(0, 0.014, (520, 1)), rng.normal(0, 0.014, (520, 3))
    start = {"incubation_start": date(2021, 12, 24)}

    def judged(backtest):
        return edgesieve.select(to_frame(np.vstack([backtest, live]), 52), **QUICK | start)

    apart, together, flattered = judged(own), judged(own + shared * [1, 1, 0]), judged(own + 0.01)
    assert (
        together.mix_record.shrunk_correlation.max(where=~np.eye(3, dtype=bool), initial=0) > 0.15
    )
    assert column(together, "mix")[2] > column(apart, "mix")[2] + 0.02
    assert column(flattered, "expected_sharpe") == pytest.approx(column(apart, "expected_sharpe"))


def book(seed, capital, **settings):
    pnl, sheet = futures.generate(seed, 80)
    pnl = pnl.with_columns(
        pl.exclude("date") + pl.exclude("date").std() / 20 * pl.exclude("date").sign().abs() * 2
    )
    sheet = sheet.drop("held", "pin", "cap", "ban", "reason")
    limits = {"unit": "pnl", "capital": capital, "target_volatility": 0.15, "max_margin": 0.4}
    return edgesieve.select(pnl, roster=sheet, **QUICK | limits | settings)


@pytest.mark.parametrize("seed", range(3))
def test_more_capital_never_lowers_the_forecast_by_more_than_five_percent(seed):
    forecasts = [book(seed, capital).forecast.sharpe for capital in (1e5, 2e5, 2.5e5, 3e5, 1e6)]
    assert (forecasts >= 0.95 * np.maximum.accumulate(forecasts)).all()


def test_what_would_fit_at_a_capital_is_held_there():
    promised = [entry for entry in book(0, 60_000).sizing.blocked if entry.capital]
    assert promised
    for capital in {entry.capital for entry in promised}:
        held = set(book(0, capital).holdings["strategy"])
        assert {entry.strategy for entry in promised if entry.capital == capital} <= held


def test_a_wider_portfolio_is_advised_only_within_reach_and_is_as_promised():
    assert book(1, 12_000, max_positions=7).forecast.wider is None
    wider = book(1, 5e6, max_positions=7).forecast.wider
    tried = book(1, 5e6, max_positions=wider.positions)
    assert tried.forecast.sharpe == pytest.approx(wider.sharpe, rel=0.05)
    assert len(tried.holdings) >= 0.9 * wider.positions


def test_neither_the_seed_nor_a_dropped_flat_day_swaps_a_holding_for_its_near_copy():
    rng = np.random.default_rng(2)
    values = rng.normal(0.001, 0.01, (1000, 6)).repeat(3, 1) + rng.normal(0, 0.001, (1000, 18))
    values[500] = 0
    data = to_frame(values)
    cases = [(data, seed) for seed in range(4)] + [(data.filter(pl.int_range(1000) != 500), 0)]
    held = {frozenset(edgesieve.select(d, seed=seed, **QUICK).weights) for d, seed in cases}
    assert len(held) == 1


def test_by_default_frozen_holdings_take_no_place_from_the_others():
    values = exact([2.0] * 16, 0.1)
    values[-20:, :8] = np.nan
    selection = select(values, roster(16, held=0.02))
    assert len(selection.sizing.frozen) == 8
    assert (column(selection, "weight")[8:] > 0).sum() >= 6
