"""Its CSV files stack many tables, each under a header of its own."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from edgesieve.arrays import Bools
from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms.export import holds, keyed, where

PLATFORM = "Interactive Brokers"


def split(whole: Table, is_header: Bools) -> Iterator[Table]:
    """The rows under each header, keyed by it."""
    for start, stop in pairwise([*np.flatnonzero(is_header).tolist(), len(whole)]):
        headers = [cell or "" for cell in whole.frame.row(start)]
        below = slice(start + 1, stop)
        yield keyed(
            replace(whole, headers=headers, frame=whole.frame[below], rows=whole.rows[below])
        )


def is_statement(grid: Grid) -> bool:
    """Each row of a statement starts with the name of its section and with its own kind."""
    kinds = [row[1] for row in grid.head[:12] if len(row) > 2]
    return "Header" in kinds[:4] and "Data" in kinds


def section(whole: Table, *names: str) -> list[Table]:
    """A statement's tables in the sections of these names. The kind of a row is its `header`."""
    name, kind = pl.first(), pl.nth(1)
    heading = pl.when(kind == "Header").then(name).forward_fill()  # for a row that lost its name
    rows = where(whole, name.is_in(names) | (heading.is_in(names) & (kind == "Data")))
    return list(split(rows, holds(rows, kind == "Header")))


def data(table: Table) -> Table:
    kind = pl.col("header").fill_null("Data")
    return where(table, ~kind.is_in(["MetaInfo", "SubTotal", "Total", "Notes"]))


def require(table: Table, is_sound: pl.Expr, what: str) -> None:
    if len(rows := table.rows[~holds(table, is_sound)]):
        raise InputError(
            f"{table.origin}, row {rows[0]}: {what} is blank or garbled. Export the file again."
        )


def figure(column: str) -> pl.Expr:
    """It writes numbers one way in every country. Text that is no number is null."""
    return pl.col(column).str.replace_all("[,%]", "").cast(pl.Float64, strict=False)
