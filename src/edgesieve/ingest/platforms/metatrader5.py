"""MetaTrader 5's tester report and account history, as a web page or a workbook.

Both list deals: time, deal, symbol, type, direction, volume, price, order, commission, in newer
account histories a fee, then swap, profit, balance and comment.
"""

import re

import numpy as np

from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import from_rows
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms import metatrader
from edgesieve.ingest.platforms.export import Export
from edgesieve.ingest.platforms.metatrader import AMOUNT, STAMP, amount
from edgesieve.settings.reading import Reading

_FIRST_AMOUNT = 8
# Deals without a symbol are deposits and the like, but for these.
_CHARGES = re.compile(r"(?i)commission|charge|swap|dividend|tax")


def _is_deal(row: list[str]) -> bool:
    return (
        len(row) >= 12
        and row[1].isdigit()
        and bool(STAMP.fullmatch(row[0]))
        and not AMOUNT.fullmatch(row[4])
        and all(map(AMOUNT.fullmatch, (row[_FIRST_AMOUNT], row[11])))
    )


def parse(grid: Grid, settings: Reading) -> Export | None:
    is_report = metatrader.is_report(grid)
    if not is_report and not grid.name:
        return None
    deals = [(index, row) for index, row in enumerate(grid.rows) if _is_deal(row)]
    # A workbook's title may be translated, but its directions are not.
    if not any(row[4] in ("in", "out") or (is_report and row[4].isalpha()) for _, row in deals):
        return None
    first, last = deals[0][0], deals[-1][0]
    balance = max((i for i, cell in enumerate(grid.rows[first - 1]) if cell), default=0) - 1
    if balance < 11:
        return None
    others = [
        row for row in grid.rows[:first] + grid.rows[last:] if not STAMP.match("".join(row[:1]))
    ]
    total = metatrader.net_profit(others)
    if total is None and not any(map(any, grid.rows[last + 1 :])):
        raise InputError(f"{grid.origin}: this MetaTrader 5 report is cut short. Save it again.")

    traded = [row for _, row in deals if row[2] and row[4]]
    kept = [
        (index, row)
        for index, row in deals
        if (row[2] and row[4] != "in")
        or ((row[2] or _CHARGES.search(row[3])) and any(map(amount, row[_FIRST_AMOUNT:balance])))
    ]
    rows = [(i, [row[0], row[5], *row[_FIRST_AMOUNT:balance]]) for i, row in kept]
    table = from_rows(grid, ["time", "volume"], rows)
    return Export(
        "MetaTrader 5",
        table,
        date=0,
        profit=range(2, len(table.headers)),
        quantity=1,
        total=total,
        in_total=np.array([bool(row[2]) for _, row in kept], bool),
        is_trade=np.array([row[4] not in ("in", "") for _, row in kept], bool),
        open_trades=_open_symbols(traded),
        end=metatrader.last_day(grid.rows),
        currency=metatrader.currency(others),
        symbol=metatrader.one_symbol([row[2] for row in traded]),
    )


def _open_symbols(deals: list[list[str]]) -> int:
    """In how many symbols more was bought than sold, or the reverse."""
    net: dict[str, float] = {}
    for row in deals:
        side = {"buy": 1, "sell": -1}.get(row[3], 0)
        net[row[2]] = net.get(row[2], 0) + side * amount(row[5])
    return sum(abs(volume) > 1e-6 for volume in net.values())
