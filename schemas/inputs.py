"""Pandera models of the tables that come in."""

import pandera.polars as pa
import polars as pl
from pandera.errors import SchemaErrors

from edgesieve.schemas import LARGEST_VALUE


class Observations(pa.DataFrameModel):
    """Cells of the data. A null is a cell that could not be read; a blank value is NaN."""

    name: pl.String = pa.Field(alias="strategy")
    date: pl.Date
    value: pl.Float64 = pa.Field(nullable=True)
    copies: pl.Int64  # how many rows the strategy has for this date

    @pa.check("value", name="readable", ignore_na=False)
    def readable(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(pl.col("value").is_not_null())

    @pa.check("value", name="finite")
    def finite(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(~pl.col("value").is_infinite())

    @pa.check("value", name="plausible")
    def plausible(cls, data: pa.PolarsData) -> pl.LazyFrame:
        size = pl.col("value").abs()
        return data.lazyframe.select(~size.is_finite() | (size <= LARGEST_VALUE))

    @pa.check("copies", name="once")
    def once(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(pl.col("copies") == 1)


class Records(pa.DataFrameModel):
    """The strategies of all the files."""

    name: pl.String = pa.Field(alias="strategy", unique=True)
    file: pl.String


class Roster(pa.DataFrameModel):
    """The user's roster, once its cells have their types."""

    name: pl.String = pa.Field(alias="strategy", unique=True)
    status: pl.String = pa.Field(isin=["candidate", "retired", "benchmark"])
    margin: pl.Float64 = pa.Field(ge=0, nullable=True)
    step: pl.Float64 = pa.Field(gt=0)
    held: pl.Float64 = pa.Field(ge=0, nullable=True)
    pin: pl.Float64 = pa.Field(ge=0, nullable=True)
    cap: pl.Float64 = pa.Field(ge=0, nullable=True)
    ban: pl.Boolean
    reason: pl.String = pa.Field(nullable=True)

    @pa.check("reason", name="given", ignore_na=False)
    def given(cls, data: pa.PolarsData) -> pl.LazyFrame:
        overridden = pl.col("pin").is_not_null() | pl.col("cap").is_not_null() | pl.col("ban")
        return data.lazyframe.select(~overridden | pl.col("reason").is_not_null())

    @pa.check("pin", name="allowed")
    def allowed(cls, data: pa.PolarsData) -> pl.LazyFrame:
        barred = pl.col("ban") | (pl.col("status") != "candidate")
        most = pl.when(barred).then(0).otherwise(pl.col("cap").fill_null(float("inf")))
        return data.lazyframe.select(pl.col("pin") <= most)


def failures(model: type[pa.DataFrameModel], frame: pl.DataFrame) -> list[tuple[int, str, str]]:
    """The row, the column and the check of every fault, in the order of the rows."""
    try:
        model.validate(frame, lazy=True)
    except SchemaErrors as errors:
        return sorted(errors.failure_cases.select("index", "column", "check").rows())
    return []
