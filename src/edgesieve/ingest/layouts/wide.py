"""A wide table: which of its columns are strategies."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults, check_size, quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.layouts.amounts import denominated, heed_headers
from edgesieve.ingest.layouts.cells import Cells, wide_block
from edgesieve.ingest.layouts.columns import (
    holds_dates,
)
from edgesieve.ingest.parsing.dates import parse_dates
from edgesieve.ingest.parsing.numbers import BLANKS, CODES, as_text

_LIKE_A_NUMBER = rf"^\W*(?:{CODES}|[A-Z]{{1,2}}\$|kr|Fr)?\W*\d[^:]*$|^#|^[-+]?(?i:inf(inity)?)$"
_PLAIN_NUMBER = re.compile(r"-?\d*[.,]?\d+%?")
_TOTAL_COLUMN = re.compile(r"(?i)(grand )?total(\b|_).*|sum|portfolio")
_ROW_COUNTERS = re.compile(r"|index|#|Unnamed: \d+|__index_level_\d+__|level_0")


def wide_table(cells: Cells, clock: int | None) -> Block:
    table, faults = cells.table, Faults()
    _refuse_other_dates(cells)
    columns = [
        column
        for column in range(len(table.headers))
        if column not in (cells.date_column, clock) and _is_strategy(table, column, faults)
    ]
    check_size(table.origin, len(table), len(columns), len(table) * len(columns))
    if not columns:
        faults.append(f"{table.origin}: no column holds numbers. Add the strategies' values.")
        faults.stop()
    columns.sort(key=table.headers.__getitem__)
    names = [table.headers[column] for column in columns]
    faults += [
        f"{table.origin}: duplicate name: {times} columns are headed {quote(name)}. "
        "Rename or remove all but one."
        for name, times in Counter(names).items()
        if times > 1
    ]
    with faults.gather():
        cells = replace(cells, columns=columns)
        block = wide_block(cells, denominated(cells), names, "wide")
    faults.stop()
    heed_headers(block, table, names)
    return _without_total(block, table)


def _refuse_other_dates(cells: Cells) -> None:
    """Records that were pasted side by side each have their own dates."""
    table, first = cells.table, cells.date_column
    again = re.compile(rf"{re.escape(table.headers[first])}([ ._]?\d+|_duplicated_\d+)?")
    for column, header in enumerate(table.headers[first + 1 : -1], first + 1):
        if header and again.fullmatch(header) and holds_dates(table[column]):
            own = parse_dates(table[column], table.origin, cells.settings)
            if (odd := ~np.isnat(own) & (own != cells.dates)).any():
                raise InputError(
                    f"{table.origin}, row {table.rows[odd.argmax()]}: the dates in columns "
                    f"{first + 1} and {column + 1} differ. Line the records up on one column of "
                    "dates, or save each in a file of its own."
                )


def _is_strategy(table: Table, column: int, faults: Faults) -> bool:
    header = table.headers[column]
    if _ROW_COUNTERS.fullmatch(header):
        numbers = table[column].cast(pl.Float64, strict=False).drop_nulls()
        if (numbers % 1 == 0).all() and numbers.is_unique().all():
            return False
        if not header:
            faults.append(f"{table.origin}: column {column + 1} has no header. Name its strategy.")
            return False
    if table.numeric[column]:
        return True
    if len(table) and _PLAIN_NUMBER.fullmatch(str(table[column][-1])):
        return True
    filled = as_text(table[column]).drop_nulls()
    filled = filled.filter(~filled.str.to_lowercase().is_in(BLANKS))
    if filled.is_empty() or (filled.str.contains(_LIKE_A_NUMBER).any() and not holds_dates(filled)):
        return True
    table.notes.append(
        ("column", f"The column {quote(header)} holds no numbers, and was left out.")
    )
    return False


def _without_total(block: Block, table: Table) -> Block:
    for column, name in enumerate(block.names):
        if len(block.names) > 2 and _TOTAL_COLUMN.fullmatch(name):
            total = np.nan_to_num(block.values[:, column])
            error = np.abs(np.nansum(block.values, 1) - 2 * total)
            if error.sum() < 0.02 * np.abs(total).sum():
                table.notes.append(
                    ("column", f"The column {quote(name)} sums the others, and was left out.")
                )
                return block.take(np.delete(np.arange(len(block.names)), column))
    return block
