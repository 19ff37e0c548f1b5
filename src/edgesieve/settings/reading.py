"""Settings that say where the data is and how to read it."""

from datetime import date
from typing import Any, Literal

from pydantic import Field, field_validator

from edgesieve.settings.base import Group, Location

Unit = Literal["return", "percent", "pnl", "cumulative_pnl", "equity"]


class Reading(Group):
    inputs: tuple[Location, ...] = Field((), description="files, folders or globs to read")
    roster: Location | None = Field(None, description="a CSV or Excel sheet of the strategies")
    unit: Unit | None = Field(None, description="return, percent, pnl, cumulative_pnl or equity")
    incubation_start: date | Literal["all"] | None = Field(
        None, description="the date from which records count as evidence, or all"
    )
    risk_free: float | None = Field(
        None, ge=-0.05, le=0.5, description="the annual risk-free rate, such as 0.04"
    )
    as_of: date | None = Field(None, description="ignore everything after this date")

    @field_validator("inputs", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value]
