"""Parquet files. A wide one is read some columns at a time, so that it is never in memory twice."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Floats
from edgesieve.errors import InputError
from edgesieve.ingest.faults import MAX_PARQUET_ROWS, check_packing, check_size, within
from edgesieve.ingest.formats.table import Table, from_frame

BATCH_COLUMNS = 2_000


@dataclass(kw_only=True)
class _Stored(Table):
    """A table whose `frame` has no rows, since the cells are fetched when they are asked for."""

    scan: pl.LazyFrame

    def __getitem__(self, column: int) -> pl.Series:
        return self.select([column]).to_series()

    def select(self, columns: Sequence[int]) -> pl.DataFrame:
        with _damage_explained(self.origin):
            frame = self.scan.select(pl.nth(columns)).collect()
        frame.columns = [f"c{column}" for column in columns]
        return frame if len(frame) == len(self) else frame[self.rows - 1]

    def floats(self, columns: Sequence[int]) -> Floats:
        values = np.empty((len(self), len(columns)), order="F")
        for start in range(0, len(columns), BATCH_COLUMNS):
            batch = slice(start, start + BATCH_COLUMNS)
            values[:, batch] = super().floats(columns[batch])
        return values

    def where(self, keep: Bools) -> Table:
        return self if keep.all() else replace(self, rows=self.rows[keep])


def from_parquet(path: Path, data: bytes | None = None) -> Table:
    """`data` is for a file that is not on disk, being in an archive."""
    origin = str(path)
    with _damage_explained(origin):
        scan = pl.scan_parquet(data or path.absolute(), glob=False, hive_partitioning=False)
        schema, height = scan.collect_schema(), scan.select(pl.len()).collect().item()
        within(origin, height, MAX_PARQUET_ROWS, "rows")
        check_packing(origin, height * len(schema), len(data) if data else path.stat().st_size)
        check_size(origin, height, len(schema) - 1, height * len(schema))
        if len(schema) <= BATCH_COLUMNS:
            return from_frame(scan.collect(), origin)
        empty = from_frame(scan.head(0).collect(), origin)
    return _Stored(origin, empty.headers, empty.frame, np.arange(height) + 1, scan=scan)


@contextmanager
def _damage_explained(origin: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(
            f"{origin}: this Parquet file is damaged, cut short or repeats a column's name. "
            "Write it again."
        ) from None
