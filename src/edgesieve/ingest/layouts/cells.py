"""From a table's dates and numbers to a validated block."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Dates, Ints
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import MOST_LINES, Faults, check_size, quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.parsing.figures import figure
from edgesieve.ingest.parsing.numbers import Numbers, as_text, parse_numbers
from edgesieve.ingest.parsing.words import MEASURE_COLUMNS, folded
from edgesieve.settings.reading import Reading
from edgesieve.text import listing, printable

_MOST_DAYS = 150_000
_BATCH_CELLS = 1 << 20  # a flood of faults is cut short after so many


@dataclass
class Cells:
    """Rows of a table: each has a date, and a number in each of some columns."""

    table: Table
    settings: Reading
    date_column: int
    dates: Dates
    columns: Sequence[int]
    instants: Ints | None = None  # for intraday bars: numbers that rise with the time

    def numbers(self) -> Numbers:
        """Rows x columns, column-major."""
        table, values = self.table, self.table.floats(self.columns)
        text = [i for i, column in enumerate(self.columns) if not table.numeric[column]]
        shape = values.shape
        if not text:
            nowhere = np.broadcast_to(False, shape)
            return Numbers(values, nowhere, nowhere)
        flat = pl.concat(map(as_text, table.select([self.columns[i] for i in text])))
        found = parse_numbers(flat, table.origin, self.settings, table.separator)
        bad, percent = np.zeros(shape, bool, order="F"), np.zeros(shape, bool, order="F")
        for whole, part in ((values, found.values), (bad, found.bad), (percent, found.percent)):
            whole[:, text] = part.reshape((shape[0], len(text)), order="F")
        return Numbers(values, bad, percent, found.currencies)

    def validate(
        self, found: Numbers, names: Sequence[str] | pl.Series, copies: Ints | None = None
    ) -> None:
        """Hold every row and every value to its schema, and explain the faults.

        `names` are the columns' or, as a series, the rows'. `copies` counts each row's date.
        """
        from edgesieve.schemas.inputs import Observations, Values, failures

        rows = pl.DataFrame([pl.Series("date", self.dates)])
        if isinstance(names, pl.Series):
            rows.insert_column(1, names.alias("strategy"))
        if copies is not None:
            rows.insert_column(1, pl.Series("copies", copies, pl.Int64))
        values = pl.Series("value", found.values.ravel("F"))
        if _any(found.bad):
            values = values.scatter(np.flatnonzero(found.bad.ravel("F")), None)
        failed: list[tuple[int, str]] = []
        for model, frame in ((Observations, rows), (Values, values.to_frame())):
            cases = (
                (start + index, field)
                for start in range(0, len(frame), _BATCH_CELLS)
                for index, field, _ in failures(model, frame.slice(start, _BATCH_CELLS))
            )
            failed += islice(cases, MOST_LINES + 1)
        failed.sort(key=lambda case: case[0] % len(rows))
        Faults(self._explain(found, names, *case) for case in failed).stop()

    def _explain(
        self, found: Numbers, names: Sequence[str] | pl.Series, index: int, field: str
    ) -> str:
        column, row = divmod(index, len(self.dates))
        if field != "value":
            column = int(np.argmax(~np.isnan(found.values[row])))
        text = self.table[self.date_column if field == "date" else self.columns[column]][row]
        if field == "strategy":
            problem = "the strategy's name is blank. Fill it in."
        elif field == "copies":
            problem = f"duplicate date. {self._about_copies(found, names, row)}"
        elif text is None or text == "":
            problem = f"the {field} is blank. Fill it in, or remove the row."
        elif field == "date":
            problem = f"{quote(text)} is not a date. Write it like 2024-01-31."
        elif found.bad[row, column]:
            problem = f"{quote(text)} is not a number. Correct it, or leave the cell blank."
        elif np.isinf(found.values[row, column]):
            problem = "the value is infinite. Correct it, or leave the cell blank."
        else:
            problem = f"{quote(text)} is too large to be a result. Correct it."
        name = names[row if isinstance(names, pl.Series) else column]
        place = [self.table.origin, f"row {self.table.rows[row]}", name, self.dates[row].item()]
        return f"{', '.join(printable(str(part)) for part in place if part)}: {problem}"

    def _about_copies(self, found: Numbers, names: Sequence[str] | pl.Series, row: int) -> str:
        """Advice for a repeated date, by what sets its rows apart."""
        table, times = self.table, self.times
        same = times == times[row]
        if isinstance(names, pl.Series):
            same &= names.eq_missing(names[row]).to_numpy()
        rows = np.flatnonzero(same)[:50]
        is_sum = len(self.columns) == 1 and not self.settings.is_level
        is_sum &= figure(table.headers[self.columns[0]]).kind in ("pnl", "value", "")
        differ = len(np.unique(np.nan_to_num(found.values[rows, 0]))) > 1
        for column in map(table.find, zip(MEASURE_COLUMNS)):
            if column is not None and table[column].gather(rows).n_unique() == len(rows):
                return f"Keep the rows of one {quote(table.headers[column])}."
        if is_sum and differ:
            return "Keep one row for each date or, if each row is a trade, set `layout` to trades."
        return "Keep one row for each date."

    @property
    def times(self) -> Ints:
        return self.dates.view(np.int64) if self.instants is None else self.instants

    def where(self, keep: Bools) -> "Cells":
        if keep.all():
            return self
        instants = None if self.instants is None else self.instants[keep]
        return replace(
            self, table=self.table.where(keep), dates=self.dates[keep], instants=instants
        )


def _any(marks: Bools) -> bool:
    """Quick for a broadcast False, which has no strides."""
    return bool(marks.strides[0] and marks.any())


def wide_block(cells: Cells, found: Numbers, names: list[str], layout: str) -> Block:
    """Each column is a strategy; `names` are sorted."""
    times, dates, values = cells.times, cells.dates, found.values
    order = copies = None
    if not (times[1:] > times[:-1]).all():
        _, order, place, counts = np.unique(times, True, True, True)
        copies = np.where(np.isnat(dates), 1, counts[place])
    cells.validate(found, names, copies)
    signed = _signed(cells, found)
    if order is not None:
        dates = dates[order]
        for start in range(0, len(names), 256):
            values[:, start : start + 256] = values[order, start : start + 256]
    block = Block(cells.table.origin, layout, cells.settings, dates, names, values, signed=signed)
    block.currencies = found.currencies
    return block


def long_block(
    cells: Cells, found: Numbers, names: pl.Series, layout: str, counted: Bools | None = None
) -> Block:
    """Each row is one strategy's period or, if the layout is `trades`, one of its trades.

    `counted` marks the trades where other rows are only charges.
    """
    is_trades = layout == "trades"
    listed, column = _by_name(names)
    times, row = _distinct(cells.times)
    if cells.instants is not None and len(times) * len(listed) > 3 * len(row):
        # Strategies keep their own clocks, so a row is to hold the nth bar of a day.
        bars = pl.DataFrame({"day": cells.dates.view(np.int64), "column": column, "at": row})
        nth = pl.col("day") * 2**32 + pl.col("at").rank("dense").over("day", "column")
        times, row = _distinct(bars.select(nth).to_series().to_numpy())
    dates = np.empty(len(times), cells.dates.dtype)
    dates[row] = cells.dates
    check_size(cells.table.origin, len(dates), len(listed), len(row))
    place, shape = column * len(dates) + row, (len(dates), max(len(listed), 1))
    counts = np.bincount(place, minlength=shape[0] * shape[1])
    copies = None if is_trades else counts[place]
    if copies is not None:
        copies[np.isnat(cells.dates) | names.is_null().to_numpy()] = 1
    cells.validate(found, names, copies)

    amounts = found.values[:, 0]
    order = np.argsort(amounts) if is_trades else slice(None)  # so that sums ignore the row order
    values = np.bincount(place[order], amounts[order], len(counts)).astype(float, copy=False)
    values[counts == 0] = np.nan
    matrix = values.reshape(shape, order="F")[:, : len(listed)]
    block = Block(cells.table.origin, layout, cells.settings, dates, listed, matrix)
    if is_trades:
        trades = np.bincount(place, counted, len(counts)).astype(float)
        block.trades = trades.reshape(shape, order="F")[:, : len(listed)]
    if _signed(cells, found) is not None:
        block.signed = np.ones(len(listed), bool)
    _check_spellings(block)
    block.currencies = found.currencies
    return block


def _by_name(names: pl.Series) -> tuple[list[str], Ints]:
    """The names in order, and each row's place among them. Most rows repeat the name above."""
    lengths, runs = names.rle().struct.unnest()
    listed = sorted(runs.drop_nulls().unique())
    places = (
        runs.cast(pl.Enum(listed)).to_physical().fill_null(0)
        if len(listed) > 1
        else np.zeros(len(runs))
    )
    return listed, np.repeat(np.asarray(places, np.int64), lengths.to_numpy())


def _distinct(times: Ints) -> tuple[Ints, Ints]:
    """The times in order, and each row's place among them."""
    low, high = (int(times.min()), int(times.max())) if len(times) else (0, _MOST_DAYS)
    if high - low < _MOST_DAYS:  # dates, which a table of all days between them looks up
        seen = np.zeros(high - low + 1, bool)
        seen[offsets := times - low] = True
        return np.flatnonzero(seen) + low, (np.cumsum(seen) - 1)[offsets]
    distinct = pl.Series(times).unique().sort().to_numpy()
    return distinct, np.searchsorted(distinct, times)


def _signed(cells: Cells, found: Numbers) -> Bools | None:
    """The columns that are written with a % sign, which must then be on all but their zeros."""
    if not _any(found.percent):
        return None
    signed = np.asarray(found.percent.any(0))
    rows, columns = np.nonzero(signed & ~found.percent & (np.abs(found.values) > 0))
    Faults(
        f"{cells.table.origin}, row {cells.table.rows[row]}, {cells.dates[row]}: "
        f"{quote(cells.table[cells.columns[column]][row])} has no % sign, but others under "
        f"{quote(cells.table.headers[cells.columns[column]])} do. Write them all one way."
        for row, column in zip(rows[:MOST_LINES].tolist(), columns.tolist(), strict=False)
    ).stop()
    return signed


def _check_spellings(block: Block) -> None:
    """A name that is typed in two ways would split one record in two."""
    alike = defaultdict(list)
    for column, name in enumerate(block.names):
        alike[folded(name)].append(column)
    for columns in alike.values():
        if len(columns) > 1:
            overlap = (~np.isnan(block.values[:, columns])).sum(1).max() > 1
            if block.trades is not None or not overlap:
                names = listing([quote(block.names[column]) for column in columns])
                raise InputError(
                    f"{block.origin}: {names} look like one strategy. Spell its name one way, "
                    "or give them clearly different names."
                )
