"""Columns with headers, from a grid, a Parquet file or a frame in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.errors import InputError
from edgesieve.ingest.faults import MAX_SHEET_CELLS, quote, within
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.numbers import as_text
from edgesieve.ingest.parsing.words import key, tidy
from edgesieve.text import listing


@dataclass
class Table:
    """Columns go by position, since a header may repeat or mean a pattern to Polars."""

    origin: str
    headers: list[str]
    frame: pl.DataFrame  # a blank is null
    rows: Ints  # each row's number, as the user sees it
    separator: str = ""
    stem: str | None = None  # the name of a lone strategy, if its header gives none
    notes: list[tuple[str, str]] = field(default_factory=list)  # kinds and messages of findings
    labels: list[list[str]] = field(default_factory=list)  # the rows of a header of several
    units: dict[int, str] = field(default_factory=dict)  # by column, from a row below the header
    title: str = ""  # what stands above the table

    @cached_property
    def keys(self) -> list[str]:
        return [key(header) for header in self.headers]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: int) -> pl.Series:
        return self.frame.to_series(column)

    @cached_property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers by their type."""
        return [dtype.is_numeric() for dtype in self.frame.dtypes]

    def select(self, columns: Sequence[int]) -> pl.DataFrame:
        every = self.frame.get_columns()
        return pl.DataFrame([every[column] for column in columns])

    def floats(self, columns: Sequence[int]) -> Floats:
        """A new column-major matrix of these columns; those that are not numeric are left NaN."""
        if not any(self.numeric[column] for column in columns):
            return np.full((len(self), len(columns)), np.nan, order="F")
        frame = self.select(columns)
        if set(frame.dtypes) != {pl.Float64}:
            frame = pl.DataFrame([_as_floats(cells) for cells in frame])
        return frame.to_numpy(order="fortran", writable=True)

    def text(self, column: int) -> pl.Series:
        """The column as tidy text, null where blank."""
        cells = self[column]
        if cells.dtype.is_float():
            cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        cells = as_text(cells)
        spellings = cells.drop_nulls().unique().to_list()
        changes = {text: clean or None for text in spellings if (clean := tidy(text)) != text}
        return cells.replace(changes | {"": None}) if changes or "" in spellings else cells

    def where(self, keep: Bools) -> "Table":
        if keep.all():
            return self
        return replace(self, frame=self.frame.filter(pl.Series(keep)), rows=self.rows[keep])

    def find(self, names: Sequence[str]) -> int | None:
        """The column with the first of these headers."""
        present = set(self.keys)
        return next((self.keys.index(name) for name in names if name in present), None)

    def locate(self, wanted: str | int, setting: str) -> int:
        """The column that a setting names."""
        if isinstance(wanted, int) and wanted <= len(self.headers):
            return wanted - 1
        if self.headers.count(str(wanted)) > 1:
            raise InputError(
                f"{self.origin}: `{setting}` is {quote(wanted)}, but several columns are headed "
                "so. Put each strategy's name in the row above its columns, or keep one."
            )
        if str(wanted) in self.headers:
            return self.headers.index(str(wanted))
        if key(str(wanted)) and (found := self.find([key(str(wanted))])) is not None:
            return found
        raise InputError(
            f"{self.origin}: `{setting}` is {quote(wanted)}, but there is no such column. "
            f"Choose from {self.describe_columns()}."
        )

    def describe_columns(self) -> str:
        if not any(self.headers):
            return f"columns 1 to {len(self.headers)}"
        return listing([quote(header) for header in self.headers if header], 8)


def _as_floats(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Float64:
        return cells
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64)
    return pl.Series(cells.name, np.full(len(cells), np.nan))


def from_rows(
    grid: Grid, headers: Sequence[str], numbered: Sequence[tuple[int, list[str]]]
) -> Table:
    """A table of these rows of the grid, each given with its index. Blank rows are left out."""
    numbered = [(index, row) for index, row in numbered if any(row)]
    width = max([len(headers), *(len(row) for _, row in numbered)])
    within(grid.origin, width * len(numbered), MAX_SHEET_CELLS, "cells")
    padded = (row + [""] * (width - len(row)) for _, row in numbered)
    columns = zip(*padded, strict=True) if numbered else [()] * width
    frame = pl.DataFrame(  # from a generator, Polars would stack each thousand columns as rows
        [
            pl.Series(f"c{index}", [cell or None for cell in column], pl.String)
            for index, column in enumerate(columns)
        ]
    )
    rows = np.array([index + 1 for index, _ in numbered], int)
    names = [*map(tidy, headers), *[""] * (width - len(headers))]
    return Table(grid.origin, names, frame, rows, grid.separator)


def from_frame(data: Any, origin: str) -> Table:
    """From Polars or pandas. A pandas index is a column, unless it only counts the rows."""
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        headers, frame = data.columns, data.clone()
        frame.columns = [f"c{index}" for index in range(len(headers))]
    elif hasattr(data, "iloc"):
        data = data.to_frame() if data.ndim == 1 else data
        levels = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
        named = [
            ("" if level.name is None else level.name, level.to_series())
            for level in levels
            if (level.name is not None or level.dtype.kind not in "iu")
            and level.name not in data.columns
        ]
        headers = [*(name_of(label) for label, _ in named), *map(name_of, data.columns)]
        is_matrix = set(map(str, set(data.dtypes))) == {"float64"}  # which converts in one piece
        named += [] if is_matrix else data.items()
        columns = [_from_pandas(f"c{i}", cells) for i, (_, cells) in enumerate(named)]
        if is_matrix:
            matrix = np.asfortranarray(data.to_numpy()).T
            columns += [pl.Series(f"c{i}", cells) for i, cells in enumerate(matrix, len(named))]
        frame = pl.DataFrame(columns)
    else:
        raise InputError(
            f"{origin} is a {type(data).__name__}. Give a path, or a Polars or pandas frame."
        )
    return Table(origin, list(map(tidy, headers)), frame, np.arange(len(frame)) + 1)


def name_of(label: Any) -> str:
    """A frame's label as text: `(150, 200)` is 150/200."""
    return "/".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _from_pandas(name: str, cells: Any) -> pl.Series:
    """Without pyarrow, which pandas does not require."""
    if str(cells.dtype).startswith("period"):
        cells = cells.dt.end_time
    if str(cells.dtype).startswith(("datetime64", "timestamp")):
        local = cells.dt.tz_localize(None)
        if cells.dt.tz is None or local.nunique() == cells.nunique():  # no hour repeats
            return pl.Series(name, local.to_numpy().astype("datetime64[us]"))
    if cells.dtype.kind in "fiu":
        return pl.Series(name, cells.to_numpy(float, na_value=np.nan))
    blank = cells.isna().tolist()
    text = [None if gone else str(cell) for cell, gone in zip(cells, blank, strict=True)]
    return pl.Series(name, text, pl.String)
