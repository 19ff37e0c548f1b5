"""What a platform's module finds in a file, and how that becomes a record."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Dates, Floats
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.formats.table import Table, from_rows
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.layouts.cells import Cells, long_block, wide_block
from edgesieve.ingest.layouts.trade_lists import note_open, note_quantities
from edgesieve.ingest.parsing.dates import parse_dates
from edgesieve.ingest.parsing.numbers import Numbers, currency_code, parse_numbers
from edgesieve.ingest.parsing.words import TOTALS, key
from edgesieve.settings.reading import Reading
from edgesieve.text import number


@dataclass(frozen=True)
class Export:
    """Columns are positions in `table`. Figures are the file's text, read as its cells are."""

    platform: str
    table: Table  # one row for each trade
    date: int
    profit: Sequence[int]  # these add up to the net profit
    daily: bool = False  # the rows are days, marked to market, and not trades
    quantity: int | None = None
    strategy: int | None = None
    other_dates: Sequence[int] = ()  # they help to tell the order of day and month
    total: str | None = None  # as the platform states it
    in_total: Bools | None = None  # the rows that `total` covers, if not all
    is_trade: Bools | None = None  # the rows that close a trade, if some are only charges
    is_open: Bools | None = None  # rows of open trades, to which the platform gave a date and value
    open_trades: int = 0  # others, that are not in the table
    end: str | None = None
    currency: str | None = None
    symbol: str | None = None


def header_row(grid: Grid, is_header: Callable[[list[str]], object]) -> int | None:
    """The first row whose cells, in lower_snake_case, pass the test."""
    rows = enumerate(grid.head[:30])
    return next((i for i, row in rows if len(row) < 60 and is_header([*map(key, row)])), None)


def rows_below(grid: Grid, header: int) -> Table:
    """The table under a header, without lone notes, totals and repeats of the header."""
    headers = grid.rows[header]
    below = [
        (index, row)
        for index, row in enumerate(grid.rows[header + 1 :], header + 1)
        if sum(map(bool, row)) > 1 and row != headers and not TOTALS.match(row[0])
    ]
    return from_rows(grid, headers, below)


def beside(rows: Iterable[list[str]], *labels: str) -> str | None:
    """The first cell to the right of one of these lower_snake_case labels."""
    for row in rows:
        filled = [cell for cell in row if cell]
        if len(filled) > 1 and len(filled[0]) < 40 and key(filled[0]) in labels:
            return filled[1]
    return None


def to_block(export: Export, name: str, settings: Reading, *, with_open: bool) -> Block:
    table = export.table
    if not len(table):
        raise InputError(
            f"{table.origin}: this {export.platform} export lists no closed trade. "
            "Export it again with its trades, or take it out of the inputs."
        )
    dates, end = _dates(export, settings)
    cells = Cells(table, settings, export.date, dates, export.profit)
    names = _names(export, name)
    found = cells.numbers()
    blank = np.isnan(found.values).all(1, keepdims=True) & (not export.daily)
    cells.validate(replace(found, bad=found.bad | blank), names, np.ones(len(table), int))
    if found.percent.any():
        raise InputError(f"{table.origin}: profit is in percent. Export it again in currency.")
    amounts = found.values[:, 0] if export.daily else np.nansum(found.values, 1)
    is_open = np.zeros(len(table), bool) if export.is_open is None else export.is_open
    _check_total(export, np.where(is_open, 0, amounts), settings)

    as_of = np.datetime64(settings.as_of or "9999-12-31")
    keep = (dates <= as_of) & (with_open | ~is_open)
    nowhere = np.zeros((keep.sum(), 1), bool)
    kept = Numbers(amounts[keep, None], nowhere, nowhere, found.currencies)
    cells = replace(cells, table=table.where(keep), dates=dates[keep])
    if export.daily:
        block = wide_block(cells, kept, [name], export.platform)
    else:
        counted = None if export.is_trade is None else export.is_trade[keep]
        block = long_block(cells, kept, names.filter(keep), "trades", counted)
        block.end = None if np.isnat(end) else min(max(end, dates.max()), as_of)
    block.format, block.unit, block.is_export = export.platform, "pnl", True
    block.symbol = export.symbol
    if export.currency:
        block.currencies = frozenset([currency_code(export.currency)])
    if export.quantity is not None:
        sizes = replace(cells, columns=[export.quantity]).numbers().values[:, 0]
        note_quantities(block, names.filter(keep), sizes)
    if (many := export.open_trades + int(is_open.sum())) and dates.max() <= as_of:
        marked = f", marked at {number(amounts[is_open].sum())}; the total would be "
        more = marked + number(amounts.sum()) if is_open.any() else ""
        note_open(block, block.names[0] if len(block.names) == 1 else name, many, more)
    return block


def _dates(export: Export, settings: Reading) -> tuple[Dates, np.datetime64]:
    table = export.table
    columns = [table[column] for column in (export.date, *export.other_dates)]
    cells = pl.concat([*columns, pl.Series([export.end], dtype=pl.String)])
    dates = parse_dates(cells, table.origin, settings, spaced=export.daily)
    return dates[: len(table)], dates[-1]


def _names(export: Export, name: str) -> pl.Series:
    """The file's name, unless it holds several strategies."""
    if export.strategy is not None and (names := export.table.text(export.strategy)).n_unique() > 1:
        return names.fill_null(name)
    return pl.repeat(name, len(export.table), eager=True)


def _check_total(export: Export, amounts: Floats, settings: Reading) -> None:
    if export.total is None:
        return
    table = export.table
    cells = pl.concat([table[export.profit[-1]], pl.Series([export.total])])
    stated = parse_numbers(cells, table.origin, settings, table.separator).values[-1]
    sums = [np.nansum(amounts)]
    if export.in_total is not None:
        sums.append(np.nansum(amounts[export.in_total]))
    rounding = 0.005 * (len(amounts) + 2) + 1e-7 * np.nansum(np.abs(amounts))
    if min(abs(total - stated) for total in sums) > rounding:
        raise InputError(
            f"{table.origin}: the trades add up to {number(sums[0])}, but {export.platform} states "
            f"a total of {number(stated)}. The file was edited or cut short: export it again."
        )
