"""TradingView's list of trades, as CSV or in its workbook.

A trade takes two rows with one number, in either order, and its profit may stand on both. Headers
change with the version and the language, so the layout is what identifies the file.
"""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Ints
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.dates import looks_like_date, parse_dates, readings
from edgesieve.ingest.parsing.numbers import CODES
from edgesieve.ingest.parsing.words import key
from edgesieve.ingest.platforms.export import Export, cut_short, header_row, rows_below
from edgesieve.settings.reading import Reading

_PLATFORM = "TradingView"
_OPEN = (
    r"(?i)^(open|offen|ouverte?|abiert[oa]|abert[oa]|apert[oa]|otwart[ae]|aç\u0131k|"
    r"открыт..?|未平[仓倉]|持[仓倉]中?|未決済|オープン|오픈|미청산)$"
)
_PROFIT = re.compile(r"(net_)?(pnl|profit)(_[a-z]{3,4})?")


_NUMBERS = ("trade", "trade_number", "trade_no")
_LEADING = (_NUMBERS, ("type",), ("date_time", "date_and_time"), ("signal",))


def _in_usual_order(grid: Grid) -> Grid:
    """With the leading columns put back, if the user has moved them."""
    header = header_row(grid, lambda keys: all({*names} & {*keys} for names in _LEADING))
    if header is None:
        return grid
    keys = [key(cell) for cell in grid.head[header]]
    order = [next(i for i, name in enumerate(keys) if name in names) for names in _LEADING]
    if order[:2] == [0, 1] and max(order) == 3:
        return grid
    order += [i for i in range(len(keys)) if i not in order]
    return replace(grid, cells=[["".join(row[i : i + 1]) for i in order] for row in grid.rows])


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    if not 5 <= len(row) <= 30 or row[0].isdigit() or not all(row[:5]):
        return False
    if key(row[0]) in _NUMBERS and key(row[1]) == "type":
        kinds = [r[1].lower() for r in below if len(r) > 1 and r[0].isdigit()]
        if not kinds or any(kind.startswith(("entry", "exit")) for kind in kinds):
            return True
    if sum("%" in cell for cell in row) < 2:
        return False
    dated = [r for r in below if r and r[0].isdigit() and any(map(looks_like_date, r[2:4]))]
    paired = any(a[0] == b[0] and a[1] != b[1] for a, b in pairwise(dated))
    return paired and not any(map(str.isdigit, dated[0][1]))


def parse(grid: Grid, settings: Reading) -> Export | None:
    grid = _in_usual_order(grid)
    head = grid.head
    found = (i for i, row in enumerate(head[:10]) if _is_header(row, head[i + 1 : i + 9]))
    if (header := next(found, None)) is None:
        return None
    table = rows_below(grid, header)
    profit, running, size = _money_columns(table)
    if profit is None:
        return None
    when = max((2, 3), key=lambda i: sum(any(readings(c)) for c in table[i].head(9).drop_nulls()))
    entries, exits, still_open = _pairs(table, when, settings)
    figures = {"profit": profit, "running": running, "quantity": size}
    columns = {"exit": table[when][exits]}
    if not re.match(r"\d{4}-", str(table[when].first())):
        columns["entry"] = table[when][entries]
    for name, column in figures.items():
        if column is not None:
            cells = table[column][exits]
            columns[name] = cells.fill_null(table[column][entries]) if cells.has_nulls() else cells
    trades = replace(table, headers=[*columns], frame=pl.DataFrame(columns), rows=table.rows[exits])

    # An exit order may be called Open too, but then not only on the last day.
    is_open: Bools = table[5 - when][exits].str.contains(_OPEN).fill_null(False).to_numpy()
    if is_open.any():
        days = parse_dates(table[when], grid.origin, settings)[exits]
        is_open = is_open & (days[is_open].min() == days.max())
    so_far = "running" if running is not None else None
    is_whole = len(exits) and table[0][int(exits[0])] == "1"  # it keeps only the latest thousands
    currency = re.search(rf"\b(?:{CODES})\b|[$€£¥]|(?<= )[A-Z]{{3}}$", table.headers[profit])
    return Export(
        _PLATFORM,
        trades,
        "exit",
        ["profit"],
        quantity=None if size is None else "quantity",
        other_dates=["entry"] if "entry" in columns else [],
        running=so_far if is_whole else None,
        is_open=is_open,
        open_trades=still_open,
        end=columns["exit"].filter(is_open)[0] if is_open.any() else None,
        currency=currency[0] if currency and currency[0] != "PNL" else None,
    )


def _pairs(table: Table, when: int, settings: Reading) -> tuple[Ints, Ints, int]:
    """The entry and exit rows of the trades with dates, by number, and the count of others."""
    kind = pl.nth(1).str.head(4).str.to_lowercase()
    numbers, says_exit, is_dated = (
        cells.to_numpy()
        for cells in table.frame.select(
            number=pl.first().cast(pl.Float64, strict=False),
            says_exit=kind.eq_missing("exit"),
            is_dated=pl.nth(when).str.contains("[0-9]").fill_null(False),
        )
    )
    keys = [says_exit, numbers]
    if not says_exit.any():  # in another language, the exit is the later row
        days = parse_dates(table[when], table.origin, settings)
        keys = [table[when].rank().to_numpy(), days, numbers]
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(numbers[order], prepend=np.nan) != 0)
    entries, exits = order[starts], order[np.append(starts, len(order))[1:] - 1]
    if says_exit[entries].any():
        raise cut_short(table.origin, _PLATFORM)
    closed = (entries != exits) & is_dated[entries] & is_dated[exits]
    return entries[closed], exits[closed], int((~closed).sum())


def _money_columns(table: Table) -> tuple[int | None, int | None, int | None]:
    """Where the profit, the running total and the quantity are."""
    money = {i: name for i, name in enumerate(table.keys) if "%" not in table.headers[i]}
    profit = next((i for i, name in money.items() if _PROFIT.fullmatch(name)), None)
    if profit is not None:
        running = next((i for i, name in money.items() if name.startswith("cum")), None)
        size = table.find(["contracts", "quantity", "size_qty", "position_size_qty", "qty"])
        return profit, running, size
    # In another language: each amount is followed by its percentage, and profit comes first.
    amounts = [i - 1 for i, header in enumerate(table.headers) if "%" in header and i - 1 in money]
    if not amounts:
        return None, None, None
    label = table.keys[amounts[0]].split("_")
    first_trade = table.where((table[0] == "1").fill_null(False).to_numpy())
    alike = [
        i
        for i in amounts[1:]
        if set(label) < set(table.keys[i].split("_"))
        and first_trade[i].equals(first_trade[amounts[0]])
    ]
    return amounts[0], alike[0] if len(alike) == 1 else None, 5 if amounts[0] > 5 else None
