"""Any number of trades, written as each platform writes them, with all of its columns."""

import json

import numpy as np
import polars as pl

CAPITAL = 1_000_000
STAMP = "%Y.%m.%d %H:%M:%S"
PROFIT, RUNNING, NUMBER = pl.col("profit"), pl.col("running"), pl.col("number")
BALANCE = (RUNNING + CAPITAL).round(2)
GROWTH = BALANCE / BALANCE.shift(fill_value=CAPITAL)


def trades(count: int, seed: int = 0, per_day: int = 1) -> pl.DataFrame:
    """`per_day` on each weekday, up to the end of 2026."""
    index = np.arange(1 - count, 1)
    days = np.busday_offset("2026-12-31", -(-index // per_day)).astype("datetime64[ms]")
    exits = days + np.timedelta64(15, "h") + ((index - 1) % per_day).astype("timedelta64[s]")
    profit = np.random.default_rng(seed).normal(20, 300, count).round(2)
    frame = pl.DataFrame({"exit": exits, "profit": profit, "running": profit.cumsum().round(2)})
    return frame.with_columns(
        entry=pl.col("exit").dt.offset_by("-5h"), number=pl.int_range(pl.len()) + 1
    )


def when(column: str, form: str = STAMP) -> pl.Expr:
    return pl.col(column).dt.strftime(form)


def cells(rows: pl.DataFrame, *values: object) -> pl.DataFrame:
    columns = (value if isinstance(value, pl.Expr) else pl.lit(value) for value in values)
    return rows.select(cell.cast(pl.String).alias(f"c{i}") for i, cell in enumerate(columns))


def csv(header: str, rows: pl.DataFrame, *values: object, separator: str = ",") -> str:
    """The cells past `values` are filled with one figure."""
    filler = [1.25] * (header.count(separator) + 1 - len(values))
    body = cells(rows, *values, *filler).write_csv(include_header=False, separator=separator)
    return f"{header}\n{body}"


def page(*rows: list[str]) -> str:
    table = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>\n" for row in rows)
    return f"<html><table>{table}</table></html>"


def tradingview(rows: pl.DataFrame) -> str:
    header = (
        "\ufeffTrade #,Type,Date and time,Signal,Price USD,Size (qty),Size (value),Net P&L USD,"
        "Net P&L %,Favorable excursion USD,Favorable excursion %,Adverse excursion USD,"
        "Adverse excursion %,Cumulative P&L USD,Cumulative P&L %"
    )
    legs = [
        rows.with_columns(kind=pl.lit(f"{end.title()} long"), at=end) for end in ("exit", "entry")
    ]
    start = NUMBER, pl.col("kind"), when("at", "%Y-%m-%d %H:%M"), "Close entry(s) order Long"
    figures = 2567.37, 1, 1825.6, PROFIT, 0.63, 912.97, 5.01, -39.6, -2.17, RUNNING
    return csv(header, pl.concat(legs).sort("number", maintain_order=True), *start, *figures)


def ninjatrader(rows: pl.DataFrame) -> str:
    header = (
        "Trade number,Instrument,Account,Strategy,Market pos.,Qty,Entry price,Exit price,"
        "Entry time,Exit time,Entry name,Exit name,Profit,Cum. net profit,Commission,MAE,MFE,ETD"
    )
    times = (when(end, "%m/%d/%Y %I:%M:%S %p") for end in ("entry", "exit"))
    money = (pl.format("${}", amount) for amount in (PROFIT, RUNNING))
    start = NUMBER, "ES 03-27", "Sim101", "Breakout", "Long", 1, 6000.25, 6001.5
    return csv(header, rows, *start, *times, "In", "Out", *money, "$4.00")


def ninjatrader_periods(rows: pl.DataFrame) -> str:
    header = "Period,#,Cum. net profit,Net profit,Gross profit,Gross loss,Commission,% Win,MTR"
    money = (pl.format("${}", amount) for amount in (RUNNING, PROFIT))
    return csv(header, rows, when("exit", "%m/%d/%Y"), 1, *money)


def metatrader5(rows: pl.DataFrame) -> str:
    header = (
        "Time Deal Symbol Type Direction Volume Price Order Commission Swap Profit Balance Comment"
    )
    legs = [
        cells(rows, when(end), NUMBER, "EURUSD", *kind, 1, 1.1, NUMBER, -1, 0, gain, BALANCE, "")
        for end, kind, gain in [
            ("entry", ("buy", "in"), 0),
            ("exit", ("sell", "out"), (PROFIT + 2).round(2)),
        ]
    ]
    deals = pl.concat(legs).sort("c0", maintain_order=True).rows()
    top = ["Name:", "Jane Doe"], ["Account:", "51234567 (USD, Broker-Live, real, Hedge)"]
    return page(*top, header.split(), *deals, ["Total Net Profit:", str(rows["running"][-1])])


def metatrader5_graph(rows: pl.DataFrame) -> str:
    header = "<DATE>\t<BALANCE>\t<EQUITY>\t<DEPOSIT LOAD>"
    opening = rows.head(1).with_columns(exit="entry", running=0.0)
    times = when("exit", "%Y.%m.%d %H:%M")
    return csv(header, pl.concat([opening, rows]), times, BALANCE, BALANCE, separator="\t")


def mql5_signal(rows: pl.DataFrame) -> str:
    header = "Time;Type;Volume;Symbol;Price;S/L;T/P;Time;Price;Commission;Swap;Profit;Comment"
    start = when("entry"), "Buy", 0.1, "XAUUSD", 2100.5, None, None, when("exit"), 2105.25
    return csv(
        header, rows.reverse(), *start, -1, None, (PROFIT + 1).round(2), "[tp]", separator=";"
    )


def myfxbook(rows: pl.DataFrame) -> str:
    header = (
        "Tags,Ticket,Open Date,Close Date,Symbol,Action,Units/Lots,SL,TP,Open Price,Close Price,"
        "Commission,Swap,Pips,Profit,Gain,Comment,Magic Number,Duration (DD:HH:MM:SS),Drawdown"
    )
    times = (when(end, "%m/%d/%Y %H:%M") for end in ("entry", "exit"))
    trade = "EURUSD", "Buy", 0.1, 0, 0, 1.09, 1.095, -0.7, 0, 50, PROFIT
    return csv(header, rows.reverse(), None, NUMBER, *times, *trade)


def option_omega(rows: pl.DataFrame) -> str:
    header = (
        "Date Opened,Time Opened,Legs,Date Closed,Time Closed,P/L,P/L %,No. of Contracts,"
        "Funds at Close,Strategy,Margin Req.,Premium,Opening Commissions + Fees,Gap,Movement"
    )
    opened = when("entry", "%F"), when("entry", "%T"), "1 Mar 18 5050 P STO 2.00"
    closed = when("exit", "%F"), when("exit", "%T"), PROFIT, 12.5, 1, BALANCE, None
    return csv(header, rows.reverse(), *opened, *closed)


def amibroker(rows: pl.DataFrame) -> str:
    header = (
        "Symbol,Trade,Date,Price,Ex. date,Ex. Price,% chg,Profit,% Profit,Shares,Position value,"
        "Cum. Profit,# bars,Profit/bar,MAE,MFE,Scale In/Out"
    )
    ends = when("entry", "%d/%m/%Y"), 100, when("exit", "%d/%m/%Y"), 104
    return csv(
        header, rows, "MAX", "Long (profit)", *ends, "4.00%", PROFIT, "4.00%", 1, 100, RUNNING
    )


def strategyquant(rows: pl.DataFrame) -> str:
    header = (
        "Ticket;Symbol;Type;Open time;Open price;Size;Close time;Close price;Profit/Loss;Balance;"
        "Sample type;Close type;MAE ($);MFE ($);Time in trade;Comment"
    )
    trade = NUMBER, "XAUUSD", "Buy", when("entry"), 2100.5, 1, when("exit"), 2105.25
    return csv(header, rows, *trade, PROFIT, BALANCE, "IST", "PT", separator=";")


def zipline(rows: pl.DataFrame) -> str:
    header = (
        ",algorithm_period_return,orders,period_close,pnl,portfolio_value,returns,algo_volatility,"
        "alpha,benchmark_period_return,beta,capital_used,ending_cash,gross_leverage,max_drawdown"
    )
    close, orders = when("exit", "%F %T+00:00"), "[{'amount': 12, 'sid': Equity(8 [AAA])}]"
    return csv(header, rows, close, RUNNING / CAPITAL, orders, close, PROFIT, BALANCE, GROWTH - 1)


def freqtrade(rows: pl.DataFrame) -> str:
    listed = rows.select(
        pair=pl.lit("AAA/USDT"),
        open_date=when("entry", "%F %T+00:00"),
        close_date=when("exit", "%F %T+00:00"),
        profit_ratio=PROFIT / 1000,
        profit_abs=PROFIT,
        is_open=False,
    )
    result = {"trades": listed.to_dicts(), "stake_currency": "USDT"}
    return json.dumps({"strategy": {"Example": result | {"profit_total_abs": rows["running"][-1]}}})


def lean(rows: pl.DataFrame) -> str:
    """Sampled at midnight in New York, which closes the day before."""

    def midnight(day: pl.Expr) -> pl.Expr:
        return day.dt.truncate("1d").dt.replace_time_zone("America/New_York").dt.epoch("s")

    start = rows.select(midnight(pl.col("entry")))[0, 0]
    closes = rows.select(midnight(pl.col("exit").dt.offset_by("1d")), BALANCE).rows()
    values = [[time, *[equity] * 4] for time, equity in [(start, CAPITAL), *closes]]
    charts = {"Strategy Equity": {"series": {"Equity": {"values": values}}}}
    total = f"{rows['running'][-1] / CAPITAL:.3%}"
    return json.dumps({"charts": charts, "statistics": {"Net Profit": total}})


def activity_statement(rows: pl.DataFrame) -> str:
    header = (
        "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,"
        "T. Price,C. Price,Proceeds,Comm/Fee,Basis,Realized P/L,MTM P/L,Code"
    )
    top = (
        "Statement,Header,Field Name,Field Value\nStatement,Data,Title,Activity Statement\n"
        "Account Information,Header,Field Name,Field Value\n"
        "Account Information,Data,Name,Jane Doe\nAccount Information,Data,Account,U7654321\n"
    )
    order = "Trades", "Data", "Order", "Stocks", "USD", "AAA", when("exit", "%F, %T"), -1, 50, 50
    body = csv(header, rows, *order, 50, -1, 40, PROFIT, 0, "C")
    return f"{top}{body}Trades,Total,,Stocks,USD,,,,,,,,,{rows['running'][-1]},,\n"


def flex_csv(rows: pl.DataFrame) -> str:
    header = (
        "ClientAccountID,CurrencyPrimary,FXRateToBase,AssetClass,Symbol,DateTime,TradeDate,"
        "FifoPnlRealized,LevelOfDetail,Quantity,TradePrice,IBCommission,Proceeds,CostBasis,MtmPnl"
    )
    times = when("exit", "%Y%m%d;%H%M%S"), when("exit", "%Y%m%d")
    return csv(header, rows, "U7654321", "USD", 1, "STK", "AAA", *times, PROFIT, "EXECUTION")


def flex_xml(rows: pl.DataFrame) -> str:
    trade = '<Trade currency="USD" symbol="AAA" tradeDate="{}" quantity="-1" fifoPnlRealized="{}"/>'
    body = "\n".join(rows.select(pl.format(trade, when("exit", "%Y%m%d"), PROFIT)).to_series())
    statement = f'<FlexStatement accountId="U7654321"><Trades>{body}</Trades></FlexStatement>'
    return f"<FlexQueryResponse><FlexStatements>{statement}</FlexStatements></FlexQueryResponse>"


def portfolio_analyst(rows: pl.DataFrame) -> str:
    section = "Time Period Benchmark Comparison"
    top = (
        "Introduction,Header,Name,Account,PerformanceMeasure\n"
        "Introduction,Data,Jane Doe,U7654321,TWR\nKey Statistics,Header,CumulativeReturn\n"
        f"Key Statistics,Data,{100 * rows['running'][-1] / CAPITAL:.2f}\n"
    )
    header = f"{section},Header,Date,BM1,BM1Return,U7654321,U7654321Return"
    day = when("exit", "%m/%d/%y"), "SPXTR", 0.1, "U7654321", 100 * (GROWTH - 1)
    return top + csv(header, rows, section, "Data", *day)


BY_TRADE = [tradingview, ninjatrader, metatrader5, metatrader5_graph, mql5_signal, myfxbook]
BY_TRADE += [
    option_omega,
    amibroker,
    strategyquant,
    freqtrade,
    activity_statement,
    flex_csv,
    flex_xml,
]
BY_DAY = [ninjatrader_periods, zipline, lean, portfolio_analyst]
