"""The Excel workbook: orders, holdings and all strategies. Text is always written as text."""

from datetime import datetime, time
from pathlib import Path
from typing import Any

import polars as pl
from xlsxwriter import Workbook

from edgesieve.reports.views.report import Report
from edgesieve.reports.views.sheets import beta_columns

MOST_STRATEGIES = 5000  # so that the file can be emailed; scores.csv has no limit
SHARE, RATIO, MONEY, SIZE = "0.0%", "0.00", "#,##0", "General"
TEXT, DAY = "@", "yyyy-mm-dd"

Columns = dict[str, tuple[str, str]]  # the heading and the number format


def write_workbook(report: Report, path: Path) -> None:
    selection, columns = report.selection, _strategy_columns(report)
    labels = pl.col("strategy").replace_strict(report.labels, default=None, return_dtype=pl.String)
    held = selection.books.held.holdings if selection.books.held else ()
    added = pl.col("strategy").replace_strict(
        {part.strategy: part.sharpe_added for part in held}, default=None, return_dtype=pl.Float64
    )
    falls = pl.col("^(drawdown|cut_level)$").abs()  # as the report prints them
    orders = selection.trades.with_columns(falls, label=labels, added=added, as_of=selection.as_of)
    strategies = selection.strategies.head(MOST_STRATEGIES).with_columns(falls, label=labels)
    with Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.combine(selection.as_of, time())})
        _add(book, "Draft orders" if report.draft else "Orders", orders, _order_columns(report))
        _add(book, "Holdings", strategies.filter(pl.col("weight") > 0), columns)
        sheet = _add(book, "All strategies", strategies, columns)
        if left_out := len(selection.strategies) - len(strategies):
            sheet.write_string(len(strategies) + 2, 0, f"{left_out:,} more are in scores.csv.")


def _order_columns(report: Report) -> Columns:
    size, fall = (SIZE, MONEY) if report.in_money else (SHARE, SHARE)
    return {
        "strategy": ("Strategy", TEXT),
        "label": ("Label", TEXT),
        "symbol": ("Symbol", TEXT),
        "group": ("Group", TEXT),
        "action": ("Order", TEXT),
        "current": ("Now", size),
        "target": ("Target", size),
        "change": ("Change", size),
        "amount": ("Change in money", MONEY),
        "margin": ("Margin", MONEY),
        "cut_level": ("Cut level" + " for one contract" * report.in_money, fall),
        "as_of": ("As of", DAY),
        "added": (f"Adds to the present book's {report.ratio}", "0.000"),
        "reason": ("Reason", TEXT),
    }


def _strategy_columns(report: Report) -> Columns:
    amount, each = (MONEY, " for one contract") if report.in_money else (SHARE, "")
    benchmarks = report.selection.basis.benchmarks
    return {
        "strategy": ("Strategy", TEXT),
        "label": ("Label", TEXT),
        "tier": ("Tier", TEXT),
        "weight": ("Weight", SHARE),
        "units": ("Contracts", SIZE),
        "amount": ("Amount", MONEY),
        "first_date": ("From", DAY),
        "last_date": ("To", DAY),
        "sharpe": (f"{report.ratio_title} in the record", RATIO),
        "expected_sharpe": (f"Expected {report.ratio}", RATIO),
        "edge_probability": ("Chance of an edge", SHARE),
        "ended_probability": ("Chance that it has ended", SHARE),
        "alpha": (f"Alpha{each}", amount),
        **{beta: (f"Beta to {name}", RATIO) for beta, name in beta_columns(benchmarks)},
        "volatility": (f"Volatility{each}", amount),
        "drawdown": (f"Drawdown{each}", amount),
        "cut_level": (f"Cut level{each}", amount),
        "dsr": ("DSR", RATIO),
        "stability": ("Stability", RATIO),
        "haircut_sharpe": (f"{report.ratio_title} after the haircut", RATIO),
        "score": ("Score", RATIO),
        "reason": ("Reason", TEXT),
    }


def _add(book: Workbook, title: str, table: pl.DataFrame, columns: Columns) -> Any:
    """A column that has rows and no values is left out."""
    sheet = book.add_worksheet(title)
    head = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "valign": "top"})
    given = [table[name] for name in columns if name in table.columns]
    shown = [column for column in given if column.count() or table.is_empty()]
    for place, column in enumerate(shown):
        heading, number_format = columns[column.name]
        write, width = sheet.write_datetime if number_format == DAY else sheet.write_number, 12
        if number_format == TEXT:
            longest = max(map(len, column.drop_nulls()), default=0)
            write, width = sheet.write_string, min(max(longest + 2, width), 80)
        sheet.set_column(place, place, width, book.add_format({"num_format": number_format}))
        sheet.write_string(0, place, heading, head)
        values = column.fill_nan(None) if column.dtype.is_float() else column
        for row, value in enumerate(values.to_list(), 1):
            if value is not None:
                write(row, place, value)
    sheet.set_row(0, 48)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), len(shown) - 1)
    return sheet
