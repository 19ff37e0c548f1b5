"""An export that is one table is declared by its headers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import polars as pl

from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms.export import (
    Export,
    header_row,
    holds,
    keyed,
    only,
    rows_below,
    where,
)
from edgesieve.settings.reading import Reading


@dataclass(frozen=True)
class Layout:
    """Columns go by the names that `keyed` gives them. Only `marks` must be there.

    A trade with no date is open if it has no profit either, or if `is_open` says so.
    The fields that `Export` has too mean the same.
    """

    platform: str
    marks: str  # the headers that tell this export from any other, with spaces between
    date: str
    profit: str  # likewise one or more
    entry: str = ""  # the date of it
    quantity: str = ""
    strategy: str = ""
    symbol: str = ""
    trades: str = ""
    running: str = ""
    balance: str = ""
    daily: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)  # other versions' names
    prepare: Callable[[Table], Table] | None = None  # whatever must be done to the table first
    counts: pl.Expr | None = None  # the rows that are results, if some are not
    is_open: pl.Expr | None = None

    def __call__(self, grid: Grid, settings: Reading) -> Export | None:
        table = self.find(grid)
        return None if table is None else self.read(table)

    def find(self, grid: Grid) -> Table | None:
        marks = set(self.marks.split())
        headers = {mark.removesuffix("_2") for mark in marks}
        header = header_row(grid, lambda keys: headers <= {self.aliases.get(k, k) for k in keys})
        if header is None:
            return None
        table = keyed(rows_below(grid, header), self.aliases)
        return table if marks <= set(table.frame.columns) else None

    def read(self, table: Table) -> Export:
        table = self.prepare(table) if self.prepare else table
        table = table if self.counts is None else where(table, self.counts)

        def present(*names: str) -> list[str]:
            return [name for name in names if name in table.frame.columns]

        def optional(name: str) -> str | None:
            return name if present(name) else None

        profit = present(*self.profit.split())
        is_closed = pl.any_horizontal(pl.col(profit).is_not_null())
        if self.is_open is not None:
            is_closed &= ~self.is_open.fill_null(False)
        dated = table if self.daily else where(table, pl.col(self.date).is_not_null() | is_closed)
        return Export(
            self.platform,
            dated,
            self.date,
            profit,
            daily=self.daily,
            quantity=optional(self.quantity),
            strategy=optional(self.strategy),
            trades=optional(self.trades),
            other_dates=present(self.entry),
            running=optional(self.running),
            balance=optional(self.balance),
            is_open=None if self.is_open is None else holds(dated, self.is_open),
            open_trades=len(table) - len(dated),
            symbol=only(dated.frame[self.symbol]) if present(self.symbol) else None,
        )
