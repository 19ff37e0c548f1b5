"""What each column of a table is: wide, long, a list of trades, or months by years."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Dates
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.layouts.amounts import heed_headers, labels_backtest, results
from edgesieve.ingest.layouts.bars import are_bars
from edgesieve.ingest.layouts.cells import Cells, long_block, wide_block
from edgesieve.ingest.layouts.columns import (
    MOST_LONG_COLUMNS,
    clock_column,
    date_column,
    holds_dates,
    strategy_column,
    value_column,
)
from edgesieve.ingest.layouts.headers import month_columns
from edgesieve.ingest.layouts.reshape import groups_as_rows, months_as_rows
from edgesieve.ingest.layouts.trade_lists import note_quantities, trade_list
from edgesieve.ingest.layouts.transfers import note_transfers, take_out_transfers, transfer_rows
from edgesieve.ingest.layouts.wide import wide_table
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.clock import instants, split_clock
from edgesieve.ingest.parsing.dates import parse_dates
from edgesieve.ingest.parsing.figures import RESULTS, figure
from edgesieve.ingest.parsing.numbers import Numbers, as_text, parse_numbers
from edgesieve.settings.reading import Reading
from edgesieve.text import listing
from edgesieve.universe import Finding


def read_table(table: Table, settings: Reading) -> Block:
    if not len(table) or len(table.headers) < 2:
        raise InputError(
            f"{table.origin}: there is no data. Give a column of dates and one of values, or more."
        )
    by_year = not settings.date_column and month_columns(table.headers)
    if by_year:
        table = months_as_rows(table, by_year)
    elif (
        not settings.layout
        and not settings.strategy_column
        and not _picks_a_column(table, settings)
    ):
        table = groups_as_rows(table) or table
    block = _read(table, settings)
    if by_year:
        block.format = "month by year"
    block.findings += [Finding(kind, f"{_short(table)}: {text}") for kind, text in table.notes]
    return block


def _picks_a_column(table: Table, settings: Reading) -> bool:
    wanted = settings.value_column
    return isinstance(wanted, int) or table.headers.count(str(wanted)) == 1


def _short(table: Table) -> str:
    return re.split(r"[/\\]", table.origin)[-1]


def _read(table: Table, settings: Reading) -> Block:
    when = date_column(table, settings)
    is_trades = settings.layout == "trades" or (not settings.layout and _lists_trades(table, when))
    days, times = split_clock(table[when])
    dates = parse_dates(days, table.origin, settings, spaced=not is_trades)
    if (clock := clock_column(table, when)) is not None:
        times = table[clock]
    is_timed = times is not None and not is_trades
    cells = Cells(
        table,
        settings,
        when,
        dates,
        [],
        instants(dates, times) if times is not None and is_timed else None,
    )
    who = (
        None
        if settings.layout == "wide"
        else strategy_column(table, settings, cells.times, is_trades)
    )
    what = value_column(
        table, settings, (when, clock, who), is_trades or who is not None, is_trades
    )
    keep = ~_is_decoration(table, when, what, dates, settings)
    if settings.as_of:
        keep &= ~(dates > np.datetime64(settings.as_of))
    cells = replace(cells, columns=[] if what is None else [what]).where(keep)
    if cells.instants is not None and not are_bars(cells, who):
        cells = replace(cells, instants=None)
    _refuse_overflow(cells.table, when)
    block = wide_table(cells, clock) if what is None else _one_column(cells, who, is_trades)
    if header := labels_backtest(cells):
        block.is_export = True
        message = f"{quote(header)} marks some rows as backtest, which is no evidence."
        table.notes.append(("backtest", message))
    return block


def _one_column(cells: Cells, who: int | None, is_trades: bool) -> Block:
    """The results of every strategy stand in one column."""
    header = cells.table.headers[cells.columns[0]]
    is_level = cells.settings.is_level or figure(header).kind in ("equity", "cumulative_pnl")
    if not (is_trades or is_level or figure(header).kind == "return"):
        note_transfers(cells.table, moves := transfer_rows(cells.table, amid_periods=True))
        cells = cells.where(~moves)
    table = cells.table
    lone = table.stem or header or "strategy"
    if who is not None or is_trades:
        names = pl.repeat(lone, len(table), eager=True) if who is None else table.text(who)

    def build(cells: Cells, found: Numbers) -> Block:
        if who is None:
            return wide_block(cells, found, [lone], "single")
        return long_block(cells, found, names, "long")

    if is_trades:
        block = trade_list(cells, names)
    else:
        block = build(cells, results(cells, is_trades=False))
        take_out_transfers(block, cells, build)
        size = table.find(["contracts", "lots", "qty", "quantity"])
        if size is not None and cells.settings.unit == "pnl":
            held = replace(cells, columns=[size]).numbers().values[:, 0]
            each = pl.repeat(lone, len(table), eager=True) if who is None else names
            note_quantities(block, each.filter(held != 0), held[held != 0])
    if (
        who is not None
        and len({f.kind for f in map(figure, block.names[:20]) if f.is_a(*RESULTS)}) > 1
    ):
        raise InputError(
            f"{table.origin}: {quote(table.headers[who])} names figures of one strategy, such as "
            f"{listing([quote(name) for name in block.names])}. Keep the rows of its return or P&L."
        )
    heed_headers(block, table, [header] * len(block.names) or [header])
    return block


def _lists_trades(table: Table, when: int) -> bool:
    if len(table.headers) > MOST_LONG_COLUMNS:
        return False
    if any(table.headers):
        return table.find(words.TRADE_MARKS) is not None
    return sum(holds_dates(table[column]) for column in range(len(table.headers))) > 1


def _is_decoration(
    table: Table, when: int, what: int | None, dates: Dates, settings: Reading
) -> Bools:
    """Which rows are blank, or totals: labelled as such, or the sum of the others."""
    decoration = np.isnat(dates)
    if not decoration.any():
        return decoration
    undated = table.where(decoration.copy()).select(range(len(table.headers)))
    blank = undated.select(
        pl.all_horizontal(
            pl.exclude(pl.Float64, pl.Float32).is_null(),
            pl.col(pl.Float64, pl.Float32).fill_nan(None).is_null(),
        )
    ).to_series()
    rows = np.flatnonzero(decoration)
    decoration[rows] = blank.to_numpy()
    for index in (~blank).arg_true().tail(200):
        cells = undated.row(index)
        labels = [i for i, cell in enumerate(cells) if isinstance(cell, str)]
        if any(_labels_a_total(table, dates, i, cells[i]) for i in {when} & {*labels} or labels):
            decoration[rows[index]] = True
        elif cells[when] is None and rows[index] in (0, len(table) - 1):
            column = what if what is not None else int(when == 0)
            amounts = parse_numbers(table[column], table.origin, settings, table.separator).values
            rest = np.nansum(amounts[~np.isnat(dates)])
            decoration[rows[index]] = np.isclose(amounts[rows[index]], rest, rtol=1e-3)
    return decoration


def _labels_a_total(table: Table, dates: Dates, column: int, cell: str) -> bool:
    """`Mean` is a label, but `Mean Reversion` stands on dated rows too."""
    if not words.TOTALS.match(cell):
        return False
    return not as_text(table[column]).filter(~np.isnat(dates)).eq_missing(cell).any()


def _refuse_overflow(table: Table, when: int) -> None:
    """A row with more cells than the header has been split in the wrong places."""
    if not any(table.headers):
        return
    last = max(when, *(i for i, header in enumerate(table.headers) if header))
    for column in range(last + 1, len(table.headers)):
        if len(filled := table[column].is_not_null().arg_true()):
            raise InputError(
                f"{table.origin}, row {table.rows[filled[0]]}: column {column + 1} has no header. "
                "Give it one or, if numbers hold commas, put them in quotation marks."
            )
