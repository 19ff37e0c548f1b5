"""Settings of the statistical tests."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from edgesieve.settings.base import Group, Location

MAX_TRIALS = 10**12
MAX_SAMPLES = 100_000
MAX_BLOCKS = 64


class Method(Group):
    trials: Annotated[int, Field(ge=1)] | Literal["all"] | Location | None = Field(
        default=None,
        union_mode="left_to_right",
        description="how many strategies were tried: a number, all, or a trial log",
    )
    seed: int = Field(default=0, ge=0, description="seeds every random draw")
    blocks: int = Field(
        default=16, ge=4, le=MAX_BLOCKS, multiple_of=2, description="PBO's even number of blocks"
    )
    samples: int = Field(
        default=1000, ge=100, le=MAX_SAMPLES, description="the number of bootstrap samples"
    )
    audit: bool | None = Field(
        default=None, description="include the research audit; if not set, only a run's report does"
    )

    @field_validator("trials", mode="before")
    @classmethod
    def _a_number_is_a_count(cls, value: Any) -> Any:
        """Without this, `0` or `7.5` would be taken for the name of a trial log."""
        try:
            count = float(value)
        except OverflowError:
            count = math.inf
        except (TypeError, ValueError):
            return value
        if isinstance(value, bool) or not count.is_integer() or not 1 <= count <= MAX_TRIALS:
            raise ValueError(f"should be a whole number from 1 to {MAX_TRIALS:,}")
        return int(count)
