"""An activity statement: the realised P&L of its trades, which is net of commissions.

Trades come in groups of one asset class and currency. A group ends with its total and, unless it
is in the base currency, with that total converted.
"""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms.export import (
    Export,
    beside,
    cut_short,
    derive,
    every_row,
    where,
)
from edgesieve.ingest.platforms.ibkr import analyst
from edgesieve.ingest.platforms.ibkr.sections import (
    PLATFORM,
    data,
    figure,
    is_statement,
    section,
)
from edgesieve.settings.reading import Reading
from edgesieve.text import listing

_COLUMNS = {"date_time", "currency", "realized_pnl"}
_LEVELS = ("Order", "Trade", "Execution")  # each lists the same trades again
_PAGE = re.compile(rb"(?i)<title>[^<]*Activity Statement[^<]*Interactive Brokers")
_IS_TOTAL = pl.col("header") == "Total"


def parse(grid: Grid, settings: Reading) -> Export | None:
    """A statement, or a PortfolioAnalyst report, which has the same form."""
    if grid.cells is not None and _PAGE.search(grid.text[:20_000]):
        raise InputError(f"{grid.origin}: download this {PLATFORM} statement as CSV, not HTML.")
    if not is_statement(grid):
        return None
    whole = every_row(grid, 40)
    if whole[0].is_in(analyst.SECTIONS).any():
        return analyst.read(whole)
    tables = [table for table in section(whole, "Trades") if {*table.frame.columns} >= _COLUMNS]
    groups = [_in_base(group) for table in tables for group in _groups(table)]
    if not groups:
        raise InputError(
            f"{grid.origin}: this {PLATFORM} statement has no trades with a Realized P/L. Run an "
            "activity statement in English for a period with trades, or take it out of the inputs."
        )
    trades, totals, currencies = zip(*groups, strict=True)
    if len(set(currencies)) > 1:
        raise InputError(
            f"{grid.origin}: the trades are in {listing(sorted(set(currencies)))}, with no total "
            "in the base currency. Run a Flex query of trades with the field FX Rate To Base."
        )
    frame = pl.concat(table.frame.select("date_time", "profit") for table in trades)
    rows = np.concatenate([table.rows for table in trades])
    period = beside((row[2:] for row in grid.head[:12]), "period")
    return Export(
        PLATFORM,
        replace(whole, headers=frame.columns, frame=frame, rows=rows),
        "date_time",
        ["profit"],
        total=sum(totals),
        end=period and period.rpartition(" - ")[2],
        currency=currencies[0],
    )


def _groups(table: Table) -> list[Table]:
    number = table.frame.select((_IS_TOTAL.shift(fill_value=False) & ~_IS_TOTAL).cum_sum())
    numbers = number.to_series().to_numpy()
    groups = (table.where(numbers == each) for each in np.unique(numbers))
    return [group for group in groups if len(data(group))]


def _in_base(group: Table) -> tuple[Table, float, str]:
    """The closing trades with their `profit`, their stated total, and its currency."""
    totals, trades = where(group, _IS_TOTAL).frame, data(group)
    if totals.is_empty():
        raise cut_short(group.origin, PLATFORM)
    if "data_discriminator" in trades.frame.columns:
        levels = trades.frame["data_discriminator"]
        level = next((name for name in _LEVELS if name in levels), "")
        trades = where(trades, pl.col("data_discriminator") == level)
    profit = figure("realized_pnl")
    closes = pl.col("code").str.contains(r"\bC\b") if "code" in trades.frame.columns else False
    realises = (profit != 0).fill_null(pl.col("realized_pnl").is_not_null())
    trades = where(trades, realises | closes)
    own, *converted = totals.select(profit.fill_null(0)).to_series()[:2]
    currency = str(trades.frame["currency"].first() or totals["currency"][0])
    if not converted:
        return derive(trades, profit=profit), own, currency

    # Each trade was converted at its own day's rate, which is not stated. The commissions give the
    # mean rate, and what remains of the converted total is shared among the trades by their size.
    rate = converted[0] / own if own else 1.0
    if "comm_fee" in totals.columns and all(fees := totals.select(figure("comm_fee"))[:2, 0]):
        rate = fees[1] / fees[0]
    share = (profit.abs() / profit.abs().sum()).fill_nan(0)
    in_base = rate * profit + (converted[0] - rate * own) * share
    return derive(trades, profit=in_base), converted[0], str(totals["currency"][1])[-3:]
