"""TradingView's list of trades, as CSV or in its workbook.

A trade takes two rows with one number, in either order, and its profit may stand on both. Headers
change with the version and the language, so the layout is what identifies the file.
"""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np

from edgesieve.ingest.formats.table import Table, from_rows
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.dates import looks_like_date, parse_dates, readings
from edgesieve.ingest.parsing.numbers import CODES
from edgesieve.ingest.parsing.words import key
from edgesieve.ingest.platforms.export import Export, header_row, rows_below
from edgesieve.settings.reading import Reading

_OPEN = re.compile(
    r"(?i)open|offen|ouverte?|abiert[oa]|abert[oa]|apert[oa]|otwart[ae]|aç\u0131k|"
    r"открыт\w*|未平[仓倉]|持[仓倉]中?|未決済|オープン|오픈|미청산"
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
    dates = parse_dates(table[when], grid.origin, settings)
    days = np.datetime_as_string(dates).tolist()  # NaT sorts last, and is then reported
    legs = defaultdict(list)
    for index, row in enumerate(table.frame.fill_null("").rows()):
        legs[row[0]].append((index, row))

    rows, marked, ends = [], [], []
    for _, pair in sorted(legs.items(), key=lambda item: (len(item[0]), item[0])):
        if len(pair) < 2 or any(not re.search(r"\d", row[when]) for _, row in pair):
            continue  # open, with no date
        # In another language, the exit is the later row.
        pair.sort(key=lambda leg: (_says_exit(leg[1]), days[leg[0]], leg[1][when]))
        (_, entry), (index, leave) = pair[0], pair[-1]
        cells = ["" if i is None else leave[i] or entry[i] for i in (profit, running, size)]
        rows.append((int(table.rows[index]) - 1, [leave[when], entry[when], *cells]))
        marked.append(bool(_OPEN.fullmatch(leave[5 - when])))
        ends.append(dates[index])
    trades = from_rows(grid, ["exit", "entry", "profit", "total", "quantity"], rows)
    # An exit order may be called Open too, but then not only on the last day.
    is_open = np.array(marked, bool)
    if is_open.any() and (np.array(ends)[is_open] < max(ends)).any():
        is_open[:] = False
    totals = trades[3].filter(~is_open)
    currency = re.search(rf"\b(?:{CODES})\b|[$€£¥]", table.headers[profit])
    return Export(
        "TradingView",
        trades,
        date=0,
        profit=[2],
        quantity=4,
        other_dates=[1],
        total=totals[-1] if len(totals) and "1" in legs else None,
        is_open=is_open,
        open_trades=len(legs) - len(rows),
        end=trades[0].filter(is_open)[0] if is_open.any() else None,
        currency=currency[0] if currency else None,
    )


def _says_exit(row: tuple[str, ...]) -> bool:
    return row[1].lower().startswith("exit")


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
