"""Settings that bound and size the portfolio."""

from typing import Any, Self

from pydantic import Field

from edgesieve.settings.base import Group

# The default limit on positions, which grows with the ideas beyond a small universe's.
FEWEST_POSITIONS, MOST_POSITIONS = 7, 20
SMALL_UNIVERSE, IDEAS_PER_POSITION = 50, 2


def _optional_share(description: str) -> Any:
    return Field(default=None, gt=0, le=1, description=description)


class Limits(Group):
    max_positions: int | None = Field(
        default=None,
        ge=1,
        le=500,
        description="the most strategies to hold; if not set, from 7 to 20 as the universe grows",
    )
    max_weight: float = Field(
        default=0.4, gt=0, le=1, description="the largest weight of one holding"
    )
    max_correlation: float = Field(
        default=0.7, gt=0, le=1, description="the highest correlation between two holdings"
    )
    max_group_weight: float | None = _optional_share("the largest weight of one roster group")
    max_symbol_weight: float | None = _optional_share("the largest weight of one roster symbol")
    capital: float | None = Field(default=None, ge=1, le=1e15, description="the money to allocate")
    max_margin: float | None = _optional_share(
        "the most margin to post, as a share of capital, such as 0.3"
    )
    target_volatility: float | None = _optional_share(
        "the most annual volatility, as a share of capital, such as 0.15"
    )
    min_months: int | None = Field(
        default=None, ge=0, le=1200, description="the months of incubation before any money"
    )
    quit_drawdown: float | None = Field(
        default=None,
        ge=0.1,
        le=10,
        description="close a holding that falls this multiple of its backtest's worst drawdown, "
        "such as 1.5",
    )
    band: float = Field(
        default=0.3,
        ge=0,
        le=1,
        description="leave a holding alone while it is within this share of its target",
    )
    incumbent_margin: float | None = Field(
        default=None,
        ge=0,
        le=10,
        description="the share by which a newcomer's expected Sharpe must beat a holding's; "
        "the same as band if not set",
    )

    @property
    def positions(self) -> int:
        """The limit in force, once `for_ideas` has settled it."""
        return self.max_positions or FEWEST_POSITIONS

    def for_ideas(self, ideas: int, frozen: int = 0) -> Self:
        """With `max_positions` settled for a universe of so many ideas.

        By default, holdings that are frozen for want of data take no place from the others.
        """
        grown = FEWEST_POSITIONS + max(ideas - SMALL_UNIVERSE, 0) // IDEAS_PER_POSITION
        return self.with_positions(self.max_positions or min(grown, MOST_POSITIONS) + frozen)

    def with_positions(self, positions: int) -> Self:
        return self.model_copy(update={"max_positions": positions})

    @property
    def head_start(self) -> float:
        """The incumbents' margin in force."""
        return self.band if self.incumbent_margin is None else self.incumbent_margin
