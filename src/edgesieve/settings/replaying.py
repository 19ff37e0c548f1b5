"""Settings of the walk through history."""

from datetime import date
from typing import Any

from pydantic import Field, field_validator

from edgesieve.settings.base import Group


class Replaying(Group):
    replay: bool = Field(default=False, description="include a replay in a run's report")
    replay_every: int = Field(
        default=12, ge=1, le=120, description="months between a replay's decisions"
    )
    replay_window: float | None = Field(
        default=None,
        ge=0.5,
        le=200,
        description="the trailing years that each decision sees; all of them if not set",
    )
    replay_start: date | None = Field(
        default=None, description="the date or year of a replay's first decision"
    )
    switching_cost: float = Field(
        default=0.0, ge=0, le=0.1, description="a replay's cost as a share of the amount moved"
    )

    @field_validator("replay_start", mode="before")
    @classmethod
    def _a_year_starts_in_january(cls, value: Any) -> Any:
        return f"{value}-01-01" if str(value).isdigit() and len(str(value)) == 4 else value
