"""Settings that bound and size the portfolio."""

from pydantic import Field

from edgesieve.settings.base import Group


class Limits(Group):
    max_positions: int = Field(default=7, ge=1, le=500, description="the most strategies to hold")
    max_weight: float = Field(
        default=0.4, gt=0, le=1, description="the largest weight of one holding"
    )
    max_correlation: float = Field(
        default=0.7, gt=0, le=1, description="the highest correlation between two holdings"
    )
