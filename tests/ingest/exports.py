"""Look-alikes of the platforms' exports. Each holds the same three closed trades, net of costs."""

from datetime import datetime, timedelta

END = datetime(2024, 3, 15, 15, 30)
# Number, entry, exit, profit and running total.
TRADES = [
    (n, END - timedelta(days, hours=5), END - timedelta(days), profit, total)
    for n, days, profit, total in [
        (1, 4, 1200.5, 1200.5),
        (2, 2, -300.25, 900.25),
        (3, 0, 100, 1000.25),
    ]
]
DAILY = {f"2024-03-{day}": pnl for day, pnl in enumerate([1200.5, 0, -300.25, 0, 100], 11)}
SECRET = "hunter2-token"
STAMP = "%Y.%m.%d %H:%M:%S"


def dollars(amount):
    return f"(${-amount:.2f})" if amount < 0 else f"${amount:.2f}"


def spaced(amount):
    return f"{amount:,.2f}".replace(",", " ")


def cells(lines):
    return [line.split("|") for line in lines]


def text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def page(rows):
    table = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows)
    return f'<html><meta name="generator" content="MetaQuotes"><table>{table}</table></html>'


def tradestation(when="%d/%m/%Y %H:%M", end=END, still_open=None):
    lines = ["TradeStation Performance Summary", "Total Net Profit|$1000.25", ""]
    lines.append(
        "#|Type|Date/Time|Signal|Price|Shares/Ctrts - Profit/Loss|Net Profit - Cum Net Profit"
    )
    for n, entry, leave, profit, total in TRADES:
        lines.append(f"{n}|Buy|{entry:{when}}|Open|$9|1|{dollars(profit)}")
        lines.append(f"|Sell|{leave:{when}}|Open|$9|{dollars(profit + 35)}|{dollars(total)}")
    if still_open:
        lines += [f"4|Buy|{end:{when}}|Long|$9|1|$77", f"|{'|'.join(still_open)}||$9|$77|$1077.25"]
    return cells([*lines, "", "Settings", "Symbol|@ES", f"End Date/Time|{end:{when}}"])


def multiwalk():
    days = [f"03/{day}/2024|{pnl}|1|0" for day, pnl in enumerate([0, *DAILY.values(), 0], 10)]
    return cells(["Date|Daily M2M Equity|In Market (long)|Closed Trade PNL", *days])


NINJATRADER = {
    "8": "Trade number|Instrument|Account|Strategy|Market pos.|Qty|Entry price|Exit price|"
    "Entry time|Exit time|Entry name|Exit name|Profit|Cum. net profit|Commission",
    "7": "Trade-#|Instrument|Account|Strategy|Market pos.|Quantity|Entry price|Exit price|"
    "Entry time|Exit time|Entry name|Exit name|Profit|Cum. profit|Commission",
    "german": "Nummer|Instrument|Konto|Strategie|Marktpos.|Anz.|Einstiegspreis|Ausstiegspreis|"
    "Einstiegszeit|Ausstiegszeit|Einstiegsname|Ausstiegsname|Gewinn|Kum. Nettogewinn|Provision",
}


def ninjatrader(version, money=dollars, when="%m/%d/%Y %I:%M:%S %p"):
    lines = [
        f"{n}|MES 03-24|Sim|Break|Long|1|5000|5010|{entry:{when}}|{leave:{when}}|L|X|"
        f"{money(profit)}|{money(total)}|{money(1.5)}|0|0|0|9|"
        for n, entry, leave, profit, total in TRADES
    ]
    return cells([NINJATRADER[version] + "|MAE|MFE|ETD|Bars|", *lines])


TRADINGVIEW = {
    "2021": "Trade #|Type|Signal|Date/Time|Price|Contracts|Profit $|Profit %|"
    "Cum. Profit $|Cum. Profit %",
    "2025": "Trade #|Type|Date and time|Signal|Price USD|Size (qty)|Net P&L USD|Net P&L %|"
    "Cumulative P&L USD|Cumulative P&L %",
    "2026": "Trade number|Type|Date and time|Signal|Price USD|Size (qty)|Net PnL USD|Return %|"
    "Cumulative PnL USD|Cumulative PnL %",
    "chinese": "交易 #|类型|日期和时间|信号|价格 USD|数量|净损益 USD|净损益 %|"
    "累计损益 USD|累计损益 %",
}


def tradingview(version, still_open=None):
    out, into = ("多头出场", "多头进场") if version == "chinese" else ("Exit long", "Entry long")
    legs = [
        (n, kind, f"{time:%Y-%m-%d %H:%M}", "Go", profit, total)
        for n, entry, leave, profit, total in TRADES
        for kind, time in ((out, leave), (into, entry))
    ]
    if still_open:
        legs.append((4, out, still_open, "Open", 77, 1077.25))
        legs.append((4, into, "2024-03-15 16:00", "Go", 77, 1077.25))
    is_old = version == "2021"
    form = "{0}|{1}|{3}|{2}|9|1|{4}|1|{5}|1" if is_old else "{}|{}|{}|{}|9|1|{}|1|{}|1"
    lines = [form.format(*leg) for leg in legs]
    return cells([TRADINGVIEW[version], *(lines[::-1] if is_old else lines)])


def metatrader4_test(labels=("Total net profit", "Gross profit", "Gross loss")):
    summary = "{}|1000.25|{}|1300.50|{}|-300.25".format(*labels)
    lines = ["Symbol|EURUSD (Euro)", f"Parameters|Key={SECRET};", summary]
    for n, entry, leave, profit, total in TRADES:
        lines.append(f"{2 * n - 1}|{entry:{STAMP}}|buy|{n}|1.00|1.1|0|0||")
        lines.append(f"{2 * n}|{leave:{STAMP}}|t/p|{n}|1.00|1.2|0|0|{profit}|{5000 + total}")
    return cells(lines)


def metatrader4_statement():
    lines = ["Account: 1|Currency: USD", "Closed Transactions:"]
    lines.append("7|2024.03.01 09:00:00|balance|Deposit||||||||||5 000.00")
    for n, entry, leave, profit, _ in TRADES:
        lines.append(
            f"{n}|{entry:{STAMP}}|buy|1.00|eurusd|1.1|0|0|{leave:{STAMP}}|1.2|"
            f"-7.00|0.00|-1.00|{spaced(profit + 8)}"
        )
    still_open = "9|2024.03.15 16:00:00|buy|1.00|eurusd|1.1|0|0||1.2|-7.00|0.00|0.00|77.00"
    return cells([*lines, "Closed P/L:|1 000.25", "Open Trades:", still_open])


def metatrader5(labels=("Total Net Profit:", "Gross Profit:", "Gross Loss:"), fee=False):
    fees = "0.00|" * fee
    lines = [
        "Strategy Tester Report",
        f"Inputs:|Key={SECRET}",
        *map("{}|{}".format, labels, ("1 000.25", "1 300.50", "-300.25")),
        "Time|Deal|Symbol|Type|Direction|Volume|Price|Order|"
        f"Commission|{'Fee|' * fee}Swap|Profit|Balance|Comment",
        f"2024.03.01 00:00:00|1||balance|||||0.00|{fees}0.00|3 000.00|3 000.00|",
    ]
    for n, entry, leave, profit, total in TRADES:
        lines += [
            f"{entry:{STAMP}}|{2 * n}|XAUUSD|buy|in|1|2000|{n}|-3.50|{fees}0.00|0.00|3 000.00|x",
            f"{leave:{STAMP}}|{2 * n + 1}|XAUUSD|sell|out|1|2001|{n}|-3.50|{fees}-1.00|"
            f"{spaced(profit + 8)}|{spaced(3000 + total)}|",
        ]
    return cells([*lines, f"||||||||-21.00|{fees}-3.00|4 024.25|4 000.25|"])
