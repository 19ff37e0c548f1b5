"""Text files, web pages and workbooks as rows of cells."""

import csv
import io
import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from edgesieve.errors import InputError
from edgesieve.ingest.faults import (
    MAX_ROWS,
    MAX_SHEET_CELLS,
    MAX_TEXT_COLUMNS,
    check_packing,
    within,
)
from edgesieve.ingest.formats.webpage import table_rows
from edgesieve.ingest.formats.workbook import is_workbook, read_sheets
from edgesieve.ingest.parsing.words import key

Rows = list[list[str]]

csv.field_size_limit(
    max(csv.field_size_limit(), 1 << 24)
)  # zipline lists a day's orders in one cell

# What text in another code page looks like as Windows-1252.
_GARBLED = re.compile(r"[À-ÿ]{3}|[^\0-~\xa0À-ÿ€£¥°µ®™œšŠ…“”\u2013\u2014\u2018\u2019]")
HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_CELLS = 300, 12, 30_000
_MOST_COLUMNS = 200
_FIGURE = re.compile(r"\0\d")
_ROW_CELLS = 4  # a row takes the room of so many cells
_MARKUP = re.compile(rb"(?i)\s*<(!|\?xml|(html|table|meta|head|title|style|body|div)\b)")


@dataclass
class Grid:
    """One sheet. Delimited text is split only as far as it is needed."""

    origin: str  # how messages name it
    name: str = ""  # of a workbook's sheet
    cells: Rows | None = None
    text: bytes = b""  # UTF-8
    separator: str = ""
    assumed_western: bool = False  # the code page

    @cached_property
    def head(self) -> Rows:
        """Enough of the first rows to hold the titles, the header and the start of the data."""
        rows: Rows = []
        size = 0
        for row in self._each_row():
            rows.append(row)
            size += len(row)
            if len(rows) == HEAD_ROWS or (size > _HEAD_CELLS and len(rows) >= _FEWEST_HEAD_ROWS):
                break
        return rows

    @cached_property
    def worded_rows(self) -> dict[int, list[str]]:
        """The first rows that could be a platform's header, by index, in lower_snake_case."""
        return {
            index: [*map(key, row)]
            for index, row in enumerate(self.head[:30])
            if len(row) < _MOST_COLUMNS and len(_FIGURE.findall("\0".join(["", *row[:12]]))) < 2
        }

    @cached_property
    def rows(self) -> Rows:
        if self.cells is not None:
            return self.cells
        size = self.text.count(self.separator.encode()) + _ROW_CELLS * self.text.count(b"\n")
        within(self.origin, size, MAX_SHEET_CELLS, "cells in a file with uneven rows")
        return list(self._each_row())

    def require_legible(self) -> None:
        """A platform's export needs no such check, since only its dates and numbers matter."""
        if self.assumed_western and (odd := _GARBLED.search(text := self.text.decode())):
            line = text.count("\n", 0, odd.start()) + 1
            raise InputError(
                f"{self.origin}, line {line}: the text is neither Unicode nor Western European. "
                "Save it as UTF-8, or set `encoding` to its code page, such as cp1251 or cp932."
            )

    def _each_row(self) -> Iterator[list[str]]:
        if self.cells is not None:
            yield from self.cells
            return
        lines = io.TextIOWrapper(io.BytesIO(self.text), "utf-8", newline="")
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        start = 1
        try:
            for row in reader:
                if reader.line_num > start and any(self._holds_rows(cell) for cell in row):
                    raise csv.Error
                if len(row) > MAX_TEXT_COLUMNS:
                    within(self.origin, len(row), MAX_TEXT_COLUMNS, "columns")
                start = reader.line_num + 1
                yield list(map(str.strip, row))
        except csv.Error:
            raise InputError(
                f"{self.origin}, line {start}: a cell never ends. Close its quotation mark, or "
                "save the file again as CSV."
            ) from None

    def _holds_rows(self, cell: str) -> bool:
        """Whether a stray quotation mark has swallowed the rows after it."""
        return bool(re.search(rf"\n[^\n]*\d[^\n]*{re.escape(self.separator)}[-+]?[\d.]", cell))


def read_grids(data: bytes, origin: str, encoding: str | None, file_bytes: int) -> list[Grid]:
    """Every sheet of a workbook, or the one of any other file."""
    if is_workbook(data):
        sheets = read_sheets(data, origin, file_bytes)
        return [
            Grid(origin if len(sheets) == 1 else f"{origin} [{name}]", name, rows)
            for name, rows in sheets.items()
        ]
    text, assumed = _as_utf8(data, origin, encoding)
    if _MARKUP.match(text):
        check_packing(origin, _ROW_CELLS * text.count(b"<"), file_bytes)
        return [Grid(origin, cells=table_rows(text, origin), text=text, assumed_western=assumed)]
    if b"\n" not in text[:1_000_000]:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines, separator = text.count(b"\n"), _separator(text)
    within(origin, lines, MAX_ROWS, "rows")
    if len(data) > file_bytes:
        check_packing(origin, text.count(separator.encode()) + _ROW_CELLS * lines, file_bytes)
    return [Grid(origin, text=text, separator=separator, assumed_western=assumed)]


def _as_utf8(data: bytes, origin: str, encoding: str | None) -> tuple[bytes, bool]:
    """The text, and whether it was taken to be Windows-1252 for not being Unicode."""
    cut = f"{origin}: the file is cut short, or ends in zero bytes. Export or copy it again."
    if data.endswith(bytes(4)):
        raise InputError(cut)
    if (
        not encoding
        and (bare := data.removeprefix(BOM_UTF8)).isascii()
        and b"\0" not in data[:1000]
    ):
        return bare, False  # which spares a large file two copies
    try:
        text, assumed = data.decode(encoding or json.detect_encoding(data)), False
    except UnicodeError as error:
        if re.search("truncated|unexpected end", str(error)):
            raise InputError(cut) from None
        text, assumed = data.decode("cp1252", "replace"), True
    if (encoding and assumed) or "\0\0" in text[:1000]:
        raise InputError(
            f"{origin}: this is not {encoding or 'readable'} text, Parquet or a workbook. "
            "Save it as UTF-8 CSV, or give its `encoding`."
        )
    return text.removeprefix("\ufeff").encode(), assumed


def _separator(text: bytes) -> str:
    if stated := re.match(rb'(?i)"?sep=([\t -~])', text):
        return stated[1].decode()
    lines = text[:200_000].split(b"\n", HEAD_ROWS)[:HEAD_ROWS]
    start = re.sub(rb'"[^"\n]*"', b"", b"\n".join(lines))
    lines = start.splitlines()
    marks = Counter(
        {
            chr(mark): sum(mark in line for line in lines) if mark in start else 0
            for mark in b",\t;|"
        }
    )
    likeliest, most = marks.most_common(1)[0]
    # Commas are in every line of a file with decimal commas too, but not beside words.
    sample = b"\n".join(lines[:20])
    if len(re.findall(rb"[A-Za-z],[^ ]", sample)) > 2 * (sample.count(b";") + sample.count(b"\t")):
        return likeliest
    return next((mark for mark in "\t;" if marks[mark] > 0.6 * most), likeliest)
