"""Tables that are easier to read in long form: months by years, and figures by strategies."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.faults import quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.figures import FLOWS, RESULTS, figure
from edgesieve.ingest.parsing.numbers import as_text
from edgesieve.text import listing

_MOST_COLUMNS = 5_000


def months_as_rows(table: Table, months: dict[int, int]) -> Table:
    others = [column for column in range(len(table.headers)) if column not in months]
    years = {c: table.text(c).str.contains(r"^(19|20)\d\d\*?$").sum() for c in others}
    if not any(years.values()):
        names = listing([quote(table.headers[column]) for column in months])
        raise InputError(f"{table.origin}: {names} are months, but no column holds years. Add one.")
    year = table.text(max(years, key=years.__getitem__)).str.strip_suffix("*")
    who = table.find(words.STRATEGIES + words.OTHER_NAMES)
    name = [] if who is None else [table.text(who).forward_fill()]
    parts = [[year + f"-{month:02}", table[column], *name] for column, month in months.items()]
    return _stacked(table, ["date", "value", "strategy"][: len(parts[0])], parts)


def _stacked(table: Table, headers: list[str], parts: list[list[pl.Series]]) -> Table:
    columns = [
        pl.concat(cells if len({each.dtype for each in cells}) == 1 else map(as_text, cells))
        for cells in zip(*parts, strict=True)
    ]
    frame = pl.DataFrame({f"c{place}": cells for place, cells in enumerate(columns)})
    rows = np.tile(table.rows, len(parts))
    return replace(table, headers=headers, frame=frame, rows=rows, labels=[], units={})


def groups_as_rows(table: Table) -> Table | None:
    """None unless each strategy has a group of columns, such as a NAV and a return.

    Its name stands in another row of the header or, as in `alpha_return`, in the same cell.
    """
    if len(table.headers) > _MOST_COLUMNS:
        return None
    pairs = _from_two_rows(table) or _from_one_row(table)
    if not pairs:
        return None
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for column, (name, field) in pairs.items():
        groups[name][field] = column
    shared = [i for i in range(len(table.headers)) if i not in pairs]
    fields = list(dict.fromkeys(field for _, field in pairs.values()))
    blank = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    # Where each group has its own dates, the first of them stands before the first name.
    own_dates = {field for field in fields if words.key(field) in words.DATES}
    before = {table.headers[i]: i for i in shared if table.headers[i] in own_dates}
    shared = [i for i in shared if i not in before.values() and (not i or table.headers[i])]
    parts = [
        [
            *(table[column] for column in shared),
            *(table[at[field]] if field in (at := before | own) else blank for field in fields),
            pl.repeat(name, len(table), eager=True),
        ]
        for name, own in groups.items()
    ]
    long = _stacked(table, [*(table.headers[i] for i in shared), *fields, "strategy"], parts)
    is_filled = pl.any_horizontal(pl.nth(range(long.frame.width - 1)).is_not_null())
    return long.where(long.frame.select(is_filled).to_series().to_numpy())


def _from_two_rows(table: Table) -> dict[int, tuple[str, str]] | None:
    """Each column's strategy and field. A name may stand only over the first of its columns."""
    width = len(table.headers)
    if not table.labels or len(set(filter(None, table.headers[1:]))) == width - 1:
        return None
    rows = [(row + [""] * width)[:width] for row in table.labels]
    rows.sort(
        key=lambda row: -sum(figure(cell).is_a(*RESULTS, "value") for cell in row[1:] if cell)
    )
    fields = _carried(rows[0]) if rows[0] != table.headers else rows[0]
    if not any(figure(cell).is_a(*RESULTS, "value") for cell in fields[1:]):
        fields = table.headers
    for names in (_carried(row) for row in rows if fields not in (row, _carried(row))):
        pairs = {i: pair for i, pair in enumerate(zip(names, fields, strict=True)) if all(pair)}
        if words.key(fields[0]) not in map(words.key, fields[1:]):
            pairs.pop(0, None)
        elif words.key(names[0]) in words.DATES:
            continue
        is_lone = len({name for name, _ in pairs.values()}) < 2 and fields == table.headers
        if len(set(pairs.values())) == len(pairs) > 1 and not is_lone:
            return pairs
    return None


def _carried(row: list[str]) -> list[str]:
    return (
        pl.Series([cell or None for cell in row], dtype=pl.String)
        .forward_fill()
        .fill_null("")
        .to_list()
    )


def _from_one_row(table: Table) -> dict[int, tuple[str, str]] | None:
    """Only where nothing else is there, and a strategy has figures of two kinds."""
    pairs, kinds = {}, defaultdict(set)
    for column, header in enumerate(table.headers):
        if words.key(header) in words.DATES or not header:
            continue
        if not (found := figure(header)).subject or found.kind not in (*RESULTS, *FLOWS, "cost"):
            return None
        letters = r"[\W_]*".join(map(re.escape, found.subject.replace(" ", "")))
        if not (name := re.match(rf"(?i)\W*{letters}[)\]]?", header)):
            return None
        pairs[column] = name[0], header[name.end() :].strip(" _-/:.")
        kinds[name[0]].add((found.kind, found.is_log, "gross" in found.qualifiers))
    is_grouped = any(len(found) > 1 for found in kinds.values())
    return pairs if is_grouped and max(Counter(pairs.values()).values()) == 1 else None
