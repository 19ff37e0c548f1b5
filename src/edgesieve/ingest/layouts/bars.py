"""Whether several rows for one day are intraday bars.

They might also be copies, or trades, whose days without a row are flat and not missing.
"""

import polars as pl

from edgesieve.ingest.layouts.cells import Cells
from edgesieve.ingest.parsing.clock import DAY
from edgesieve.ingest.parsing.figures import figure

_SAMPLE_ROWS = 20_000
_FEWEST_DAYS = 0.85  # of the weekdays, which allows for any market's holidays


def are_bars(cells: Cells, who: int | None) -> bool:
    """Levels may come at any time. Results must keep to a clock, and P&L must skip no days."""
    table, head = cells.table, slice(_SAMPLE_ROWS)
    kind = figure(table.headers[cells.columns[0]]).kind if cells.columns else ""
    if cells.settings.is_level or kind in ("equity", "cumulative_pnl"):
        return True
    name = 0 if who is None else table[who][head]
    rows = pl.DataFrame({"day": cells.dates[head], "at": cells.times[head]})
    rows = rows.with_columns(name=name).drop_nulls("day").unique().sort("at")
    day, at = pl.col("day"), pl.col("at")
    found = rows.group_by("name").agg(
        bars=pl.len(),
        days=day.n_unique(),
        times=(at % DAY).n_unique(),
        weekdays=pl.business_day_count(day.min(), day.max()) + 1,
    )
    bars, days, times, weekdays = found.drop("name").sum().row(0)
    if bars < 1.5 * max(days, 1):
        return False
    gaps = rows.select(at.diff().over("name", "day")).to_series().drop_nulls()
    is_even = 2 * (gaps == gaps.mode().min()).sum() > len(gaps) > 2
    keeps_time = is_even or (days > len(found) and times / len(found) <= 1.25 * bars / days)
    is_return = kind == "return" or cells.settings.unit in ("return", "percent", "log_return")
    return bool(keeps_time and (is_return or days >= _FEWEST_DAYS * weekdays))
