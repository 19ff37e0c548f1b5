"""Long delimited text, split by Polars wherever that gives what splitting row by row would."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import HEAD_ROWS, Grid
from edgesieve.ingest.parsing.words import DATES, ENTRY_DATES, OTHER_NAMES, STRATEGIES, key, tidy

_SMALL_TEXT_BYTES, _SAMPLE_ROWS, _MOST_LABELLED = 20_000, 8, 200
LONE_ROWS = 3  # so few short rows are damage, and more are a way of writing
_LABELS = {*DATES, *ENTRY_DATES, *STRATEGIES, *OTHER_NAMES}  # 1.10 is not 1.1 in these


def from_even_text(grid: Grid, headers: Sequence[str], start: int, when: int) -> Table | None:
    """The rows from `start` on, if there are many, and regular enough for Polars to split.

    `when` is the column of dates.
    """
    below = grid.head[start:]
    sample = [row for row in below if len(row) == len(headers)]
    is_small = len(grid.head) < HEAD_ROWS and len(grid.text) < _SMALL_TEXT_BYTES
    if is_small or grid.cells is not None or 2 * len(sample) <= len(below):
        return None
    comma = grid.separator == ";"
    as_strings: list[Any] = [pl.String] * len(headers)
    floats = _float_columns(headers, sample[:_SAMPLE_ROWS], comma) - {when}
    typed = [pl.Float64 if column in floats else pl.String for column in range(len(headers))]
    for types in [typed, as_strings] if floats else [as_strings]:
        try:
            frame = pl.read_csv(
                grid.text,
                has_header=False,
                separator=grid.separator,
                skip_rows=start,
                schema={f"c{index}": dtype for index, dtype in enumerate(types)},
                null_values={f"c{i}": "NA" for i, dtype in enumerate(types) if dtype != pl.String},
                decimal_comma=comma,
            )
        except pl.exceptions.PolarsError:
            continue
        if comma and types is typed and _hides_points(grid, frame, start):
            continue
        if _may_lack_a_cell(grid, frame) or _has_joined_lines(grid, start + len(frame)):
            return None
        text = pl.col(pl.String)
        if frame.select(pl.any_horizontal(text.min() < "#", text.str.ends_with(" ").any())).item():
            if f'{grid.separator} "'.encode() in grid.text:
                return None  # Polars sees no quotation after a space
            frame = frame.with_columns(text.str.strip_chars().replace("", None))
        rows = np.arange(start + 1, start + 1 + len(frame))
        return Table(grid.origin, list(map(tidy, headers)), frame, rows, grid.separator)
    return None


def _float_columns(headers: Sequence[str], rows: list[list[str]], comma: bool) -> set[int]:
    """The columns that start with plain decimals or with nothing, if the mark is beyond doubt."""
    mark = "," if comma else r"\."
    number = re.compile(rf"(?:(?:-?\d+(?:{mark}\d+)?(?:[eE][-+]?\d+)?|NA|NaN|nan)?\n)+")
    texts = {
        column: text
        for column, (header, *cells) in enumerate(zip(headers, *rows, strict=True))
        if number.fullmatch(text := "\n".join(cells) + "\n")
        and (mark[-1] in text or not text.strip("0NAan\n"))
        and (len(headers) > _MOST_LABELLED or key(header) not in _LABELS)
    }
    is_decimal = re.search(rf"{mark}(?!\d{{3}}\b)|\b0{mark}", "".join(texts.values()))
    return set(texts) if is_decimal else set()


def _hides_points(grid: Grid, frame: pl.DataFrame, start: int) -> bool:
    """Told of a decimal comma, Polars still takes 1.250 for a fraction."""
    in_text = frame.select(pl.col(pl.String).str.count_matches(".", literal=True).sum()).row(0)
    above = sum(cell.count(".") for row in grid.head[:start] for cell in row)
    return bool(grid.text.count(b".") > above + sum(in_text))


def _has_joined_lines(grid: Grid, rows: int) -> bool:
    """As a stray quotation mark makes Polars do."""
    return b'"' in grid.text and grid.text.count(b"\n", 0, -1) + 1 != rows


def _may_lack_a_cell(grid: Grid, frame: pl.DataFrame) -> bool:
    """Polars fills a short row with blanks, so that the few with a last blank need a look."""
    last = frame.to_series(frame.width - 1)
    if not last.null_count():
        return False
    holes = (last.is_null() & last.shift().is_not_null()).arg_true()
    if not 0 < len(holes) <= LONE_ROWS:
        return False
    ends = np.flatnonzero(np.frombuffer(grid.text.rstrip(b"\r\n") + b"\n", np.uint8) == 10)
    lines = (grid.text[ends[row - 1] : ends[row]] for row in holes.cast(int) - len(frame))
    return len(ends) <= len(frame) or any(
        line.count(grid.separator.encode()) < frame.width - 1 for line in lines
    )
