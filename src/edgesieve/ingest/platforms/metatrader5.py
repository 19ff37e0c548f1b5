"""MetaTrader 5's tester report and account history, as a web page or a workbook, and its graph.

The first two list deals: time, deal, symbol, type, direction, volume, price, order, commission, in
newer account histories a fee, then swap, profit, balance and comment. A history may show the cost
of the spread before the commission; profit is after it already.
"""

import re

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import from_rows
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.numbers import parse_numbers
from edgesieve.ingest.platforms import metatrader
from edgesieve.ingest.platforms.export import Export, cut_short, in_money, where
from edgesieve.ingest.platforms.layout import Layout
from edgesieve.ingest.platforms.metatrader import AMOUNT, CHARGES, STAMP, TRANSFERS, amount
from edgesieve.settings.reading import Reading, Unit
from edgesieve.text import count, number

_PLATFORM = "MetaTrader 5"
_GRAPH = Layout(_PLATFORM, "date balance equity deposit_load", "date", "equity")


def _is_deal(row: list[str]) -> bool:
    return (
        len(row) >= 12
        and row[1].isdigit()
        and bool(STAMP.fullmatch(row[0]))
        and not AMOUNT.fullmatch(row[4])
        and all(map(AMOUNT.fullmatch, (row[9], row[11])))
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
        raise cut_short(grid.origin, _PLATFORM)
    currency = metatrader.currency(others)
    if "pips" in (currency or ""):
        raise InputError(
            f"{grid.origin}: profit is in pips. Run the test again without the option "
            "'profit in pips for faster calculations', and save its report."
        )

    rows, unknown, money = [], [], slice(max(8, balance - 4), balance)
    for index, row in deals:
        is_trade, amounts = bool(row[2] and row[4]), row[money]
        closes = is_trade and row[4] != "in"
        if not (closes or any(map(amount, amounts))) or (
            not is_trade and re.search(TRANSFERS, row[3])
        ):
            continue
        if row[2] or re.search(CHARGES, row[3]):
            rows.append(
                (index, [row[0], row[5], "1" * closes, "" if is_trade else row[3], *amounts])
            )
        elif index > first:  # which is the deposit, whatever it is called
            unknown.append(sum(map(amount, amounts)))
    table = from_rows(grid, ["time", "volume", "closes", "charge"], rows)
    traded = [row for _, row in deals if row[2] and row[4]]
    left_out = f"{count(len(unknown), 'deal')} of {number(sum(unknown))} in all"
    return Export(
        _PLATFORM,
        table,
        date=0,
        profit=range(4, len(table.headers)),
        quantity=1,
        trades=2,
        charge=3,
        total=total,
        open_trades=_open_symbols(traded),
        end=metatrader.last_day(grid.rows),
        currency=currency,
        symbol=metatrader.one_symbol([row[2] for row in traded]),
        notes=[("transfers", f"{left_out}, of an unknown type, left out.")] if unknown else [],
    )


def parse_graph(grid: Grid, settings: Reading) -> Export | None:
    """The tester's graph has a row for each change in equity, open trades included."""
    if (table := _GRAPH.find(grid)) is None:
        return None
    money = pl.concat(table.frame["balance", "equity"])
    figures = parse_numbers(money, table.origin, settings, table.separator).values.reshape(2, -1)
    balance, equity = (pl.lit(pl.Series(column, nan_to_null=True)) for column in figures)
    load = pl.col("deposit_load")
    jump = balance.diff().round(2)
    is_round = (jump % 100 == 0) & (jump.abs() >= 0.05 * balance.shift())
    moved = where(table, is_round & (equity.diff().round(2) == jump) & (load == load.shift()))
    if len(moved):
        raise InputError(
            f"{grid.origin}, row {moved.rows[0]}: the balance jumps by a round sum, like "
            "a deposit or a withdrawal. Save the tester's report, which tells those from trades."
        )
    unit: Unit = "cumulative_pnl" if in_money(settings, default=True) else "equity"
    return Export(_PLATFORM, table, "date", ["equity"], daily=True, unit=unit, flat_between=True)


def _open_symbols(deals: list[list[str]]) -> int:
    """In how many symbols more was bought than sold, or the reverse."""
    net: dict[str, float] = {}
    for row in deals:
        side = {"buy": 1, "sell": -1}.get(row[3], 0)
        net[row[2]] = net.get(row[2], 0) + side * amount(row[5])
    return sum(abs(volume) > 1e-6 for volume in net.values())
