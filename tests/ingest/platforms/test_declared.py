import polars as pl
import pytest

import edgesieve
from benchmarks import exports
from tests.ingest.helpers import found, load, record, refusal
from tests.ingest.platforms.samples import sample


def read(save, text, **settings):
    return load(save(text, "x.csv"), incubation_start="all", **settings)


def total(save, text):
    return pytest.approx(sum(record(read(save, text), "x").values()))


@pytest.mark.parametrize(
    ("row", "change"),
    [
        ("2024.03.18 09:00:00;Commission;;;;;;;;;-5", -5),
        ("2024.03.18 09:00:00;Correction;;;;;;;;;1 000.00", 1000),
        ("2024.03.18 09:00:00;Balance;;;;;;;;;-500", 0),
        ("2024.03.18 09:00:00;Credit;;;;;;;;;500", 0),
        ("2024.03.18 09:00:00;Buy Stop;0.1;XAUUSD;2101;;2024.03.18 10:00:00;2104;;;", 0),
        ("2022.03.28 12:45:01;Buy;0.1;profit;;;2023.04.14 16:07:19;;-130.60;;3 613.41", 0),
        ("2024.03.18 09:00:00;;;;;;;;;;", 0),
    ],
)
def test_a_signals_other_rows(save, row, change):
    assert total(save, sample("mql5_signal.csv") + row + "\n") == 56.6 + change


def test_a_signals_open_positions_are_no_record(save):
    text = "Time;Type;Volume;Symbol;Price;S/L;T/P;Price;Commission;Swap;Profit\n"
    text += "2024.03.15 10:00:00;Buy;0.1;XAUUSD;2100;;;2105;-0.7;-1.3;50\n"
    assert "no closed trade" in refusal(save(text))


def test_myfxbook_reports_its_open_trades(save):
    assert found(read(save, sample("myfxbook.csv")), "open_trades") == ["x: 1 open trade left out."]


def test_myfxbooks_orders_are_neither_closed_nor_open_trades(save):
    orders = "Open Orders\nTags,Ticket,Time,Symbol,Action,Lots,Price\n"
    orders += ",5,03/21/2024 10:00,EURUSD,Buy Limit,0.10,1.1\n"
    universe = read(save, sample("myfxbook.csv") + orders)
    assert sum(record(universe, "x").values()) == pytest.approx(28.3)
    assert found(universe, "open_trades") == ["x: 1 open trade left out."]


@pytest.mark.parametrize("file", ["mql5_signal.csv", "myfxbook.csv"])
def test_a_trade_counts_whatever_its_side_is_called(save, file):
    text = sample(file)
    assert total(save, text.replace("Sell", "Verkauf")) == total(save, text).expected


def test_an_option_omega_portfolio_gives_a_record_for_each_strategy(save):
    text = sample("option_omega.csv").replace(',"",', ',"Put",').replace('"Put"', '"Call"', 1)
    frame = edgesieve.read(save(text)).group_by("strategy").agg(pl.sum("value"))
    assert dict(frame.rows()) == {"Call": 198, "Put": -104}


def test_option_omegas_daily_log_is_marked_to_market(save):
    text = "Date,Net Liquidity,Current Funds,Withdrawn,Trading Funds,P/L,P/L %,Drawdown %\n"
    text += "2025-01-02,10700,10000,0,10000,700,7,0\n2025-01-03,9600,9600,1000,9600,-100,-1,-1\n"
    universe = read(save, text)
    assert list(record(universe, "x").values()) == [700, -100]
    assert not found(universe, "closed_trades")


def test_trades_left_out_on_purpose_are_read_without_the_balance(save):
    lines = sample("option_omega.csv").splitlines(keepends=True)
    text = "".join(lines[:2] + lines[3:])
    assert "delete the column 'Funds at Close'" in refusal(save(text))
    assert total(save, pl.read_csv(text.encode()).drop("Funds at Close").write_csv()) == 396


def test_amibrokers_open_trade_is_left_out(save):
    closed, _, last = sample("amibroker_trades.html").rpartition("Long")
    universe = read(save, f"{closed}Open Long{last}")
    assert sum(record(universe, "x").values()) == 1.5
    assert "marked at 3.00" in found(universe, "open_trades")[0]


def test_amibrokers_individual_backtests_each_have_a_running_total(save):
    one, other = (exports.trades(30, seed) for seed in (1, 2))
    more = exports.amibroker(other).partition("\n")[2].replace("MAX", "SUM")
    assert total(save, exports.amibroker(one) + more) == one["running"][-1] + other["running"][-1]


def test_strategyquants_unfilled_orders_are_no_trades(save):
    rows = exports.trades(30)
    order = "31;XAUUSD;Buy Stop;2027.02.01 10:00:00;2100;1;2027.02.01 11:00:00;;0.00;;IST;;;;;\n"
    universe = read(save, exports.strategyquant(rows) + order)
    assert list(record(universe, "x").values()) == rows["profit"].to_list()
