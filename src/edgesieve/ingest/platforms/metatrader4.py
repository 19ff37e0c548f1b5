"""MetaTrader 4's tester report and account statement."""

from edgesieve.ingest.formats.table import from_rows
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms import metatrader
from edgesieve.ingest.platforms.export import Export, beside
from edgesieve.ingest.platforms.metatrader import AMOUNT, STAMP
from edgesieve.settings.reading import Reading

_PLATFORM = "MetaTrader 4"
Numbered = list[tuple[int, list[str]]]


def parse(grid: Grid, settings: Reading) -> Export | None:
    if not metatrader.is_report(grid):
        return None
    events = [
        (index, row)
        for index, row in enumerate(grid.rows)
        if len(row) >= 10 and row[0].isdigit() and STAMP.fullmatch(row[1])
    ]
    if (
        events
        and all(len(row) == 10 and row[3].isdigit() for _, row in events[:-1])
        and len(events[0][1]) == 10
        and events[0][1][2][:1].isalpha()
    ):
        return _test(grid, events)
    return _statement(grid, events)


def _test(grid: Grid, events: Numbered) -> Export:
    """#, time, type, order, size, price, stop, target, profit, balance. Profit is net."""
    titles = grid.rows[: events[0][0]]
    closed = [(index, [row[1], row[4], row[8]]) for index, row in events if row[8]]
    symbol = beside(titles[:1], "symbol")
    return Export(
        _PLATFORM,
        from_rows(grid, ["time", "size", "profit"], closed),
        date=0,
        profit=[2],
        quantity=1,
        total=metatrader.net_profit(titles),
        end=metatrader.last_day(titles),
        symbol=symbol and symbol.split()[0],
    )


def _statement(grid: Grid, events: Numbered) -> Export | None:
    """Ticket, open time, type, size, item, price, stop, target, close time, price, commission,
    taxes, swap, profit. Deposits and cancelled orders have no commission."""
    trades = [(i, row) for i, row in events if len(row) >= 13 and AMOUNT.fullmatch(row[10])]
    trades = [(i, row) for i, row in trades if AMOUNT.fullmatch(row[5])]
    closed = [(i, row) for i, row in trades if STAMP.fullmatch(row[8])]
    if not closed:
        return None
    rows = [(index, [row[8], row[3], *row[10:14]]) for index, row in closed]
    table = from_rows(grid, ["time", "size"], rows)
    titles = grid.rows[: events[0][0]]
    return Export(
        _PLATFORM,
        table,
        date=0,
        profit=range(2, len(table.headers)),
        quantity=1,
        total=_closed_total(grid, closed[-1][0]),
        open_trades=len(trades) - len(closed),
        end=metatrader.last_day(titles),
        currency=metatrader.currency(titles),
        symbol=metatrader.one_symbol([row[4].upper() for _, row in closed]),
    )


def _closed_total(grid: Grid, last_trade: int) -> str | None:
    return metatrader.net_profit([r for r in grid.rows[last_trade:] if r and not r[0].isdigit()])
