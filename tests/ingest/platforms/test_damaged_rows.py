"""A row that has lost its date or its amount stops the reading, even with no total to miss it."""

import re

import polars as pl
import pytest

import edgesieve
from benchmarks import exports
from tests.ingest.helpers import refusal
from tests.ingest.platforms.samples import sample

TRADES = exports.trades(20)
ANALYST = sample("ib_portfolioanalyst.csv")
HISTORICAL = ANALYST.partition("Time Period")[0]
CUMULATIVE = ANALYST.replace("Time Period", "Cumulative")
DAILY_LOG = "Date,Net Liquidity,Trading Funds,P/L\n2025-01-02,9,9,7\n2025-01-03,9,9,8\n"
RETURNS = "ClientAccountID,ToDate,TWR\nU1,20240313,1\nU1,20240314,2\nU1,20240315,3\n"

# The text, the damaged row, and the places in it of the cells that matter.
TABLES = {
    "amibroker": (exports.amibroker(TRADES).replace("MAX", "AAA"), 9, [4, 7]),
    "analyst": (ANALYST, 13, [2, 6]),
    "analyst's last": (ANALYST, 15, [6]),
    "analyst's months": (HISTORICAL, 5, [2, 6]),
    "analyst's cumulative": (CUMULATIVE, 13, [2, 6]),
    "flex": (exports.flex_csv(TRADES).replace("DateTime", "Other"), 9, [6, 7, 8]),
    "flex returns": (RETURNS, 3, [1, 2]),
    "graph": (exports.metatrader5_graph(TRADES), 9, [0, 2]),
    "myfxbook": (exports.myfxbook(TRADES), 9, [3, 14]),
    "option omega": (exports.option_omega(TRADES), 9, [3, 5]),
    "option omega's days": (DAILY_LOG, 3, [0, 3]),
    "signal": (exports.mql5_signal(TRADES), 9, [7]),
    "strategyquant": (exports.strategyquant(TRADES), 9, [6, 8]),
    "zipline": (exports.zipline(TRADES), 9, [-12, -9]),
}


def damaged(text, row, column, cell):
    lines = text.splitlines()
    separator = max(",;\t", key=lines[0].count)
    cells = lines[row - 1].split(separator)
    cells[column] = cell
    lines[row - 1] = separator.join(cells)
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("cell", ["", "-", "?x"])
@pytest.mark.parametrize("name", TABLES)
def test_a_damaged_cell_stops_at_its_row(save, name, cell):
    text, row, columns = TABLES[name]
    if (name, cell) == ("analyst's last", "-"):
        row -= 1  # at the end, a dash is padding
    for column in columns:
        message = refusal(save(damaged(text, row, column, cell), "x.csv"))
        assert re.search(rf"x\.csv, row {row}\b", message)


@pytest.mark.parametrize(
    ("name", "column", "cell"),
    [
        *(("analyst", column, cell) for column in (0, 1) for cell in ("", "?x")),
        ("myfxbook", 0, "mean reversion"),
        ("myfxbook", 4, ""),
        ("signal", 3, ""),
        ("signal", 4, ""),
    ],
)
def test_a_row_with_its_date_and_amount_counts(save, name, column, cell):
    text, row, _ = TABLES[name]
    whole = edgesieve.read(save(text, "x.csv"))
    assert edgesieve.read(save(damaged(text, row, column, cell), "x.csv")).equals(whole)


@pytest.mark.parametrize("field", ["tradeDate", "fifoPnlRealized"])
def test_a_flex_element_without_a_field_stops(save, field):
    text = re.sub(f'{field}="[^"]*"', "", exports.flex_xml(TRADES), count=1)
    assert "x.xml, row 1," in refusal(save(text, "x.xml"))


@pytest.mark.parametrize("value", ["null", '"?x"'])
@pytest.mark.parametrize(
    ("write", "place"),
    [
        (exports.freqtrade, r'(?<="close_date": )"[^"]*"'),
        (exports.freqtrade, r'(?<="profit_abs": )[^,]*'),
        (exports.lean, r"(?<=\], \[)\d+"),
    ],
)
def test_a_damaged_entry_of_a_document_stops(save, write, place, value):
    message = refusal(save(re.sub(place, value, write(TRADES), count=1), "x.json"))
    assert re.search("damaged|row 1,.* not a date", message)


def test_analyst_stops_where_a_date_has_no_consolidated_row(save):
    name = "Time Period Performance Statistics"
    rows = ["Header,Date,Account,Return", "Data,Jan 2024,Consolidated,2", "Data,Feb 2024,?x,1"]
    assert "row 3" in refusal(save("".join(f"{name},{row}\n" for row in rows)))


@pytest.mark.parametrize("form", [exports.STAMP, "%d/%m/%Y %H:%M"])
def test_a_signal_is_dated_by_its_exits_whichever_time_is_first(save, form):
    rows = TRADES.with_columns(entry=pl.col("exit").dt.offset_by("-20d"))
    table = pl.read_csv(exports.mql5_signal(rows).encode(), separator=";", has_header=False)
    header, *lines = table.rows()
    times = rows.reverse().select(pl.col("exit", "entry").dt.strftime(form)).rows()
    lines = [
        (left, *row[1:7], entered, *row[8:])
        for row, (left, entered) in zip(lines, times, strict=True)
    ]
    text = "".join(";".join(cell or "" for cell in row) + "\n" for row in [header, *lines])
    frame = edgesieve.read(save(text))
    assert frame["date"].to_list() == rows["exit"].dt.date().to_list()


def test_ziplines_orders_may_fill_a_very_long_cell(save):
    orders = '"[' + "{'amount': 12, 'sid': Equity(8 [AAA])}, " * 8000 + ']"'
    text = exports.zipline(TRADES)
    long = re.sub(r'"\[.*\]"', orders, text, count=2)
    assert len(long) > 2 * 300_000
    assert edgesieve.read(save(long, "x.csv")).equals(edgesieve.read(save(text, "x.csv")))
