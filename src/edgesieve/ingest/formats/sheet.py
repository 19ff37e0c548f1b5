"""A small sheet with named columns, such as a roster or a trial log."""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from edgesieve.arrays import Bools
from edgesieve.errors import InputError
from edgesieve.ingest.faults import MOST_LINES, Faults, quote
from edgesieve.ingest.formats.files import read_content
from edgesieve.ingest.formats.parquet import from_parquet
from edgesieve.ingest.formats.table import Table, from_frame, from_rows
from edgesieve.ingest.grid import Grid, read_grids
from edgesieve.ingest.layouts.headers import is_units
from edgesieve.ingest.parsing.dates import parse_dates
from edgesieve.ingest.parsing.numbers import BLANKS, Numbers, parse_numbers
from edgesieve.ingest.parsing.words import key
from edgesieve.schemas.sheets import unguard
from edgesieve.settings.reading import Format

_NO_WORD = ("-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a")


class Sheet:
    """Columns by their lower_snake_case names. A bad cell raises, naming its file and row."""

    def __init__(self, table: Table, given: Format, sha256: str | None = None) -> None:
        self.origin, self.rows, self.sha256 = table.origin, table.rows, sha256
        self._table, self._given = table, given
        self._positions: dict[str, int] = {}
        for position, header in enumerate(table.headers):
            name, filled = table.keys[position] or header, table[position].is_not_null()
            if name in self._positions and filled.any() and not self.is_blank(name):
                raise InputError(f"{self.origin}: two columns are named {quote(header)}. Keep one.")
            if name and (name not in self._positions or filled.any()):
                self._positions[name] = position
            elif not name and position and table.separator and filled.any():
                # In text, such a cell may be the overflow of a row that was split wrongly.
                raise InputError(
                    f"{self.origin}, row {self.rows[filled.arg_true()[0]]}: column {position + 1} "
                    "has no header. Give it one, or put quotation marks around cells with commas."
                )

    @property
    def columns(self) -> list[str]:
        return list(self._positions)

    @property
    def headers(self) -> dict[str, str]:
        """As they were written."""
        return {name: self._table.headers[at] for name, at in self._positions.items()}

    def __len__(self) -> int:
        return len(self._table)

    def where(self, keep: Bools) -> "Sheet":
        sheet = copy(self)
        sheet._table = self._table.where(keep)
        sheet.rows = sheet._table.rows
        return sheet

    def renamed(self, names: Mapping[str, str]) -> "Sheet":
        """Only these columns, under new names. Messages keep the headers as written."""
        sheet = copy(self)
        sheet._positions = {new: self._positions[old] for old, new in names.items()}
        return sheet

    def text(self, name: str) -> pl.Series:
        return self._table.text(self._positions[name]).alias(name)

    def words(self, name: str) -> pl.Series:
        """The text, in which a dash or N/A is a blank."""
        text = self.text(name)
        return text.set(text.str.to_lowercase().is_in(_NO_WORD).fill_null(False), None)

    def is_blank(self, name: str) -> bool:
        return self.words(name).is_null().all()

    def is_numeric(self, name: str) -> bool:
        try:
            found = self._numbers(name)
        except InputError:
            return False
        return not found.bad.any() and not np.isnan(found.values).all()

    def numbers(self, name: str) -> pl.Series:
        """A percentage becomes a decimal."""
        found = self._numbers(name)
        self.refuse(name, found.bad | np.isinf(found.values), "a number")
        values = np.where(found.percent, found.values / 100, found.values)
        return pl.Series(name, values, nan_to_null=True)

    def dates(self, name: str) -> pl.Series:
        days = parse_dates(self._table[self._positions[name]], self.origin, self._given)
        blank = self.text(name).str.to_lowercase().is_in(BLANKS).fill_null(True).to_numpy()
        self.refuse(name, np.isnat(days) & ~blank, "a date such as 2024-01-31")
        return pl.Series(name, days)

    def refuse(self, name: str, bad: Bools, wanted: str) -> None:
        """Raise for the rows whose cell in this column is not what is wanted."""
        Faults(
            f"{self.origin}, row {self.rows[row]}: `{self.headers[name]}` is "
            f"{quote(self.text(name)[row])}. Give {wanted}."
            for row in np.flatnonzero(bad)[: MOST_LINES + 1].tolist()
        ).stop()

    def _numbers(self, name: str) -> Numbers:
        cells = self._table[self._positions[name]]
        return parse_numbers(cells, self.origin, self._given, self._table.separator)


def read_sheet(
    source: Any, expect: Sequence[str], given: Format | None = None, *, label: str = "the sheet"
) -> Sheet:
    """From a path or a frame. The header is the first row with any of the names in `expect`."""
    given = given or Format()
    if not isinstance(source, str | os.PathLike):
        return Sheet(from_frame(source, label), given)
    content = read_content(Path(source))
    if content.data is None:
        return Sheet(from_parquet(content.path), given, content.sha256)
    grids = read_grids(content.data, str(source), given.encoding, content.size)
    grids[0].require_legible()
    for grid in sorted(grids, key=lambda grid: key(grid.name) not in ("roster", "trials")):
        if (table := _below_header(grid, expect)) is not None:
            return Sheet(table, given, content.sha256)
    raise InputError(f"{source}: no column is headed `{expect[0]}`. Add that header.")


def _below_header(grid: Grid, expect: Sequence[str]) -> Table | None:
    # A title or a line of details may hold such a word too, so the fullest such row is taken.
    scores = [
        (len({key(cell) for cell in row[:200]} & set(expect)), sum(map(bool, row)), -index)
        for index, row in enumerate(grid.head[:30])
    ]
    matches, _, back = max(scores, default=(0, 0, 0))
    if not matches:
        return None
    headers = grid.rows[-back]
    below = list(enumerate(grid.rows))[1 - back :]
    if below and is_units(below[0][1]):
        below = below[1:]
    table = from_rows(grid, headers, [(i, r) for i, r in below if r != headers and r != ["```"]])
    return replace(
        table,
        headers=unguard(pl.Series(table.headers, dtype=pl.String)).to_list(),
        frame=pl.DataFrame([*map(unguard, table.frame)]),
    )
