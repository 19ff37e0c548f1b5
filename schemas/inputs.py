"""Pandera models of the tables that come in."""

from threading import Lock

import pandera.polars as pa
import polars as pl
from pandera.errors import SchemaErrors

LARGEST_VALUE = 1e30  # of a return or an amount of money; powers of far larger ones overflow
_ONE_AT_A_TIME = Lock()  # Pandera builds its schemas and registers its backends on first use


class Observations(pa.DataFrameModel):
    """The rows of a table of data. A null is a cell that could not be read."""

    date: pl.Date
    # Only where a column names each row's strategy.
    name: pl.String | None = pa.Field(alias="strategy")
    # Only where a row is a period: how many rows its strategy has for that date or time.
    copies: pl.Int64 | None = pa.Field(nullable=True)

    @pa.check("copies", name="once")
    def once(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(pl.col("copies") <= 1)


class Values(pa.DataFrameModel):
    """A table's returns or amounts, end to end. A null could not be read; a blank is NaN."""

    value: pl.Float64 = pa.Field(nullable=True)  # or Pandera would refuse NaN

    @pa.check("value", name="plausible", ignore_na=False)
    def plausible(cls, data: pa.PolarsData) -> pl.LazyFrame:
        value = pl.col("value")
        return data.lazyframe.select((value.abs() <= LARGEST_VALUE) | value.is_nan())


class Strategies(pa.DataFrameModel):
    """The strategies of all the files."""

    name: pl.String = pa.Field(alias="strategy", unique=True)
    file: pl.String


def failures(
    model: type[pa.DataFrameModel] | pa.DataFrameSchema, frame: pl.DataFrame
) -> list[tuple[int, str, str]]:
    """The row, the column and the check of every fault, in the order of the rows."""
    try:
        with _ONE_AT_A_TIME:
            model.validate(frame, lazy=True)
    except SchemaErrors as errors:
        return sorted(errors.failure_cases.select("index", "column", "check").rows())
    return []
