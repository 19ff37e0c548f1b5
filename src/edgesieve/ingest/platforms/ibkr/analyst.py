"""A PortfolioAnalyst report: the account's time-weighted returns, in percent."""

import re

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.platforms.export import Export, derive, where
from edgesieve.ingest.platforms.ibkr.sections import data, figure, require, section

_PLATFORM = "PortfolioAnalyst"
# The sections with returns, the best first. Each has a name with benchmarks and one without.
_BY_PERIOD = ("Time Period Benchmark Comparison", "Time Period Performance Statistics")
_CUMULATIVE = ("Cumulative Benchmark Comparison", "Cumulative Performance Statistics")
_HISTORICAL = ("Historical Performance Benchmark Comparison", "Historical Performance")
SECTIONS = ("Introduction", "Key Statistics", *_BY_PERIOD, *_CUMULATIVE, *_HISTORICAL)


def read(whole: Table) -> Export:
    if _fact(whole, "Introduction", "performance_measure") == "MWR":
        raise InputError(
            f"{whole.origin}: the returns are money-weighted, so deposits move them. "
            "Run the report again with TWR as its performance measure."
        )
    for names, date in ((_BY_PERIOD, "date"), (_CUMULATIVE, "date"), (_HISTORICAL, "month")):
        for table in section(whole, *names):
            if date in table.frame.columns and (found := _account(data(table), date)):
                # Dashes pad the periods before the account opened, and those still to come.
                lived = ~pl.col("percent").is_in(["-", "--", "N/A"]).fill_null(False)
                table = where(found, (lived.cum_sum() > 0) & (lived.cum_sum(reverse=True) > 0))
                require(table, pl.col("percent").str.contains(r"\d"), "the return")
                if names is _CUMULATIVE:
                    grown = 100 + figure("percent")
                    require(table, grown.is_not_null(), "the return")
                    table = derive(table, percent=100 * grown / grown.shift(fill_value=100) - 100)
                total = _fact(whole, "Key Statistics", "cumulative_return")
                return Export(
                    _PLATFORM,
                    table,
                    date,
                    ["percent"],
                    daily=True,
                    unit="percent",
                    date_order="month_first",
                    total=None if names is _HISTORICAL else total,
                )
    raise InputError(
        f"{whole.origin}: this {_PLATFORM} report has no returns by date. Run it again with the "
        "section Time Period Performance Statistics."
    )


def _account(table: Table, date: str) -> Table | None:
    """With the account's returns as `percent`: not a benchmark's, nor one part of the whole."""
    columns = [name for name in table.frame.columns if re.fullmatch(r"(?!bm\d).*return", name)]
    columns = [name for name in columns if name.startswith("consolidated")] or columns
    accounts = table.frame.get_column("account", default=pl.Series(dtype=pl.String))
    if "Consolidated" in accounts:
        is_whole = pl.col("account") == "Consolidated"
        require(table, is_whole.any().over(date), "the consolidated row of this date")
        table = where(table, is_whole)
    elif len(columns) > 1 or accounts.n_unique() > 1:
        raise InputError(
            f"{table.origin}: this {_PLATFORM} report holds several accounts. Run one for each."
        )
    return derive(table, percent=pl.col(columns[0])) if columns else None


def _fact(whole: Table, name: str, column: str) -> str | None:
    """From a section of one row."""
    frames = [data(table).frame for table in section(whole, name)]
    found = [frame[column][0] for frame in frames if column in frame.columns and len(frame) == 1]
    return found[0] if len(found) == 1 else None
