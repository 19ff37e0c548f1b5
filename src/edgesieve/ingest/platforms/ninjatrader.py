"""NinjaTrader's grids of trades and of periods, versions 7 and 8. Their profit is already net.

A grid can show profit in points, ticks, pips or percent, with nothing in its headers to say so.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.normalise.periods import GAPS
from edgesieve.ingest.parsing.dates import parse_dates
from edgesieve.ingest.parsing.numbers import Numbers, parse_numbers
from edgesieve.ingest.platforms.export import Export, derive, header_row, keyed, rows_below
from edgesieve.ingest.platforms.layout import Layout
from edgesieve.settings.reading import Reading

_ALIASES = {"quantity": "qty", "cum_profit": "cum_net_profit"}  # of version 7
_TRADES = Layout(
    "NinjaTrader",
    "market_pos exit_time profit",
    date="exit_time",
    profit="profit",
    entry="entry_time",
    quantity="qty",
    strategy="strategy",
    symbol="root",
    running="cum_net_profit",
    aliases=_ALIASES,
)
_PERIODS = Layout(
    "NinjaTrader",
    "period cum_net_profit net_profit",
    date="period",
    profit="net_profit",
    trades="#",
    running="cum_net_profit",
    aliases=_ALIASES,
)
# By which the grid of trades is read in other languages.
_DEFAULT_ORDER = (
    "number instrument account strategy market_pos qty entry_price exit_price entry_time "
    "exit_time entry_name exit_name profit cum_net_profit commission"
)
_FUTURE = r"^\S+ (\d\d-\d\d|[A-Z]{3}\d\d)$"
_IN_CURRENCY = "Set NinjaTrader's display to currency, and export it again as CSV."


def parse_trades(grid: Grid, settings: Reading) -> Export | None:
    table = _TRADES.find(grid)
    if table is None and (table := _translated(grid)) is None:
        return None
    if "instrument" in table.frame.columns:
        table = derive(table, root=pl.col("instrument").str.extract(r"^(\S+)"))
    if not _shows_currency(table, "profit", settings):
        _refuse_price_moves(table, settings)
    return _TRADES.read(table)


def parse_periods(grid: Grid, settings: Reading) -> Export | None:
    """Only periods with a trade are listed. A day is then like a trade; longer ones are periods."""
    if (table := _PERIODS.find(grid)) is None:
        return None
    _shows_currency(table, "net_profit", settings)
    dates = parse_dates(table.frame["period"], grid.origin, settings)
    export = _PERIODS.read(derive(table, period=pl.Series(dates)))
    dates = np.sort(dates)
    gaps = np.diff(dates).astype(int)
    if not np.isnat(dates).any():
        monthly = (dates == dates.astype("datetime64[M]")).all()
        if len(gaps) < 3 or not (monthly or not (gaps % 7).any()):
            return export
        if any(least <= gaps.min() and gaps.max() <= most for least, most in GAPS.values()):
            return replace(export, daily=True)
    raise InputError(
        f"{grid.origin}: the periods are not days, nor weeks or months without a gap. "
        "Export NinjaTrader's grid of trades."
    )


def _translated(grid: Grid) -> Table | None:
    header = header_row(
        grid, lambda keys: "exit_time" not in keys and {"mae", "mfe"} <= {*keys[15:]}
    )
    if header is None:
        return None
    table, names = rows_below(grid, header), _DEFAULT_ORDER.split()
    if not all(table[i].str.contains(r"\d:\d\d").all() for i in (8, 9)):
        return None
    return keyed(replace(table, headers=names + table.headers[len(names) :]))


def _numbers(table: Table, settings: Reading, *columns: str, most: int | None = None) -> Numbers:
    cells = pl.concat([table.frame[column][:most] for column in columns])
    return parse_numbers(cells, table.origin, settings, table.separator)


def _shows_currency(table: Table, profit: str, settings: Reading) -> bool:
    """Commission is always money: if it has a currency sign, so has a profit that is money."""
    if _numbers(table, settings, profit, most=50).currencies:
        return True
    has_costs = "commission" in table.frame.columns
    if has_costs and _numbers(table, settings, "commission", most=50).currencies:
        raise InputError(
            f"{table.origin}: profit is in ticks, points, pips or percent. {_IN_CURRENCY}"
        )
    return False


def _refuse_price_moves(table: Table, settings: Reading) -> None:
    """Without currency signs, only the ratio of profit to the move in price can tell."""
    columns = ["entry_price", "exit_price", "profit", "qty"]
    if not {*columns} <= {*table.frame.columns}:
        return
    values = np.abs(_numbers(table, settings, *columns).values.reshape(4, -1))
    entry, leave, profit, size = values[:, np.isfinite(values).all(0) & values.all(0)]
    move = np.abs(leave - entry)
    if not move.any():
        return
    is_future = (
        "root" in table.frame.columns and table.frame["instrument"].str.contains(_FUTURE).any()
    )
    if settings.unit == "pnl" and not is_future:
        return  # a share's profit in points is its profit in money
    tick = np.gcd.reduce(np.round(np.append(entry, leave) * 1e8).astype(np.int64)) / 1e8
    large = move >= np.median(move[move > 0])  # where costs matter least
    steps = {"points": 1, "ticks": tick, "pips": 10 * tick, "percent": entry / 100, "parts": entry}
    for unit, step in steps.items():
        if unit == "pips" and tick not in (1e-5, 1e-3):
            continue
        for times in (1, size):
            if np.median(np.abs(profit * step / times - move)[large] / move[large]) < 0.1:
                otherwise = "" if is_future else " If it is money already, set `unit` to pnl."
                raise InputError(
                    f"{table.origin}: profit looks like {unit.replace('parts', 'percent')}, "
                    f"not money. {_IN_CURRENCY}{otherwise}"
                )
