"""Limits, one at a time, on records whose right answer is known."""

import numpy as np
import pytest

from edgesieve import InputError
from edgesieve.forecast.verdict import WEAK_DEPLOYS
from tests.portfolio.books import CONTRACTS, column, exact, roster, row, select

GOOD = np.linspace(2.6, 2.0, 6)


def usage(selection, setting):
    return next(found for found in selection.sizing.limits if found.setting == setting)


def test_returns_with_capital_get_money_amounts():
    selection = select(exact(GOOD, 0.1), capital=200_000)
    assert column(selection, "amount") == pytest.approx(
        200_000 * column(selection, "weight"), abs=0.01
    )
    assert selection.trades["amount"].sum() == pytest.approx(200_000, abs=0.05)
    assert selection.strategies["units"].is_null().all()


def test_the_volatility_target_is_a_ceiling_and_never_leverage():
    values = exact(GOOD, 0.1)
    low, high = (select(values, target_volatility=target) for target in (0.02, 0.5))
    assert (values @ column(low, "weight")).std(ddof=1) * np.sqrt(52) == pytest.approx(0.02, 0.1)
    assert low.sizing.volatility == pytest.approx(0.02)
    assert usage(low, "target_volatility").binds
    assert high.deployed == 1
    assert column(low, "mix") == pytest.approx(column(high, "mix"))


def test_small_contracts_come_close_to_the_risk_shares_and_the_budget():
    values = exact(GOOD, [100, 200, 300, 50, 80, 400])
    sized, shares = select(values, **CONTRACTS), select(values, unit="pnl")
    assert column(sized, "weight") == pytest.approx(column(shares, "weight"), abs=0.003)
    assert 0.099 < sized.sizing.volatility <= 0.1


def test_a_weak_verdict_gets_only_its_part_of_the_budget():
    selection = select(exact([1.25, 1.1, 1.0], 100), trials=12, max_weight=1, **CONTRACTS)
    assert selection.verdict == "weak"
    assert 0 < selection.deployed <= WEAK_DEPLOYS[1]
    assert selection.sizing.volatility == pytest.approx(0.1 * selection.deployed, rel=0.02)


@pytest.mark.parametrize("given", [{}, {"capital": 1e6}, {"target_volatility": 0.1}])
def test_pnl_without_a_budget_gets_risk_shares_and_says_what_is_missing(given):
    selection = select(exact(GOOD, 100), unit="pnl", **given)
    assert selection.strategies["units"].is_null().all()
    assert selection.deployed == 1
    for name in ("capital", "target_volatility"):
        assert (name in selection.warnings[0].message) == (name not in given)


def test_a_contract_too_large_gives_way_and_fits_at_the_capital_named():
    values = exact(GOOD, [500_000, 1000, 1000, 1000, 1000, 1000])
    settings = CONTRACTS | {"max_positions": 3}
    selection = select(values, **settings)
    assert (column(selection, "units") > 0).tolist() == [False, True, True, True, False, False]
    (blocked,) = selection.sizing.blocked
    assert f"{blocked.capital:,.0f}" in row(selection.strategies, 0)["reason"]
    assert column(select(values, **settings | {"capital": blocked.capital}), "units")[0] == 1


def test_a_micro_contract_fits_where_the_full_one_does_not():
    values = exact(GOOD, [200_000, 1000, 1000, 1000, 1000, 1000])
    assert column(select(values, roster(6, step={0: 0.1}), **CONTRACTS), "units")[0] == 0.2


def test_a_small_account_holds_fewer_positions_rather_than_none():
    selection = select(
        exact(np.linspace(2.6, 2.0, 20), 39_000),
        max_positions=20,
        **CONTRACTS | {"capital": 700_000},
    )
    assert len(selection.holdings) == 3
    assert set(selection.holdings["units"]) == {1}


def test_cash_when_nothing_fits_keeps_the_verdict_and_the_mix():
    selection = select(exact(GOOD, 1e7), **CONTRACTS)
    assert (selection.verdict, selection.deployed) == ("strong", 0)
    assert "nothing fits" in selection.headline
    assert column(selection, "mix").sum() == pytest.approx(1)
    assert all(blocked.capital > 1e8 for blocked in selection.sizing.blocked)


def test_margin_scales_every_holding_down_alike():
    values, table = exact(GOOD, 1000), roster(6, margin=2000.0)
    loose, tight = (select(values, table, max_margin=cap, **CONTRACTS) for cap in (0.9, 0.2))
    assert column(tight, "units").sum() * 2000 == tight.sizing.margin == pytest.approx(2e5, 0.03)
    assert column(tight, "weight") == pytest.approx(column(loose, "weight"), abs=0.01)
    assert (usage(loose, "max_margin").binds, usage(tight, "max_margin").binds) == (False, True)


def test_a_strategy_without_a_margin_is_not_bought_under_max_margin():
    table = roster(6, margin=dict.fromkeys(range(1, 6), 100.0))
    selection = select(exact(GOOD, 1000), table, max_margin=0.5, **CONTRACTS)
    assert row(selection.strategies, 0)["units"] == 0
    assert "no margin" in row(selection.strategies, 0)["reason"]


@pytest.mark.parametrize("key", ["group", "symbol"])
def test_a_full_group_gives_places_to_outsiders(key):
    table = roster(8, **{key: list("aaaaabcd")})
    selection = select(
        exact(np.linspace(2.6, 2.2, 8), 0.1), table, max_positions=4, **{f"max_{key}_weight": 0.3}
    )
    weights = column(selection, "weight")
    assert weights[:5].sum() == pytest.approx(0.3)
    assert weights[0] > 0
    assert weights[5:].sum() >= 0.6 - 1e-9
    assert any(f"its {key}, a, is at" in blocked.why for blocked in selection.sizing.blocked)


def test_stress_is_between_the_estimates_and_lockstep():
    selection = select(exact(GOOD, 1000), roster(6, margin=500.0), **CONTRACTS)
    sample, _, stressed, lockstep = selection.sizing.scenarios
    risk = column(selection, "units") * column(selection, "volatility") / 1e6
    assert sample.volatility == pytest.approx(np.linalg.norm(risk))
    assert lockstep.volatility == pytest.approx(risk.sum())
    halfway = np.sqrt((sample.volatility**2 + lockstep.volatility**2) / 2)
    assert stressed.volatility == pytest.approx(halfway, rel=0.01)
    profit = risk @ column(selection, "expected_sharpe")
    loss = (1.645 * stressed.volatility / np.sqrt(12) - profit / 12) * 1e6
    assert stressed.bad_month_money == pytest.approx(loss)
    assert stressed.margin_after == pytest.approx(selection.sizing.margin / (1e6 - loss))


def test_a_pair_never_seen_together_is_not_taken_for_independent():
    values = exact([3.5, 3.5], 0.1)
    values[130:, 0] = values[:130, 1] = np.nan
    selection = select(values, roster(2, held={0: 0.4}))
    risk = column(selection, "weight") * column(selection, "volatility")
    assert risk.all()
    assert selection.sizing.volatility**2 == pytest.approx(risk @ risk + 2 * 0.3 * risk.prod())


@pytest.mark.parametrize(
    ("table", "settings", "words"),
    [
        (None, {"max_group_weight": 0.3}, ["max_group_weight", "`group`"]),
        (None, {"max_symbol_weight": 0.3}, ["max_symbol_weight", "`symbol`"]),
        (roster(6, margin=1.0), {"max_margin": 0.3}, ["max_margin", "`unit`"]),
        (None, CONTRACTS | {"max_margin": 0.3}, ["max_margin", "`margin`"]),
        (roster(6, margin={0: 1.0}, held={1: 2.0}), CONTRACTS | {"max_margin": 0.3}, ["for s01"]),
        (roster(6, pin={0: 1.5}), CONTRACTS, ["`pin`", "`step`", "s00"]),
        (None, {"target_volatility": 15}, ["target_volatility", "0.15"]),
    ],
)
def test_contradictions_are_refused_with_both_names(table, settings, words):
    with pytest.raises(InputError) as error:
        select(exact(GOOD, 0.1), table, **settings)
    assert all(word in str(error.value) for word in words)
