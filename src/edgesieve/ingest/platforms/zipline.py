"""zipline's daily performance, saved as CSV."""

import polars as pl

from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms.export import Export, in_money
from edgesieve.ingest.platforms.layout import Layout
from edgesieve.settings.reading import Reading

_LAYOUT = Layout("zipline", "algorithm_period_return portfolio_value returns pnl", "", "")


def parse(grid: Grid, settings: Reading) -> Export | None:
    if (table := _LAYOUT.find(grid)) is None:
        return None
    date = "period_close" if "period_close" in table.frame.columns else 0
    if in_money(settings, default=False):
        return Export("zipline", table, date, ["pnl"], daily=True)
    so_far = table.frame["algorithm_period_return"].cast(pl.Float64, strict=False) * 100
    total = so_far[-1] if len(table) else None
    return Export("zipline", table, date, ["returns"], daily=True, unit="return", total=total)
