"""What a platform's reader finds in a file, and the means to find it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from edgesieve.arrays import Bools
from edgesieve.errors import InputError
from edgesieve.ingest.faults import MAX_SHEET_CELLS, within
from edgesieve.ingest.formats.table import Table, from_rows
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.words import TOTALS, key, tidy
from edgesieve.settings.reading import Reading, Unit

# What brokers call the currency of a cent account.
CENTS = {"USC": "USD", "USDc": "USD", "USX": "USD", "EUC": "EUR", "EURc": "EUR", "GBX": "GBP"}

Column = int | str  # a position in a table, or a name that `keyed` or `derive` gave it


@dataclass(frozen=True)
class Export:
    """Figures are the file's text, read as its cells are, or else numbers."""

    platform: str
    table: Table  # one row for each trade
    date: Column
    profit: Sequence[Column]  # these add up to the net profit
    daily: bool = False  # the rows are periods, marked to market, and not trades
    unit: Unit = "pnl"  # levels start with the opening one, and may be many to a day
    flat_between: bool = False  # a level holds until the next
    quantity: Column | None = None
    strategy: Column | None = None
    trades: Column | None = None  # how many a row closes, if not one
    other_dates: Sequence[Column] = ()  # they help to tell the order of day and month
    date_order: Literal["day_first", "month_first"] | None = None  # if the platform has only one
    total: str | float | None = None  # as the platform states it; for returns, in percent
    running: Column | None = None  # the total so far
    balance: Column | None = None  # the same, on top of an opening balance
    charge: Column | None = None  # the kind of a row that is no trade, which `total` may leave out
    is_open: Bools | None = None  # rows of open trades, to which the platform gave a date and value
    open_trades: int = 0  # others, that are not in the table
    end: str | None = None
    name: str | None = None  # of a lone strategy, where the file's name says less
    currency: str | None = None
    symbol: str | None = None
    notes: Sequence[tuple[str, str]] = ()  # kinds and messages of findings

    def position(self, column: Column) -> int:
        return column if isinstance(column, int) else self.table.frame.get_column_index(column)

    def __getitem__(self, column: Column) -> pl.Series:
        return self.table[self.position(column)]


def in_money(settings: Reading, default: bool) -> bool:
    """Where an export tells both P&L and returns, `unit` chooses."""
    return settings.unit in ("pnl", "cumulative_pnl") if settings.unit else default


def cut_short(origin: str, platform: str) -> InputError:
    return InputError(f"{origin}: this {platform} export is cut short. Export it again.")


def no_trades(origin: str, platform: str) -> InputError:
    return InputError(
        f"{origin}: this {platform} export lists no closed trade. "
        "Export it again with its trades, or take it out of the inputs."
    )


def header_row(grid: Grid, is_header: Callable[[list[str]], object]) -> int | None:
    """The first row of words whose cells, in lower_snake_case, pass the test."""
    return next((index for index, keys in grid.worded_rows.items() if is_header(keys)), None)


def every_row(grid: Grid, width: int = 1) -> Table:
    """All the rows as text, however uneven. `width` allows for wider ones further down."""
    width = max([width, *map(len, grid.head)])
    text, mark = grid.text, grid.separator.encode()
    lines = text.count(b"\n") + (not text.endswith(b"\n"))
    if grid.cells is None and lines > len(grid.head) and mark + b' "' not in text:
        within(grid.origin, lines * width, MAX_SHEET_CELLS, "cells")
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_csv(
                text,
                has_header=False,
                separator=grid.separator,
                schema={f"c{index}": pl.String for index in range(width)},
                null_values="",
                missing_columns="insert",
            )
            if len(frame) == lines:  # or else quotation marks have joined some
                if _is_padded(text, mark):
                    cell = pl.all().str.strip_chars()
                    frame = frame.select(pl.when(cell != "").then(cell))
                return Table(grid.origin, [""] * width, frame, np.arange(lines) + 1, grid.separator)
    return from_rows(grid, [""] * width, list(enumerate(grid.rows)))


def _is_padded(text: bytes, separator: bytes) -> bool:
    """Whether any cell may start or end with a space. Few do, and stripping them all is slow."""
    codes = np.frombuffer(text, np.uint8)
    spaces = np.flatnonzero(codes[1:-1] == ord(" "))
    beside_spaces = codes[spaces].tobytes() + codes[spaces + 2].tobytes()
    return any(edge in beside_spaces for edge in separator + b'"\r\n')


def rows_below(grid: Grid, header: int) -> Table:
    """The table under a header, without lone notes, totals and repeats of the header."""
    whole, headers = every_row(grid), grid.head[header]
    start = int(np.searchsorted(whole.rows, header + 1, "right"))
    table = replace(
        whole,
        headers=[*map(tidy, headers), *whole.headers[len(headers) :]],
        frame=whole.frame[start:],
        rows=whole.rows[start:],
        separator=whole.separator.replace("\t", ";"),  # neither says that 5.000 is five
    )
    is_numbered = not table[0].cast(pl.Int64, strict=False).has_nulls()
    if is_numbered and len(headers) > 1 and not table[1].has_nulls():
        return table
    filled = pl.sum_horizontal(pl.all().is_not_null())
    repeats = pl.all_horizontal(
        pl.nth(i).eq_missing(text or None) for i, text in enumerate(headers[:3])
    )
    is_total = pl.first().str.contains(f"^(?:{TOTALS.pattern})")
    if key(headers[0]) in ("symbol", "ticker"):  # one may be called SUM or MAX, but its row is full
        is_total &= filled < filled.max()
    elif key(headers[0]) == "tags":  # the user's own words, such as "mean reversion"
        is_total = pl.lit(False)
    return where(table, (filled > 1) & ~repeats & ~is_total.fill_null(False))


def beside(rows: Iterable[list[str]], *labels: str) -> str | None:
    """The first cell to the right of one of these lower_snake_case labels."""
    for row in rows:
        filled = [cell for cell in row if cell]
        if len(filled) > 1 and len(filled[0]) < 40 and key(filled[0]) in labels:
            return filled[1]
    return None


def keyed(table: Table, aliases: Mapping[str, str] = {}) -> Table:
    """With columns named after their headers: `P/L %` is pnl_percent, a second `Time` time_2."""
    seen: Counter[str] = Counter()
    names = {}
    for old, header in zip(table.frame.columns, table.headers, strict=True):
        name = (key(header) or header or "unnamed") + "_percent" * ("%" in header)
        seen[name := aliases.get(name, name)] += 1
        names[old] = name if seen[name] == 1 else f"{name}_{seen[name]}"
    return replace(table, frame=table.frame.rename(names))


def derive(table: Table, **columns: pl.Expr | pl.Series) -> Table:
    """With these columns added or replaced."""
    frame = table.frame.with_columns(**columns)
    return replace(table, frame=frame, headers=table.headers + frame.columns[len(table.headers) :])


def where(table: Table, condition: pl.Expr) -> Table:
    return table.where(holds(table, condition))


def holds(table: Table, condition: pl.Expr) -> Bools:
    return table.frame.select(condition.fill_null(False)).to_series().to_numpy()


def tabulate(origin: str, **columns: Any) -> Table:
    """A table of what a document holds. Its rows count from 1."""
    frame = pl.DataFrame(columns, strict=False)
    return Table(origin, frame.columns, frame, np.arange(len(frame)) + 1)


def only(cells: pl.Series) -> str | None:
    """The text that all the filled cells hold, if they agree."""
    distinct = cells.drop_nulls().unique()
    return distinct[0] if len(distinct) == 1 else None
