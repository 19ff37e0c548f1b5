"""Finds the table in a grid: below its titles, and above whatever follows it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from edgesieve.errors import InputError
from edgesieve.ingest.formats.even_text import LONE_ROWS, from_even_text
from edgesieve.ingest.formats.table import Table, from_rows
from edgesieve.ingest.grid import Grid, Rows
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.dates import looks_like_date, month_number, readings
from edgesieve.ingest.parsing.figures import denomination
from edgesieve.ingest.parsing.numbers import BLANKS
from edgesieve.settings.reading import Format
from edgesieve.text import count

_NUMBER = re.compile(r"[^\w]*(?:[A-Z]{1,4}\W*)?\d[\d.,' \xa0\u202f]*(?:[eE][-+]?\d+)?\W*\w{0,4}\W*")
_UNIT = re.compile(r"(?i)\W*(units?|decimal|[ymd/.-]{6,})?\W*")
_LOOK = 40  # columns of a row that are enough to tell what kind of row it is


@dataclass(frozen=True)
class _Start:
    header: int | None
    body: int
    column: int  # of the dates


def find_table(grids: list[Grid], given: Format) -> Table:
    """The file's first table of dated rows, or the one that the `table` setting names."""
    origin = grids[0].origin
    chosen = given.table or 1
    if named := [grid for grid in grids if grid.name.casefold() == str(chosen).casefold()]:
        grids, chosen = named, 1
    tables = [table for grid in grids for table in _tables(grid, given)]
    if given.table and (isinstance(chosen, str) or chosen > len(tables)):
        raise InputError(
            f"{origin}: `table` is {given.table}, but the file has {count(len(tables), 'table')} "
            "of dated rows and no such one. Give a sheet's name, or a number from 1."
        )
    if not tables:
        raise InputError(f"{origin}: {_why_none(grids[0].head)}")
    table = tables[int(chosen) - 1]
    if len(tables) > 1 and not given.table:
        message = f"The file holds {len(tables)} tables, and only the first was read"
        table.notes.append(("tables", f"{message}; `table` chooses another."))
    return table


def month_columns(headers: list[str]) -> dict[int, int]:
    """The months of a month-by-year table, by column; empty for any other table."""
    months = {i: number for i, text in enumerate(headers[:_LOOK]) if (number := month_number(text))}
    return months if len(set(months.values())) == len(months) >= 6 else {}


def is_units(row: list[str]) -> bool:
    """Whether the row holds nothing but units, such as `USD` and `%`."""
    return all(_UNIT.fullmatch(cell) or denomination(cell) for cell in row)


def _why_none(rows: Rows) -> str:
    filled = [row for row in rows if any(row)]
    if not filled:
        return "the file is empty. Export it again."
    if len(filled) == 1:
        return "there is a header but no rows of data. Export it again."
    if max(map(len, filled)) == 1:
        return "there is only one column. Separate columns by commas, semicolons or tabs."
    if any(sum(map(looks_like_date, row[:_LOOK])) > 2 for row in filled[:5]):
        return "the dates run across the page. Transpose it, so that each date has a row."
    return "no column of dates was found. Head one `date`, or name it with `date_column`."


def _tables(grid: Grid, given: Format) -> Iterator[Table]:
    start = _find_start(grid.head, given)
    if start is None:
        return
    headers = [] if start.header is None else grid.head[start.header]
    skipped = [] if start.header is None else grid.head[start.header + 1 : start.body]
    # A row of units may say which columns are percentages.
    signs = {i for row in filter(is_units, skipped) for i, cell in enumerate(row) if "%" in cell}
    above = grid.head[: start.body if start.header is None else start.header]
    labels = [row for row in (*above[-6:], headers, *skipped) if any(row[1:])]
    heading = {
        "title": " ".join(cell for row in above for cell in row[:_LOOK] if cell),
        "labels": labels if len(labels) > 1 else [],
        "units": {
            i: cell for row in skipped if is_units(row) for i, cell in enumerate(row) if cell
        },
    }
    tables = _bodies(grid, start, headers, signs)
    yield replace(next(tables), **heading)  # type: ignore[arg-type]
    yield from tables


def _bodies(grid: Grid, start: _Start, headers: list[str], signs: set[int]) -> Iterator[Table]:
    even = (
        from_even_text(grid, headers, start.body, start.column) if headers and not signs else None
    )
    if even is not None and (even := _without_asides(even, start.column)) is not None:
        yield even
        return
    body: list[tuple[int, list[str]]] = []
    titled = False
    for index, row in enumerate(grid.rows[start.body :], start.body):
        cell = row[start.column] if start.column < len(row) else ""
        if cell[:1].isdigit() or not any(row):
            titled &= not cell
        elif sum(map(bool, row)) == 1 and not any(readings(cell)) and not _numbers_in(row):
            titled = True
            continue
        elif headers and _is_header(row, headers) and not any(readings(cell)):
            if (titled or row != headers) and _dated_row_follows(grid.rows, index, start.column):
                yield _whole_rows(grid, headers, body, start.column)
                headers, body = row, []
            continue
        if signs:
            row = [_with_sign(cell) if i in signs else cell for i, cell in enumerate(row)]
        body.append((index, row))
    yield _whole_rows(grid, headers, body, start.column)


def _without_asides(table: Table, when: int) -> Table | None:
    """Without blank rows and notes. None if a row may be another header."""
    cells = table[when]
    if not cells.has_nulls() and "0" <= str(cells.min()) <= str(cells.max()) < ":":
        return table
    odd = cells.filter(~cells.str.contains("^[0-9]")).unique()
    undated = cells.is_null() | cells.is_in([cell for cell in odd if not any(readings(cell))])
    keep = np.ones(len(table), bool)
    for index, row in zip(undated.arg_true(), table.frame.filter(undated).iter_rows(), strict=True):
        filled = [str(cell) for cell in row if cell is not None]
        if len(filled) > 1 and not _numbers_in(filled):
            return None
        keep[index] = _numbers_in(filled) > 0
    return table.where(keep)


def _whole_rows(
    grid: Grid, headers: list[str], body: list[tuple[int, list[str]]], when: int
) -> Table:
    """Some programs leave off a row's last blanks. But a lone short row has lost a cell, and
    those after the gap would go to the wrong strategies."""
    width = max((i + 1 for i, header in enumerate(headers) if header), default=0)
    dated = [pair for pair in body if len(pair[1]) > when and pair[1][when][:1].isdigit()]
    short = [place for place, (_, row) in enumerate(dated) if len(row) < width]
    for place in short if len(short) <= LONE_ROWS else ():
        around = [row[width - 1 : width] for _, row in dated[max(place - 1, 0) : place + 2 : 2]]
        if place and all(map(_numbers_in, around)):
            raise InputError(
                f"{grid.origin}, row {dated[place][0] + 1}: the row is incomplete, with "
                f"{len(dated[place][1])} of {width} cells. Export the file again, or give the row "
                "all its cells, blank where there is no value."
            )
    return from_rows(grid, headers, body)


def _with_sign(cell: str) -> str:
    return cell + "%" if cell[-1:].isdigit() else cell


def _numbers_in(row: list[str]) -> int:
    return sum(len(cell) < 40 and bool(_NUMBER.fullmatch(cell)) for cell in row[:_LOOK])


def _is_header(row: list[str], headers: list[str]) -> bool:
    return row == headers or (sum(map(bool, row)) > 1 and not _numbers_in(row))


def _dated_row_follows(rows: Rows, index: int, column: int) -> bool:
    return _next_dated(rows, index, column) is not None


def _next_dated(rows: Rows, index: int, column: int) -> int | None:
    below = [i for i in range(index + 1, min(index + 20, len(rows))) if any(rows[i])][:4]
    return next((i for i in below if any(readings("".join(rows[i][column : column + 1])))), None)


def _find_start(rows: Rows, given: Format) -> _Start | None:
    known = {words.key(str(given.date_column)), *words.DATES} - {"none"}
    found: _Start | None = None
    for index, row in enumerate(rows):
        if found and index >= found.body:
            break
        if sum(map(bool, row)) < 2 or any(map(_is_spelled_date, row[:_LOOK])):
            continue
        if month_columns(row):
            return _Start(index, index + 1, 0)
        for column, cell in enumerate(row):
            if (words.key(cell) if column < _LOOK else cell.lower()) in known:
                first = _next_dated(rows, index, column)
                if first is not None:
                    found = _Start(index, _body_start(rows, index, first), column)
                    break
    unheaded = _find_by_dates(rows)
    if found and unheaded and unheaded.header is not None and unheaded.body < (found.header or 0):
        run = rows[unheaded.body : found.header]
        if sum(_numbers_in(row) > 0 for row in run) > 5:  # a whole table comes before it
            return unheaded
    return found or unheaded


def _is_spelled_date(cell: str) -> bool:
    return bool(re.match(r"\d+[-/.]\d+[-/.]\d", cell)) and looks_like_date(cell)


def _body_start(rows: Rows, header: int, first_dated: int) -> int:
    """Rows of units are passed over, but not a row of data with a bad date."""
    return next((i for i in range(header + 1, first_dated) if _numbers_in(rows[i])), first_dated)


def _find_by_dates(rows: Rows) -> _Start | None:
    """For a date column with a header that is unknown, blank or absent."""
    for index, row in enumerate(rows):
        column = next((i for i, cell in enumerate(row[:_LOOK]) if looks_like_date(cell)), None)
        if column is None or len(row) < 2:
            continue
        others = [cell for cell in row[:column] + row[column + 1 :] if cell.lower() not in BLANKS]
        if (others and not _numbers_in(others)) or (
            any(map(any, rows[index + 1 : index + 3])) and _next_dated(rows, index, column) is None
        ):
            continue
        for above in reversed(range(index)):
            cells = rows[above]
            if re.search(r"^\d|\d\d", "".join(cells[column : column + 1])):
                if len(cells) == len(row) and _numbers_in(cells):
                    index = above  # data with a bad date
            elif _is_undated_data(rows, above, column):
                index = above
            elif _could_be_header(cells):
                return _Start(above, index, column)
        return _Start(None, index, column)
    return None


def _is_undated_data(rows: Rows, index: int, column: int) -> bool:
    """Numbers could be the strategies' names, but not right below a row of words."""
    others = [row[:column] + row[column + 1 :] for row in rows[max(index - 1, 0) : index + 1]]
    if len(others) < 2 or len(others[0]) != len(others[1]) or not all(others[0]):
        return False
    is_decimal = [
        any(re.fullmatch(r"-?\d*[.,]\d+%?", cell) for cell in row[:_LOOK]) for row in others
    ]
    return is_decimal == [False, True] and not _numbers_in(others[0])


def _could_be_header(row: list[str]) -> bool:
    return any(row[1:]) and not is_units(row) and not any(map(_is_spelled_date, row[:_LOOK]))
