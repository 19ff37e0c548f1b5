"""Files that could pass for something else."""

import io

import polars as pl
import pytest
import xlsxwriter

from tests.ingest.helpers import assert_same, found, load, record, refusal, returns

DAYS = ["2024-01-02", "2024-01-03", "2024-01-04"]
PROFITS = [100, -40, 25]


def table(header, row):
    rows = (row.format(day=day, pnl=pnl) for day, pnl in zip(DAYS, PROFITS, strict=True))
    return "\n".join([header, *rows, ""])


def profits(path, name="data", **settings):
    return list(record(load(path, unit="pnl", **settings), name).values())


@pytest.mark.parametrize("name", ["x.xlsx", "x.html"])
@pytest.mark.parametrize("width", [8, 14])
def test_whole_amounts_and_a_late_starter_are_no_metatrader_report(save, name, width):
    frame = returns(40, [f"s{i:02}" for i in range(width)], scale=300).with_columns(
        pl.col(pl.Float64).abs().cast(int), pl.col("date").cast(pl.Datetime)
    )
    frame = frame.with_columns(pl.when(pl.int_range(40) > 20).then("s03"))
    content = frame
    if name == "x.html":
        rows = [["", *frame.columns], *frame.with_row_index().fill_null(0).rows()]
        content = "<table>" + "".join("<tr>" + "".join(f"<td>{c}" for c in row) for row in rows)
        frame = frame.fill_null(0)
    assert_same(load(save(content, name), unit="pnl"), load(frame, unit="pnl"))


def test_numbered_trades_on_one_row_each_are_not_tradingviews(save):
    text = table("Trade #,Type,Symbol,Exit date,Profit", "1,Long,ES,{day},{pnl}")
    assert profits(save(text)) == PROFITS


@pytest.mark.parametrize("header", ["Date,PnL,Cum PnL,Max DD", "Date,Net profit,Wins,Losses"])
def test_the_figures_of_one_record_are_not_strategies(save, header):
    path = save(table(header, "{day},{pnl},3,4"))
    assert "figures of one strategy" in refusal(path, unit="pnl")
    assert profits(path, value_column=2) == PROFITS
    assert len(load(path, unit="pnl", layout="wide").names) == 3


@pytest.mark.parametrize("name", ["Total PnL", "Portfolio"])
def test_a_sum_of_the_strategies_is_not_one_of_them(name):
    frame = returns().with_columns(pl.sum_horizontal("a", "b", "c").alias(name))
    assert load(frame).names == ("a", "b", "c")


def test_a_strategy_named_like_a_total_keeps_its_undated_rows(save):
    rows = "Mean Reversion,2024-01-02,0.01\nMean Reversion,,0.02\n"
    assert "date is blank" in refusal(save("strategy,date,return\n" + rows))
    assert found(load(save("strategy,exit_time,return\n" + rows)), "open_trades")


def test_a_deposit_is_no_trade(save):
    text = table("Ticket,Close Date,Action,Profit", "2,{day},Buy,{pnl}")
    path = save(text + "1,2024-01-02,Deposit,5000\n")
    assert profits(path) == PROFITS
    assert "1 row of deposits" in found(load(path, unit="pnl"), "transfers")[0]


def test_a_trades_return_on_its_position_is_not_preferred_to_its_profit(save):
    path = save(table("ExitTime,PnL,ReturnPct", "{day},{pnl},0.01"))
    assert "`unit` to" in refusal(path)
    assert profits(path) == PROFITS


def test_a_time_of_day_beside_the_date(save):
    assert profits(save(table("Exit Date,Exit Time,Profit", "{day},15:30,{pnl}"))) == PROFITS


def test_daily_gross_profit_bears_its_commission(save):
    assert profits(save(table("Date,Gross PnL,Commission", "{day},{pnl},5"))) == [95, -45, 20]
    assert profits(save(table("Date,Net PnL,Commission", "{day},{pnl},5"))) == PROFITS


def test_a_workbooks_error_is_not_a_blank(save):
    def book(error):
        data = io.BytesIO()
        with xlsxwriter.Workbook(data) as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_column(0, 0, ["date", *DAYS])
            sheet.write_column(0, 1, ["pnl", *PROFITS])
            sheet.write_formula(2, 1, "=1/0", None, error)
        return save(data.getvalue(), "data.xlsx")

    assert "row 3, data, 2024-01-03: '#DIV/0!'" in refusal(book("#DIV/0!"), unit="pnl")
    assert profits(book("#N/A")) == [100, 25]


@pytest.mark.parametrize(
    "names",
    [["Equity", "Size", "Value"], ["Cash", "Cash Flow", "Quality"], ["BP", "COST", "NAV"]],
)
def test_strategies_with_the_names_of_figures(save, names):
    assert load(save(returns(names=names))).names == tuple(names)


def test_a_first_row_without_its_date_is_no_header(save):
    text = "X1,a,b\n,0.01,0.02\n202402,0.01,0.02\n202403,0.02,0.01\n"
    assert "row 2, a: the date is blank" in refusal(save(text))
