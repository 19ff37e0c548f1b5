"""The unit of values that state none: decimal returns if that is plausible, or else a stop.

The stop names only the units that the header and the values leave open.
"""

import numpy as np

from edgesieve.arrays import Bools, Floats
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import quote
from edgesieve.ingest.normalise.profile import Profile, by_column

# By periods a year: a record is not plausible as decimal returns if most of its moves are larger
# than this, which is about 150% to 200% of annual volatility.
_LARGEST_TYPICAL = {252: 0.08, 52: 0.14, 12: 0.25, 4: 0.4, 1: 0.6, 0: 0.25}
_FOR_A_WHOLE_FILE = 0.6  # of that, for the moves of all its records together


def looks_cumulative(profile: Profile, least: int = 24, bar: float = 0.2) -> Bools:
    """Whether each value nearly repeats the one before, as no returns but a cash rate's do.

    The mean squared change is twice the variance for returns; here it is under `bar` times it.
    """
    steps = 2 * (profile.sums[1] - profile.sums[2])  # the sum of squared changes, and of the ends
    columns = np.arange(len(steps))
    for rows in (profile.first, profile.last):
        steps -= profile.values[rows, columns] ** 2
    smooth: Bools = (profile.count >= least) & (steps < bar * profile.count * profile.variance)
    return smooth & profile.varies


def infer_unit(block: Block, columns: Bools) -> None:
    """Judges by these columns."""
    if not columns.any():
        return
    profile, per_year = block.profile(), min(block.per_year, 252)
    limit = _LARGEST_TYPICAL[0 if block.trades is not None or len(block.dates) < 12 else per_year]
    bars = max(1.0, len(block.dates) / (np.count_nonzero(np.diff(block.dates.view(np.int64))) + 1))
    limit /= np.sqrt(bars)

    def tally(chunk: Floats) -> tuple[Floats, ...]:
        size = np.abs(chunk)
        return tuple(
            np.count_nonzero(size > bar, axis=0) for bar in (0, _FOR_A_WHOLE_FILE * limit, limit)
        )

    large, positive = np.zeros_like(columns), profile.low > 0
    if (profile.peak[columns] > _FOR_A_WHOLE_FILE * limit).any():
        moves, biggish, big = by_column(block.values, tally)
        whole_file = 2 * biggish[columns].sum() > moves[columns].sum()
        large = columns & ((2 * big > moves) | (whole_file & (2 * biggish > moves)))
        positive |= _is_a_level_with_holes(profile, moves)
    # Beside records that are in percent, so is the rate on cash.
    swings = large & (profile.low < 0) & ~looks_cumulative(profile)
    scale = max(per_year, 1) / (100 if swings.any() else 1)
    cash = (profile.low * scale > -0.01) & (profile.high * scale < 0.25)
    smooth = looks_cumulative(profile) | (large & looks_cumulative(profile, bar=0.6))
    levels = columns & ~cash & (smooth | (large & positive))
    if block.trades is not None or (
        block.says in ("pnl", "return") and not looks_cumulative(profile).any()
    ):
        levels[:] = False
    is_money = bool(block.currencies) and block.says != "return"
    if not (large.any() or levels.any() or is_money or block.says == "cumulative_pnl"):
        block.unit = "return"
    elif block.says_percent and not levels.any():
        block.unit = "percent"
    else:
        column = int(np.argmax(next((c for c in (levels, swings, large) if c.any()), columns)))
        if (
            levels.any()
            and 2 * swings.sum() > columns.sum()
            and not looks_cumulative(profile, 8, 1)[swings].any()
        ):
            looks, remedy = (
                "levels, unlike the others",
                "Remove it, or save it in a file of its own",
            )
        elif levels.any() or block.says == "cumulative_pnl":
            looks, remedy = "levels", _for_levels(block, levels | (columns & ~cash))
        else:
            looks, remedy = _for_periods(block, column, limit, is_money, (columns & cash).any())
        raise InputError(
            f"{block.origin}: the values of {quote(block.names[column])}, from "
            f"{profile.low[column]:,.6g} to {profile.high[column]:,.6g}, look like {looks}, not "
            f"like decimal returns. {remedy}."
        )


def _is_a_level_with_holes(profile: Profile, moves: Floats) -> Bools:
    """Never below zero, and seldom at it. `moves` counts the values that are not zero."""
    found: Bools = (profile.low >= 0) & (profile.count >= 12) & (moves > 0.8 * profile.count)
    return found


def _for_levels(block: Block, columns: Bools) -> str:
    if block.says in ("cumulative_pnl", "pnl") or (block.profile().low[columns] < 0).any():
        return "Set `unit` to cumulative_pnl"
    if block.says in ("equity", "cumulative_return"):
        return "Set `unit` to equity"
    return "Set `unit` to equity or, if they are running totals of profit, to cumulative_pnl"


def _for_periods(
    block: Block, column: int, limit: float, is_money: bool, has_cash: bool
) -> tuple[str, str]:
    profile = block.profile()
    size = np.sqrt(profile.variance[column] + profile.mean[column] ** 2)
    if block.says != "return" and (is_money or block.says == "pnl" or size > 50):
        looks, remedy = "money", "Set `unit` to pnl"
    elif block.says == "return" or has_cash or (block.per_year in (1, 4, 12) and size < 10):
        looks, remedy = "percent", "Set `unit` to percent"
    else:
        looks, remedy = "percent or money", "Set `unit` to percent or pnl"
    if block.trades is None and looks != "percent" and looks_cumulative(profile, 6, 0.8)[column]:
        remedy += " or, if they are running totals of profit, to cumulative_pnl"
    if looks != "money" and size < 2 * limit and profile.low[column] >= -1:
        remedy += ", or to return if that is what they are"
    return looks, remedy


def refuse_contradiction(block: Block) -> None:
    """A `unit` that was set for other files must not turn an account's value into its profit."""
    unit, profile = block.unit, block.profile()
    if block.says_percent and not block.compounds:
        raise InputError(
            f"{block.origin}: the header says that the values are percentages, but `unit` is "
            f"{unit}. Set `unit` to percent for this file."
        )
    if block.says in ("equity", "cumulative_pnl") and unit not in ("equity", "cumulative_pnl"):
        moves = by_column(block.values, lambda chunk: (np.abs(chunk) > 0).sum(0))
        steady = (profile.count > 1) & (profile.low > 0.5 * profile.high)
        if (
            steady & profile.varies
            | _is_a_level_with_holes(profile, moves)
            | looks_cumulative(profile, 6, 0.8)
        ).any():
            raise InputError(
                f"{block.origin}: the header and the values are those of levels, but `unit` is "
                f"{unit}. {_for_levels(block, profile.count > 0)} for this file."
            )
