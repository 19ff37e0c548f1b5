"""Units that a header, or another column, states."""

import numpy as np
import pytest

import edgesieve
from tests.ingest.helpers import csv, found, load, refusal, totals

AMOUNTS = [120, -40, 20]
LOGS = np.array([0.02, -0.05, 0.01])
GROWTH = pytest.approx(np.expm1(-0.02))


@pytest.mark.parametrize(
    "header", ["log_return", "Log Returns", "logret", "ln_ret", "Return (log)"]
)
def test_log_returns(save, header):
    assert totals(save(csv(**{header: LOGS}))) == {"data": GROWTH}
    assert totals(save(csv(**{f"{header} %": 100 * LOGS})), unit="percent") == {"data": GROWTH}


def test_log_returns_of_some_strategies_or_by_the_setting(save):
    path = save(csv(a_log_return=LOGS, b=np.expm1(LOGS)))
    assert totals(path) == {"a_log_return": GROWTH, "b": GROWTH}
    for path in save(csv(a=LOGS), "log_returns.csv"), save("Daily log returns\n" + csv(a=LOGS)):
        assert "Set `unit` to log_return" in refusal(path)
        assert totals(path, unit="log_return") == {"a": GROWTH}


@pytest.mark.parametrize(
    "header", ["pnl_ticks", "Profit (pts)", "Pips", "Net Points", "pnl_r", "R Multiple"]
)
@pytest.mark.parametrize("date", ["date", "exit_time"])
def test_points_are_not_money(save, header, date):
    path = save(csv(**{header: AMOUNTS}).replace("date", date))
    assert "Set `point_value`" in refusal(path, unit="pnl")
    assert totals(path, unit="pnl", point_value=12.5) == {"data": 1250}
    both = save(csv(**{header: AMOUNTS, "usd_pnl": [7, 8, -9]}).replace("date", date))
    assert totals(both, unit="pnl", point_value=12.5) == {"data": 6}


def test_the_points_of_several_markets_have_no_one_value(save):
    text = csv(pair=["EURUSD", "USDJPY", "EURUSD"], pips=AMOUNTS).replace("date", "exit_time")
    assert "`point_value`" not in refusal(save(text), unit="pnl", point_value=10)


def test_costs_in_money_come_off_points_once_they_are_converted(save):
    path = save(csv(gross_ticks=AMOUNTS, commission=[4, 4, 4]))
    assert totals(path, unit="pnl", point_value=5) == {"data": 488}


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (csv(pnl_cents=AMOUNTS), 1),
        (csv(**{"Profit (USC)": AMOUNTS}), 1),
        (csv(**{"P&L ($000)": AMOUNTS}), 100_000),
        (csv(pnl=AMOUNTS, currency=["USC", "USD", "USC"]), -38.6),
        (csv(pnl=AMOUNTS, ccy=["GBp"] * 3), 1),
        (csv(pnl=AMOUNTS).replace("pnl\n", "pnl\n,cents\n"), 1),
        (csv(pnl_usd=AMOUNTS, currency=["JPY", "EUR", "USD"]), 100),
    ],
)
def test_cents_and_thousands(save, text, total):
    assert totals(save(text), unit="pnl") == {"data": pytest.approx(total)}


@pytest.mark.parametrize(
    "columns",
    [
        {"return_bps": [100, -50]},
        {"value": [100, -50], "unit": ["bps"] * 2},
        {"value": [1, -0.5], "unit": ["%"] * 2},
    ],
)
def test_basis_points(save, columns):
    assert totals(save(csv(**columns))) == {"data": pytest.approx(1.01 * 0.995 - 1)}


def test_a_strategys_name_is_no_unit(save):
    names = [
        "Pivot Points",
        "20 Pips",
        "Trend JPY",
        "EUR carry",
        "Swing (BTC)",
        "Tick PnL fade",
        "x (R)",
        "BP",
    ]
    assert totals(save(csv(**dict.fromkeys(names, AMOUNTS))), unit="pnl") == dict.fromkeys(
        names, 100
    )


@pytest.mark.parametrize(
    "text",
    [
        csv(a=["$1", "$2"], b=["€1", "€2"]),
        csv(**{"a (USD)": [1, 2], "b (EUR)": [1, 2]}),
        csv(a_pnl_usd=[1, 2], b_pnl_eur=[1, 2]),
        csv(a=[1, 2], b=[1, 2]).replace("b\n", "b\n,USD,EUR\n"),
        csv(pnl=[1, 2], Ccy=["usd", "eur"]),
    ],
)
def test_currencies_that_differ_in_a_file(save, text):
    with pytest.raises(edgesieve.InputError, match="EUR and USD, which cannot be added"):
        edgesieve.read(save(text), unit="pnl")


def test_returns_in_any_currency_may_be_compared(save):
    text = csv(strategy=["a", "b"], currency=["USD", "JPY"], ret=[0.01, 0.02])
    assert totals(save(text)) == {"a": 0.01, "b": 0.02}


def test_currencies_that_differ_between_files(save):
    paths = [save(csv(pnl_usd=AMOUNTS), "us.csv"), save(csv(**{"PnL (€)": AMOUNTS}), "eu.csv")]
    assert "EUR (eu) and USD (us)" in refusal(paths, unit="pnl")
    assert "EUR (eu) and USD (us)" in refusal(paths, unit="pnl", exchange_rate=1.1)
    universe = load(paths, unit="pnl", files={"eu.csv": {"exchange_rate": 1.1}})
    assert universe.values.sum(0) == pytest.approx([110, 100])


@pytest.mark.parametrize("header", ["Commission", "Fees ($)", "transaction_cost", "Comm/Fee"])
def test_a_profit_beside_costs_must_say_which_it_is(save, header):
    path = save(csv(pnl=AMOUNTS, **{header: [5, 5, 5]}))
    assert "Set `profit`" in refusal(path, unit="pnl")
    assert [totals(path, unit="pnl", profit=p)["data"] for p in ("net", "gross")] == [100, 85]


def test_costs_in_money_are_not_taken_off_returns_or_levels(save):
    path = save(csv(ret=[0, 0.1], equity=[100, 110], commission=[1, 2]))
    for unit in ("return", "equity"):
        assert totals(path, unit=unit, profit="gross") == {"data": pytest.approx(0.1)}


def test_losses_without_a_sign(save):
    assert "minus sign" in refusal(save(csv(pnl=[5, 4], result=["Win", "Loss"])), unit="pnl")
    assert totals(save(csv(pnl=[5, -4], result=["Win", "Loss"])), unit="pnl") == {"data": 1}


def test_realised_profit_is_only_a_part(save):
    parts = {"realized_pnl": [5, 5], "unrealized_pnl": [-9, -30]}
    assert "leaves out 'unrealized_pnl'" in refusal(save(csv(**parts)), unit="pnl")
    assert totals(save(csv(**parts, pnl=[-4, -16])), unit="pnl") == {"data": -20}


@pytest.mark.parametrize("marks", [{"sample": ["IS", "OOS", "OOS"]}, {"is_live": [0, 1, 1]}])
def test_rows_marked_as_backtest_need_a_start(save, marks):
    path = save(csv(ret=LOGS, **marks))
    assert "`incubation_start`" in refusal(path)
    assert found(load(path, incubation_start="2024-01-02"), "backtest")


def test_a_cent_sign_is_not_a_dollar_sign(save):
    assert "in cents" in refusal(save(csv(pnl=["120¢", "-40¢"])), unit="pnl")


@pytest.mark.parametrize(
    "text",
    [
        csv(es_ticks=AMOUNTS, nq_ticks=AMOUNTS),
        "Profit in points\n" + csv(a=AMOUNTS),
        csv(pips_gained=AMOUNTS),
    ],
)
def test_points_by_every_header_or_the_title(save, text):
    assert "Set `point_value`" in refusal(save(text), unit="pnl")
    assert set(totals(save(text), unit="pnl", point_value=2).values()) == {200}


def test_a_profit_that_is_only_the_move_in_price(save):
    trades = {"entry_price": [100, 100], "exit_price": [102, 99], "point_value": [50, 50]}
    assert "move in price" in refusal(save(csv(**trades, pnl=[2, -1])), unit="pnl")
    assert totals(save(csv(**trades, pnl=[100, -50])), unit="pnl") == {"data": 50}


def test_a_column_that_calls_the_returns_logarithmic(save):
    path = save(csv(value=LOGS, return_type=["log"] * 3))
    assert "Set `unit` to log_return" in refusal(path)
    assert totals(path, unit="log_return") == {"data": GROWTH}


def test_daily_profit_on_several_contracts(save):
    universe = load(save(csv(pnl=AMOUNTS, contracts=[2, 0, 5])), unit="pnl")
    assert "a quantity of 2 to 5" in found(universe, "quantity")[0]
