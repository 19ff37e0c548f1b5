"""Excel workbooks, checked for size before they are unpacked."""

import codecs
import io
import re
import zipfile
import zlib

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.faults import MAX_SHEET_CELLS, check_packing, within
from edgesieve.ingest.formats.files import unpacked_limit

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ERROR = b' t="e"'
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # as MetaTrader 5 writes its XML


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(data: bytes, origin: str, file_bytes: int) -> dict[str, list[list[str]]]:
    """The visible sheets as text. A cell that holds an error gives its text, as in a CSV file."""
    import fastexcel

    try:
        if data.startswith(_ZIP):
            data = _checked(data, origin, file_bytes)
        book = fastexcel.read_excel(data)
        sheets = {}
        for name in book.sheet_names:
            text = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if text.visible == "visible" and text.height:
                exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float")
                sheets[name] = _rows(text.to_polars(), exact.to_polars())
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError(
            f"{origin}: this workbook is damaged, cut short or has a password. "
            "Save it again as .xlsx or CSV."
        ) from None
    if not sheets:
        raise InputError(f"{origin}: the workbook is empty. Export it again.")
    return sheets


def _rows(text: pl.DataFrame, exact: pl.DataFrame) -> list[list[str]]:
    """The reader rounds numbers when it gives them as text; put their digits back."""
    cells, numbers = pl.concat(text.get_columns()), pl.concat(exact.get_columns())
    rounded = (cells.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    flat = (
        numbers.cast(pl.String).zip_with(rounded, cells).fill_null("").str.strip_chars().to_list()
    )
    return [flat[row :: text.height] for row in range(text.height)]


def _checked(data: bytes, origin: str, file_bytes: int) -> bytes:
    """The workbook as the reader needs it: in UTF-8, and with error cells marked as text, since it
    takes them for blanks."""
    limit, what = unpacked_limit(file_bytes), "bytes, once unpacked, for a file of its size"
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        within(origin, sum(member.file_size for member in archive.infolist()), limit, what)
        parts = {}
        for member in archive.infolist():
            with archive.open(member) as file:  # fails if it is longer than it claims to be
                parts[member.filename] = file.read(member.file_size + 1)
    if {"content.xml", "xl/workbook.bin"} & set(parts):  # whose size cannot be told beforehand
        raise InputError(f"{origin}: .ods and .xlsb files are not read. Save it as .xlsx or CSV.")
    recoded = {name: _as_utf8(part) for name, part in parts.items() if part.startswith(_UTF_16)}
    parts |= recoded
    cells = sum(map(_extent, parts.values()))
    within(origin, cells, MAX_SHEET_CELLS, "cells")
    check_packing(origin, cells, file_bytes)
    within(origin, _shared_text_bytes(parts), limit, what)
    if not recoded and not any(_ERROR in part for part in parts.values()):
        return data
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as marked:
        for name, part in parts.items():
            marked.writestr(name, part.replace(_ERROR, b' t="str"'))
    return copy.getvalue()


def _as_utf8(part: bytes) -> bytes:
    """Without the declaration, which names the old encoding."""
    return re.sub(r"^<\?xml[^>]*>", "", part.decode("utf-16", "replace")).encode()


def _extent(sheet: bytes) -> int:
    """A sheet is laid out in full as far as its furthest value, however few cells are filled."""
    rows = set(re.findall(rb' r="[A-Z]+(\d{1,9})"[^<>/]*>', sheet))
    columns = set(re.findall(rb' r="([A-Z]{1,4})\d+"[^<>/]*>', sheet))
    return max(map(int, rows), default=0) * max(map(_column_number, columns), default=0)


def _shared_text_bytes(parts: dict[str, bytes]) -> int:
    """A text is stored once, and unpacked for each cell that shows it."""
    sizes = dict(enumerate(map(len, parts.get("xl/sharedStrings.xml", b"").split(b"</si>"))))
    uses = (re.findall(rb' t="s"[^<>]*><v>(\d{1,9})', part) for part in parts.values())
    return sum(sizes.get(int(index), 0) for found in uses for index in found)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
