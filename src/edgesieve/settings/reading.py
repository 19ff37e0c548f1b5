"""Settings that say where the data is and how to read it."""

import codecs
import re
from contextlib import suppress
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from edgesieve.settings.base import FILE_ONLY, REPEATABLE, Group, Location, anchor

Unit = Literal["return", "percent", "log_return", "pnl", "cumulative_pnl", "equity"]
Frequency = Literal["daily", "weekly", "monthly", "quarterly", "yearly"]
NameOrNumber = Annotated[int, Field(ge=1)] | str | None
_LOWEST_RATE, _HIGHEST_RATE = -0.05, 0.5


def _name_or_number(description: str) -> Any:
    return Field(default=None, union_mode="left_to_right", description=description)


class Format(Group):
    """How to read a file that does not say so itself."""

    unit: Unit | None = Field(
        default=None, description="return, percent, log_return, pnl, cumulative_pnl or equity"
    )
    layout: Literal["wide", "long", "trades"] | None = Field(
        default=None, description="wide, long or trades, where the headers do not tell"
    )
    date_column: NameOrNumber = _name_or_number(
        "the column of dates or exit times: its header, or its number from 1"
    )
    strategy_column: NameOrNumber = _name_or_number("the column of strategy names")
    value_column: NameOrNumber = _name_or_number("the column of returns, P&L or equity")
    table: NameOrNumber = _name_or_number(
        "which of a file's tables to read: its number from 1, or a sheet's name"
    )
    date_order: Literal["day_first", "month_first"] | None = Field(
        default=None, description="day_first or month_first, for dates such as 01/02/2024"
    )
    decimal_mark: Literal["point", "comma"] | None = Field(
        default=None, description="point or comma, for numbers such as 1,234"
    )
    encoding: str | None = Field(default=None, description="a text file's encoding, such as cp1251")
    frequency: Frequency | None = Field(
        default=None, description="daily, weekly, monthly, quarterly or yearly, for uneven dates"
    )
    profit: Literal["net", "gross"] | None = Field(
        default=None,
        description="net or gross: whether the profit is after the table's cost columns",
    )
    point_value: float | None = Field(
        default=None, gt=0, description="the money for one tick, point or pip, in a column of them"
    )
    exchange_rate: float | None = Field(
        default=None, gt=0, description="multiplies a file's money, to convert its currency"
    )
    trailing_zeros: Literal["flat"] | None = Field(
        default=None, description="flat, if a long run of zeros at a record's end is no padding"
    )
    cost_per_trade: float | None = Field(
        default=None,
        ge=0,
        description="a further cost of each closed trade, in the trade list's unit",
    )
    cost_per_year: float | None = Field(
        default=None,
        ge=0,
        description="a running cost: a share of capital for returns, money for P&L",
    )

    @property
    def is_level(self) -> bool:
        """Whether the values are levels, whose changes are the results."""
        return self.unit in ("equity", "cumulative_pnl")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and "".encode(name).decode(name) + codecs.lookup(name).name
        except LookupError:
            raise ValueError("is not the name of a text encoding") from None


class Reading(Format):
    inputs: tuple[Location, ...] = Field(default=(), description="files, folders or globs to read")
    roster: Location | None = Field(
        default=None, description="a CSV or Excel sheet of the strategies"
    )
    roster_columns: dict[str, str] = Field(
        default={},
        json_schema_extra=FILE_ONLY,
        description="what the roster's own headers mean",
    )
    roster_statuses: dict[str, Literal["live", "candidate", "retired", "benchmark", "ignore"]] = (
        Field(
            default={},
            json_schema_extra=FILE_ONLY,
            description="what the roster's own statuses mean",
        )
    )
    multiwalk_details: bool | None = Field(
        default=None,
        description="take the starts, symbols, sectors and margins that the roster lacks from "
        "MultiWalk's details files",
    )
    incubation_start: date | Literal["all"] | None = Field(
        default=None, description="the date from which records count as evidence, or all"
    )
    risk_free: float | str | Path | None = Field(
        default=None,
        description="the annual rate on cash, such as 0.04, or its returns: a column or a file",
    )
    benchmark: tuple[str | Path, ...] = Field(
        default=(),
        json_schema_extra=REPEATABLE,
        description="the series to be beaten, as columns or files; or cash for none",
    )
    as_of: date | None = Field(default=None, description="ignore everything after this date")
    files: dict[str, Format] = Field(
        default={},
        json_schema_extra=FILE_ONLY,
        description="reading settings for the files whose names match a pattern",
    )

    @field_validator("inputs", "benchmark", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value]

    @field_validator("risk_free", mode="before")
    @classmethod
    def _rate_or_series(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, PurePath | str) and not re.fullmatch(r"[-+\d.,e% ]*", str(value)):
            return _column_or_file(value, info)
        if value is None:
            return None
        with suppress(TypeError, ValueError):
            if _LOWEST_RATE <= float(value) <= _HIGHEST_RATE:
                return float(value)
        raise ValueError(
            f"should be a decimal from {_LOWEST_RATE} to {_HIGHEST_RATE}, with no percent sign"
        )

    @field_validator("benchmark")
    @classmethod
    def _cash_or_series(cls, given: tuple[str | Path, ...], info: ValidationInfo) -> Any:
        series = tuple(dict.fromkeys(_column_or_file(each, info) for each in given))
        if "cash" in series and len(series) > 1:
            raise ValueError("should be cash alone, or series without it")
        return series

    @property
    def above_cash_only(self) -> bool:
        """Whether the user said that there is no benchmark but cash."""
        return self.benchmark == ("cash",)

    @property
    def series_files(self) -> list[Path]:
        """The files of the benchmarks and of cash."""
        return [each for each in (*self.benchmark, self.risk_free) if isinstance(each, Path)]

    def for_file(self, path: PurePath) -> "Reading":
        """These settings, overridden by those of every pattern that the file's name matches."""
        changes: dict[str, Any] = {}
        for pattern, given in self.files.items():
            if _matches(pattern, path):
                changes |= given.model_dump(exclude_none=True)
        return self.model_copy(update=changes) if changes else self


def _column_or_file(value: str | PurePath, info: ValidationInfo) -> str | Path:
    """Text is a column's name, unless there is such a file."""
    if isinstance(value, PurePath):
        return anchor(Path(value), info)
    with suppress(OSError, RuntimeError, ValueError):  # no path can be spelled so
        if (path := anchor(Path(value), info)).suffix and path.is_file():
            return path
    return value


def _matches(pattern: str, path: PurePath) -> bool:
    tail = "/".join(path.parts[-pattern.count("/") - 1 :]).lower()
    return tail == pattern.lower() or fnmatchcase(tail, pattern.lower())
