"""What each column of a table is: wide, long, a list of trades, or months by years."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Dates
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults, check_size, quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.layouts.cells import Cells, long_block, wide_block
from edgesieve.ingest.layouts.columns import (
    MOST_LONG_COLUMNS,
    date_column,
    holds_dates,
    strategy_column,
    value_column,
)
from edgesieve.ingest.layouts.headers import month_columns
from edgesieve.ingest.layouts.trade_lists import net_of_costs, trade_list
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.dates import parse_dates
from edgesieve.ingest.parsing.numbers import BLANKS, CODES, as_text, parse_numbers
from edgesieve.settings.reading import Reading
from edgesieve.text import listing
from edgesieve.universe import Finding

_LIKE_A_NUMBER = rf"^\W*(?:{CODES}|[A-Z]{{1,2}}\$|kr|Fr)?\W*\d[^:]*$|^#|^[-+]?(?i:inf(inity)?)$"
_PLAIN_NUMBER = re.compile(r"-?\d*[.,]?\d+%?")
_TOTAL_COLUMN = re.compile(r"(?i)(grand )?total\b.*|sum|portfolio")
_ROW_COUNTERS = re.compile(r"|index|#|Unnamed: \d+|__index_level_\d+__|level_0")


def read_table(table: Table, settings: Reading) -> Block:
    if not len(table) or len(table.headers) < 2:
        raise InputError(
            f"{table.origin}: there is no data. Give a column of dates and one of values, or more."
        )
    by_year = not settings.date_column and month_columns(table.headers)
    block = _read(_months_as_rows(table, by_year) if by_year else table, settings)
    if by_year:
        block.format = "month by year"
    block.findings += [Finding(kind, f"{_short(table)}: {text}") for kind, text in table.notes]
    return block


def _short(table: Table) -> str:
    return re.split(r"[/\\]", table.origin)[-1]


def _read(table: Table, settings: Reading) -> Block:
    when = date_column(table, settings)
    is_trades = settings.layout == "trades" or (not settings.layout and _lists_trades(table, when))
    dates = parse_dates(table[when], table.origin, settings, spaced=not is_trades)
    who = None if settings.layout == "wide" else strategy_column(table, settings, dates, is_trades)
    what = value_column(table, settings, when, who, is_trades)
    keep = ~_is_decoration(table, when, what, dates, settings)
    if settings.as_of:
        keep &= ~(dates > np.datetime64(settings.as_of))
    table, dates = table.where(keep), dates[keep]
    if what is None:
        return _wide(Cells(table, settings, when, dates, []))

    _refuse_overflow(table, when)
    cells = Cells(table, settings, when, dates, [what])
    lone = table.stem or table.headers[what] or "strategy"
    names = pl.repeat(lone, len(table), eager=True) if who is None else table.text(who)
    if is_trades:
        return trade_list(cells, names)
    found = net_of_costs(cells, must_say=False)
    if who is None:
        block = wide_block(cells, found, [lone], "single")
    else:
        block = long_block(cells, found, names, "long")
    block.says_percent = "%" in table.headers[what]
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


def _wide(cells: Cells) -> Block:
    table, faults = cells.table, Faults()
    _refuse_overflow(table, cells.date_column)
    columns = [
        column
        for column in range(len(table.headers))
        if column != cells.date_column and _is_strategy(table, column, faults)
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
        block = wide_block(cells, cells.numbers(), names, "wide")
    faults.stop()
    block.says_percent = all(name.endswith("(%)") for name in names)
    return _without_total(block, table)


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


def _months_as_rows(table: Table, months: dict[int, int]) -> Table:
    """A month-by-year table as a long one."""
    others = [column for column in range(len(table.headers)) if column not in months]
    years = {c: table.text(c).str.contains(r"^(19|20)\d\d\*?$").sum() for c in others}
    if not any(years.values()):
        names = listing([quote(table.headers[column]) for column in months])
        raise InputError(f"{table.origin}: {names} are months, but no column holds years. Add one.")
    year = table.text(max(years, key=years.__getitem__)).str.strip_suffix("*")
    who = table.find(words.STRATEGIES + words.OTHER_NAMES)
    parts = [
        pl.DataFrame(
            {
                "c0": year + f"-{month:02}",
                "c1": as_text(table[column]),
                **({} if who is None else {"c2": table.text(who).forward_fill()}),
            }
        )
        for column, month in months.items()
    ]
    headers = ["date", "value", "strategy"][: parts[0].width]
    return replace(
        table, headers=headers, frame=pl.concat(parts), rows=np.tile(table.rows, len(parts))
    )
