"""A deposit is no profit, however the table gives it."""

import numpy as np
import polars as pl
import pytest

from tests.ingest.helpers import csv, found, load, refusal, totals, weekdays

RETURNS = np.append(0, np.random.default_rng(0).normal(0, 0.005, 39))
FLOWS = np.zeros(40)
FLOWS[[9, 20, 31]] = 5000, -3000, 150
IN, OUT = np.maximum(FLOWS, 0), np.minimum(FLOWS, 0)
EQUITY = np.array(
    [level := 10_000.0]
    + [level := level * (1 + r) + f for r, f in zip(RETURNS[1:], FLOWS[1:], strict=True)]
)
PROFITS = np.diff(EQUITY, prepend=10_000) - FLOWS
GROWTH = pytest.approx(np.prod(1 + RETURNS) - 1)


@pytest.mark.parametrize(
    "beside",
    [
        {"deposit": FLOWS},
        {"Net Cash Flow ($)": [flow or None for flow in FLOWS]},
        {"Deposits/Withdrawals": FLOWS, "cash": EQUITY / 3},
        {"Deposits": IN, "Withdrawals": -OUT},
        {"Subscriptions": IN, "Redemptions": OUT, "Net flows": FLOWS},
        {"net_deposits": 10_000 + np.cumsum(FLOWS)},
        {"Cumulative deposits": np.cumsum(FLOWS)},
        {
            "type": ["Withdrawal" if f < 0 else "Deposit" if f else "Mark" for f in FLOWS],
            "amount": abs(FLOWS),
        },
    ],
    ids=lambda beside: ",".join(beside),
)
@pytest.mark.parametrize("named", [{}, {"strategy": ["data"] * 40}], ids=["single", "long"])
def test_transfers_are_taken_out(save, beside, named):
    header, *rows = csv(equity=EQUITY, **beside, **named).splitlines()
    path = save("\n".join([header, *rows[::-1], ""]))
    assert totals(path, unit="equity") == {"data": GROWTH}
    assert totals(path, unit="cumulative_pnl") == {"data": pytest.approx(PROFITS.sum())}
    assert "3 transfers" in found(load(path, unit="equity"), "transfers")[0]


def test_each_strategy_has_its_own(save):
    plain = 500 * np.cumprod(1 + RETURNS)
    long = csv(
        date=np.tile(weekdays(40), 2),
        strategy=["a"] * 40 + ["b"] * 40,
        nav=[*EQUITY, *plain],
        flow=[*FLOWS, *0 * FLOWS],
    )
    wide = csv(a_equity=EQUITY, a_deposit=FLOWS, b_equity=plain)
    for text in (long, wide):
        assert totals(save(text), unit="equity") == {"a": GROWTH, "b": GROWTH}
    assert "whose transfers" in refusal(save(csv(a=EQUITY, b=plain, deposit=FLOWS)), unit="equity")
    assert totals(save(csv(a=EQUITY, deposit=FLOWS)), unit="equity") == {"data": GROWTH}


def test_a_transfer_on_a_row_without_a_value(save):
    text = csv(equity=[100, 110, None, 171], deposit=[0, 0, 50, 0])
    assert totals(save(text), unit="equity") == {"data": pytest.approx(0.21)}


def test_an_account_that_is_opened_emptied_and_filled_again(save):
    text = csv(balance=[0, 0, 100, 110, 0, 0, 50, 55], deposit=[0, 0, 100, 0, -110, 0, 50, 0])
    assert totals(save(text), unit="equity") == {"data": pytest.approx(0.21)}


@pytest.mark.parametrize("flows", [np.roll(FLOWS, -1), -FLOWS], ids=["a day early", "reversed"])
def test_a_transfer_that_the_value_does_not_show_stops(save, flows):
    assert "but the value moves by" in refusal(save(csv(equity=EQUITY, flow=flows)), unit="equity")


def test_results_that_hold_the_transfers_stop(save):
    change = np.diff(EQUITY, prepend=10_000)
    for results, unit in [
        ({"return": change / np.roll(EQUITY, 1)}, None),
        ({"pnl": change}, "pnl"),
    ]:
        path = save(csv(**results, equity=EQUITY, deposit=FLOWS))
        assert "Set `value_column` to 'equity' and `unit` to equity" in refusal(path, unit=unit)
    assert "as profit" in refusal(save(csv(pnl=change, deposit=FLOWS)), unit="pnl")


def test_results_that_are_free_of_them_stand(save):
    path = save(csv(ret=RETURNS, pnl=PROFITS, equity=EQUITY, deposit=FLOWS))
    assert totals(path) == {"data": GROWTH}
    assert totals(path, unit="pnl") == {"data": pytest.approx(PROFITS.sum())}


@pytest.mark.parametrize(
    ("header", "label"),
    [("type", "balance"), ("Transaction Type", "Wire transfer"), ("comment", "Deposit #12")],
)
def test_rows_of_transfers_in_a_list_of_trades(save, header, label):
    rows = {"exit_time": weekdays(3), "pnl": [10, 5000, -4], header: ["Credit spread", label, None]}
    assert totals(save(pl.DataFrame(rows)), unit="pnl") == {"data": 6}


def test_dividends_beside_a_price(save):
    assert "`distributions`" in refusal(save(csv(nav=[100, 98], dividend=[0, 3])), unit="equity")
    paid = save(csv(nav=[100, 98], distributions=[0, 3]))
    assert totals(paid, unit="equity") == {"data": pytest.approx(0.01)}


@pytest.mark.parametrize("beside", [{"top_up": FLOWS}, {"invested": 10_000 + np.cumsum(FLOWS)}])
def test_transfers_under_an_unknown_header_stop(save, beside):
    path = save(csv(strategy=["a"] * 40, equity=EQUITY, **beside))
    assert "head it `deposit`" in refusal(path, unit="equity")


def test_a_column_that_seldom_moves_is_no_transfer_for_that(save):
    steps = np.arange(40) // 9
    text = csv(
        strategy=["a"] * 40, equity=np.cumprod(1 + RETURNS) * 1e4, held=steps, cash=steps * 3000
    )
    assert totals(save(text), unit="equity") == {"a": GROWTH}
