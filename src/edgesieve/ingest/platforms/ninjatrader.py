"""NinjaTrader's grid of trades, versions 7 and 8. Its profit is already net."""

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.numbers import parse_numbers
from edgesieve.ingest.platforms.export import Export, header_row, rows_below
from edgesieve.settings.reading import Reading

# Each column's English headers, and its place in the default grid for other languages.
_COLUMNS = {
    "number": (("trade_number", "trade"), 0),
    "instrument": (("instrument",), 1),
    "strategy": (("strategy",), 3),
    "quantity": (("qty", "quantity"), 5),
    "entry_price": (("entry_price",), 6),
    "exit_price": (("exit_price",), 7),
    "entry": (("entry_time",), 8),
    "exit": (("exit_time",), 9),
    "profit": (("profit",), 12),
    "cumulative": (("cum_net_profit", "cum_profit"), 13),
}


def _is_english(keys: list[str]) -> bool:
    return {"market_pos", "exit_time", "profit"} <= set(keys)


def _is_translated(keys: list[str]) -> bool:
    return "exit_time" not in keys and {"mae", "mfe"} <= set(keys[15:])


def parse(grid: Grid, settings: Reading) -> Export | None:
    header = header_row(grid, lambda keys: _is_english(keys) or _is_translated(keys))
    if header is None:
        return None
    table = rows_below(grid, header)
    english = _is_english(table.keys)
    if not english and not all(table[i].str.contains(r"\d:\d\d").all() for i in (8, 9)):
        return None
    at = {name: table.find(keys) if english else place for name, (keys, place) in _COLUMNS.items()}
    exit_time, profit = at["exit"], at["profit"]
    assert exit_time is not None and profit is not None
    if settings.unit != "pnl" and at["entry_price"] is not None and at["exit_price"] is not None:
        _refuse_points(table, [at["entry_price"], at["exit_price"], profit], settings)
    closed = table.where(table[exit_time].is_not_null().to_numpy())
    total = symbol = None
    if at["cumulative"] is not None and at["number"] is not None:
        last = closed[at["number"]].cast(pl.Float64, strict=False).arg_max()
        total = None if last is None else closed[at["cumulative"]][last]
    if at["instrument"] is not None:
        roots = table[at["instrument"]].str.extract(r"^(\S+)").unique()
        symbol = roots[0] if len(roots) == 1 else None
    return Export(
        "NinjaTrader",
        closed,
        exit_time,
        [profit],
        quantity=at["quantity"],
        strategy=at["strategy"],
        other_dates=[] if at["entry"] is None else [at["entry"]],
        total=total,
        open_trades=len(table) - len(closed),
        symbol=symbol,
    )


def _refuse_points(table: Table, columns: list[int], settings: Reading) -> None:
    """The grid can show profit in points or as a share, with nothing in the header to say so."""
    cells = pl.concat([table[column] for column in columns])
    found = parse_numbers(cells, table.origin, settings, table.separator)
    entry, leave, profit = np.abs(found.values.reshape(3, -1))
    if found.currencies or not profit.any():
        return
    move = np.abs(leave - entry)
    if np.allclose(profit, move) or np.allclose(profit * entry, move, rtol=0.1, atol=1e-3 * entry):
        raise InputError(
            f"{table.origin}: profit looks like points or percent. Set NinjaTrader's display to "
            "currency and export it again or, if it is money, set `unit` to pnl."
        )
