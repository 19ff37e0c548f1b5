"""The Excel workbook: orders, holdings and all strategies. Text is always written as text."""

from datetime import datetime, time
from pathlib import Path
from typing import Any

import polars as pl
from xlsxwriter import Workbook

from edgesieve.result import Selection

MOST_STRATEGIES = 5000  # so that the file can be emailed; scores.csv has no limit
SHARE, RATIO, WHOLE, MONEY, SIZE = "0.0%", "0.00", "0", "#,##0", "General"
TEXT, DAY = "@", "yyyy-mm-dd"

Columns = dict[str, tuple[str, str]]  # the heading and the number format


def write_workbook(selection: Selection, path: Path) -> None:
    table, left_out = selection.strategies, len(selection.strategies) - MOST_STRATEGIES
    with Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.combine(selection.as_of, time())})
        _add(book, "Orders", selection.trades, _order_columns(selection))
        _add(book, "Holdings", selection.holdings, _strategy_columns(selection))
        sheet = _add(
            book, "All strategies", table.head(MOST_STRATEGIES), _strategy_columns(selection)
        )
        if left_out > 0:
            sheet.write_string(MOST_STRATEGIES + 2, 0, f"{left_out:,} more are in scores.csv.")


def _order_columns(selection: Selection) -> Columns:
    size = SHARE if selection.sizing.terms == "capital" else SIZE
    return {
        "strategy": ("Strategy", TEXT),
        "symbol": ("Symbol", TEXT),
        "group": ("Group", TEXT),
        "current": ("Now", size),
        "target": ("Target", size),
        "change": ("Change", size),
        "amount": ("Change in money", MONEY),
        "margin": ("Margin", MONEY),
        "reason": ("Reason", TEXT),
    }


def _strategy_columns(selection: Selection) -> Columns:
    return {
        "strategy": ("Strategy", TEXT),
        "label": ("Label", TEXT),
        "tier": ("Tier", TEXT),
        "weight": ("Weight", SHARE),
        "units": ("Contracts", SIZE),
        "amount": ("Amount", MONEY),
        "rank": ("Rank", WHOLE),
        "first_date": ("From", DAY),
        "last_date": ("To", DAY),
        "sharpe": ("Sharpe in the record", RATIO),
        "expected_sharpe": ("Forecast Sharpe", RATIO),
        "edge_probability": ("Chance of an edge", SHARE),
        "volatility": ("Volatility", SHARE if selection.unit == "return" else MONEY),
        "dsr": ("DSR", RATIO),
        "stability": ("Stability", RATIO),
        "haircut_factor": ("Haircut factor", RATIO),
        "pbo_factor": ("PBO factor", RATIO),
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
    sheet.set_row(0, 32)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), len(shown) - 1)
    return sheet
