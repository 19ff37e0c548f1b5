import polars as pl
import pytest

import edgesieve
from tests.ingest.helpers import refusal
from tests.ingest.platforms.samples import sample

ACTIVITY, ANALYST = sample("ib_activity.csv"), sample("ib_portfolioanalyst.csv")
SECTIONS = sample("ib_flex_sections.csv")


def results(save, text, **settings):
    frame = edgesieve.read(save(text, "x.csv"), **settings)
    return pytest.approx(frame["value"].filter(frame["value"] != 0).to_list())


def without(text, start):
    return "".join(line for line in text.splitlines(True) if not line.startswith(start))


def flex(*elements):
    body = f'<FlexStatement accountId="U1">{"".join(elements)}</FlexStatement>'
    return f'<?xml version="1.0"?>\n<FlexQueryResponse>{body}</FlexQueryResponse>'


def trade(day, profit, currency="USD", rate="", element="Trade"):
    money = f'currency="{currency}" fxRateToBase="{rate}" fifoPnlRealized="{profit}"'
    return f'<{element} dateTime="2024-03-{day};10:00:00" {money}/>'


def test_a_statement_counts_each_trade_once(save):
    repeats = (
        'Trades,Data,Trade,Stocks,USD,AAA,"2024-03-14, 15:00:00",-10,46.2,462,-1,-501,-40,C\n'
        "Trades,Data,ClosedLot,Stocks,USD,AAA,2024-03-14,10,50.1,,,501,-40,ST\n"
    )
    subtotal = "Trades,SubTotal,,Stocks,USD"
    forex = (
        "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,,Code\n"
        'Trades,Data,Order,Forex,JPY,USD.JPY,"2024-03-13, 01:00:00","-1,000",,\n'
        "Deposits & Withdrawals,Header,Currency,Settle Date,Description,Amount\n"
        "Deposits & Withdrawals,Data,USD,2024-03-15,Transfer,5000\n"
    )
    assert results(save, ACTIVITY.replace(subtotal, repeats + subtotal) + forex) == [-40, 100]


def test_foreign_trades_that_nearly_cancel_keep_their_size(save):
    """At 150 and then 153 yen to the dollar, a gain of 100 yen in all is a gain of 2.61 dollars."""
    loss = 'Trades,Data,Order,Stocks,JPY,1111,"2024-03-19, 01:00:00",-1,1,1,0,1,-14900,C\n'
    text = ACTIVITY.replace("Trades,SubTotal,,Stocks,JPY", loss + "Trades,SubTotal,,Stocks,JPY")
    text = text.replace("-200,0,15000", "-200,0,100").replace("-1.33,0,100", "-1.32,0,2.61")
    values = edgesieve.read(save(text))["value"]
    assert values.filter(values != 0).to_list() == pytest.approx([-40, 100, -97.39], abs=0.1)
    assert values.sum() == pytest.approx(2.61 - 40)


def test_a_statement_without_converted_totals_stops(save):
    text = without(ACTIVITY, "Trades,Total,,Stocks,USD,,,,,101")
    assert "JPY and USD" in refusal(save(text))


def test_a_statement_that_ends_before_its_total_stops(save):
    assert "cut short" in refusal(save(without(ACTIVITY, "Trades,Total,,Stocks,USD,,,,,-38")))


def test_a_statement_without_trades_stops(save):
    assert "no trades" in refusal(save(without(ACTIVITY, "Trades")))


def test_a_statement_as_a_web_page_asks_for_csv(save):
    title = "<title>U1234567 Activity Statement March 2024 - Interactive Brokers</title>"
    assert "as CSV" in refusal(save(f"<html>{title}<table><tr><td>Trades</td></tr></table></html>"))


def test_flex_sections_with_their_codes_or_with_no_framing(save):
    lines = [line for line in SECTIONS.splitlines() if line.startswith(('"Client', '"U'))]
    coded = [f'"{"HEADER" if "Client" in line else "DATA"}","TRNT",{line}' for line in lines]
    for rows in (lines, coded):
        assert results(save, "\n".join(rows) + "\n") == [28.5, -11.5]


def test_a_flex_query_without_its_last_record_stops(save):
    assert "cut short" in refusal(
        save(without(SECTIONS, ('"EO', '"U0000000","USD","STK","AAA","20240318')))
    )


def test_flex_counts_each_trade_once(save):
    levels = [trade(14, 10, element=name) for name in ("Order", "Trade", "Lot", "SymbolSummary")]
    assert results(save, flex(*levels, trade(15, 5))) == [10, 5]
    again = '"U0000000","USD","STK","AAA","","20240314","5","50","","28.5","CLOSED_LOT"\n'
    assert results(save, SECTIONS.replace('"EOS","TRNT"', again + '"EOS","TRNT"')) == [28.5, -11.5]


def test_flex_currencies_stop_until_the_rate_is_added(save):
    assert "FX Rate To Base" in refusal(save(flex(trade(14, 10), trade(15, 3000, "JPY"))))
    assert results(save, flex(trade(14, 10, rate=1), trade(15, 3000, "JPY", 0.007))) == [10, 21]


def test_flex_prefers_returns_by_day_unless_money_is_asked_for(save):
    days = [
        f'<ChangeInNAV toDate="202403{day}" twr="{twr}"/>' for day, twr in ((14, 1.5), (15, -1))
    ]
    assert results(save, flex(*days, trade(14, 10))) == [0.015, -0.01]
    assert results(save, flex(*days, trade(14, 10)), unit="pnl") == [10]
    assert results(save, flex(days[0], trade(14, 10))) == [10]


def test_net_asset_values_alone_stop_since_they_hold_deposits(save):
    text = "ClientAccountID,ReportDate,Total\nU1234567,20240314,1000\nU1234567,20240315,6000\n"
    assert "no dated P&L" in refusal(save(text), unit="equity")


def test_each_account_is_a_record(save):
    text = SECTIONS.replace(
        'U0000000","USD","STK","AAA","20240318', 'U7654321","USD","STK","AAA","20240318'
    )
    frame = edgesieve.read(save(text)).group_by("strategy").agg(pl.sum("value"))
    assert dict(frame.rows()) == {"Uxxxx000": 28.5, "Uxxxx321": -11.5}


MONTHS = [0.02, -0.01, 0.03, 0.005]
INTRODUCTION = without(ANALYST, ("Historical", "Time"))


def test_analyst_falls_back_on_its_table_of_months(save):
    padding = "Historical Performance Benchmark Comparison,Data,202312,IDX,-,U0000000,-\n"
    lines = without(ANALYST, "Time").splitlines(True)
    assert results(save, "".join([*lines[:3], padding, *lines[3:]])) == MONTHS


def test_analyst_falls_back_on_cumulative_returns(save):
    name = "Cumulative Performance Statistics"
    days = f"{name},Header,Date,Return\n{name},Data,01/02/24,2\n{name},Data,01/03/24,0.98\n"
    frame = edgesieve.read(save(INTRODUCTION + days))
    assert frame["value"].to_list() == pytest.approx(MONTHS[:2])
    assert str(frame["date"][1]) == "2024-01-03"


def test_analyst_reads_the_whole_of_several_accounts(save):
    name = "Time Period Performance Statistics"
    rows = [("U1", 5), ("U2", -1), ("Consolidated", 2)]
    lines = [f"{name},Header,Date,Account,Return\n"]
    lines += [f"{name},Data,Jan 2024,{account},{value}\n" for account, value in rows]
    assert results(save, INTRODUCTION + "".join(lines)) == [0.02]
    assert "several accounts" in refusal(save(INTRODUCTION + "".join(lines[:3])))


@pytest.mark.parametrize(
    ("text", "remedy"), [(ANALYST.replace("TWR", "MWR"), "TWR"), (INTRODUCTION, "Time Period")]
)
def test_analyst_without_true_returns_stops(save, text, remedy):
    assert remedy in refusal(save(text))
