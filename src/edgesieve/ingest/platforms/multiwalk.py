"""MultiWalk's equity data. Its "Equity" is each day's P&L, marked to market."""

from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms.export import Export, header_row, rows_below
from edgesieve.settings.reading import Reading

_PROFIT = "daily_m2m_equity"


def parse(grid: Grid, settings: Reading) -> Export | None:
    header = header_row(grid, lambda keys: "date" in keys and _PROFIT in keys)
    if header is None:
        return None
    table = rows_below(grid, header)
    date, profit = table.keys.index("date"), table.keys.index(_PROFIT)
    return Export("MultiWalk", table, date, [profit], daily=True)
