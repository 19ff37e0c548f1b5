"""Whether delimited text was cut off, as when it is copied while it is still being written.

Text has no mark for its end. But a cut leaves no final line break, and a last row that is unlike
those above it.
"""

import csv
import re

from edgesieve.errors import InputError
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.words import TOTALS

_TAIL_BYTES, _TAIL_ROWS = 4_000_000, 200
_UNFINISHED = re.compile(r"\(?[-+]?[$€£]?(\d+[.,]|\d*\.\d+[eE][-+]?)|[-+(][$€£]|[+(]")
_DECIMALS = re.compile(r"[-+($€£ ]*\d[\d ,.']*?(?:[.,](\d+))?")


def require_whole(grid: Grid) -> None:
    if grid.cells is not None or grid.text[-1:] in b"\r\n":
        return
    lines = grid.text[-_TAIL_BYTES:].rsplit(b"\n", _TAIL_ROWS)[1:]
    rows = [
        [cell.strip() for cell in _split(line.decode(errors="replace"), grid.separator)]
        for line in lines
    ]
    if len(rows) > 1 and (lines[-1].count(b'"') % 2 > lines[-2].count(b'"') % 2 or _is_cut(rows)):
        line = grid.text.count(b"\n") + 1
        raise InputError(
            f"{grid.origin}, line {line}: the last row is incomplete, so the file looks cut short. "
            "Export or copy it again or, if you typed that row yourself, end it with a line break."
        )


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]
    except csv.Error:
        return [""]


def _is_cut(rows: list[list[str]]) -> bool:
    *above, last = rows
    width = len(above[-1])
    above = [row for row in above if len(row) == width]
    if width < 2 or not any(last) or not _continues(last[0], [row[0] for row in above]):
        return False
    if len(last) != width:
        return len(last) < width and all(len(row) == width for row in rows[-4:-1])
    if not last[-1]:
        return len(above) > 2 and all(row[-1] for row in above[-12:])
    return _ends_early(last[-1], [row[-1] for row in above if row[-1]])


def _continues(cell: str, column: list[str]) -> bool:
    """Whether a row that starts so is more of the table, and not a total or a note below it."""
    if cell not in column and TOTALS.match(cell):
        return False
    shape = re.sub(r"\d+", "0", cell)
    return any(re.sub(r"\d+", "0", other).startswith(shape) for other in column) or bool(
        re.match(r"\d|\w{3}[- ]\d", cell)
    )


def _ends_early(cell: str, column: list[str]) -> bool:
    """Whether the number breaks off, or has fewer decimals than its column is written with."""
    if cell == "-":  # a blank in some files, and otherwise the start of a loss
        return cell not in column
    if _UNFINISHED.fullmatch(cell):
        return not any(map(_UNFINISHED.fullmatch, column))
    found = [match[1] or "" for text in column if (match := _DECIMALS.fullmatch(text))]
    if len(found) < 3 or not (own := _DECIMALS.fullmatch(cell)):
        return False
    lengths, length = sorted(map(len, found)), len(own[1] or "")
    if lengths[0] == lengths[-1] > 1 and any(decimals.endswith("0") for decimals in found):
        return length < lengths[0]
    # Where final zeros are dropped, a number that is not cut is seldom this short.
    is_short = length + (2 if length else 1) < lengths[len(lengths) // 2]
    return is_short and length not in lengths and len(lengths) >= 12
