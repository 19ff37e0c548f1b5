"""From the file's unit to decimal returns or money P&L."""

import numpy as np

from edgesieve.arrays import Bools, Floats
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import MOST_LINES, Faults, quote
from edgesieve.ingest.normalise.profile import Profile, by_column
from edgesieve.text import count, listing, printable
from edgesieve.universe import Finding

# By periods a year: a record is not plausible as decimal returns if most of its moves are larger
# than this, which is about 150% to 200% of annual volatility.
_LARGEST_TYPICAL = {252: 0.08, 52: 0.14, 12: 0.25, 4: 0.4, 1: 0.6, 0: 0.25}
_FOR_A_WHOLE_FILE = 0.6  # of that, for the moves of all its records together
_MISSING_CODES = (-99.99, -999.0)


def judged(blocks: list[Block]) -> list[Bools]:
    """The columns whose values are asked about the unit: the usable ones, if there are any."""
    usable = [
        block.profile().usable(block.per_year) if block.trades is None else block.profile().peak > 0
        for block in blocks
    ]
    return usable if any(map(np.any, usable)) else [block.profile().varies for block in blocks]


def convert(block: Block, columns: Bools) -> None:
    """Settle the block's unit by these columns, and convert it."""
    block.unit = block.unit or block.settings.unit
    signed = np.zeros(len(block.names), bool) if block.signed is None else block.signed
    if signed.any() and block.unit not in (None, "return", "percent"):
        raise InputError(
            f"{block.origin}: the values have a % sign, but `unit` is {block.unit}. "
            "Remove the signs, or change `unit`."
        )
    if block.unit in (None, "return", "percent") and block.trades is None:
        _drop_missing_codes(block)
    if block.unit is None:
        _infer(block, columns & ~signed)
    if block.unit in ("equity", "cumulative_pnl"):
        _from_levels(block)
    elif block.unit == "percent" or signed.any():
        block.values /= np.where(signed | (block.unit == "percent"), 100, 1)
        block.update(block.dates, block.values)
        block.unit = "percent" if signed.all() else block.unit


def looks_cumulative(profile: Profile) -> Bools:
    """Whether each value nearly repeats the one before, as no returns but a cash rate's do."""
    steps = 2 * (profile.sums[1] - profile.sums[2])  # the sum of squared changes, and of the ends
    columns = np.arange(len(steps))
    for rows in (profile.first, profile.last):
        steps -= profile.values[rows, columns] ** 2
    smooth: Bools = (profile.count >= 24) & (steps < 0.2 * profile.count * profile.variance)
    return smooth & profile.varies


def _infer(block: Block, columns: Bools) -> None:
    if not columns.any():
        return
    profile, per_year = block.profile(), min(block.per_year, 252)
    limit = _LARGEST_TYPICAL[0 if block.trades is not None or len(block.dates) < 12 else per_year]

    def tally(chunk: Floats) -> tuple[Floats, ...]:
        size = np.abs(chunk)
        return tuple((size > bar).sum(0) for bar in (0, _FOR_A_WHOLE_FILE * limit, limit))

    large = np.zeros_like(columns)
    if (profile.peak[columns] > _FOR_A_WHOLE_FILE * limit).any():
        moves, biggish, big = by_column(block.values, tally)
        whole_file = 2 * biggish[columns].sum() > moves[columns].sum()
        large = columns & ((2 * big > moves) | (whole_file & (2 * biggish > moves)))
    cash = (profile.low > -0.01 / max(per_year, 1)) & (profile.high * max(per_year, 1) < 0.25)
    levels = columns & ((looks_cumulative(profile) & ~cash) | (large & (profile.low > 0)))
    if block.trades is not None:
        levels[:] = False
    if not (large.any() or levels.any() or block.currencies):
        block.unit = "return"
        return
    column = int(np.argmax(levels if levels.any() else large if large.any() else columns))
    if levels.any():
        looks, remedy = "levels", "equity or cumulative_pnl"
    elif block.currencies or np.sqrt(profile.variance[column]) > 50:
        looks, remedy = "money", "pnl"
    elif block.says_percent:
        block.unit = "percent"
        return
    else:
        looks, remedy = "percent or money", "percent or pnl"
    raise InputError(
        f"{block.origin}: the values of {quote(block.names[column])}, from "
        f"{profile.low[column]:,.6g} to {profile.high[column]:,.6g}, look like {looks}, not like "
        f"decimal returns. Set `unit` to {remedy}, or to return if that is what they are."
    )


def _drop_missing_codes(block: Block) -> None:
    columns = np.flatnonzero(np.isin(block.profile().low, _MISSING_CODES))
    dropped = 0
    for column in columns:
        coded = np.isin(block.values[:, column], _MISSING_CODES)
        block.values[coded, column] = np.nan
        dropped += int(coded.sum())
    if dropped:
        block.update(block.dates, block.values)
        names = listing([block.names[column] for column in columns])
        message = f"{count(dropped, 'value')} of -99.99 or -999, in {names}, were read as missing."
        block.findings.append(Finding("missing_code", message))


def _from_levels(block: Block) -> None:
    """Each change since the level before. The first level only sets the start."""
    if block.trades is not None:
        raise InputError(
            f"{block.origin}: a trade list holds each trade's result, but `unit` is {block.unit}. "
            "Set `unit` to pnl, and `value_column` to the profit."
        )
    faults = Faults()
    for name, record in zip(block.names, block.values.T, strict=True):
        rows = np.flatnonzero(~np.isnan(record))
        levels = record[rows]
        record[rows[:1]] = np.nan
        if block.unit == "cumulative_pnl":
            record[rows[1:]] = np.diff(levels)
        elif not levels.any():
            continue
        elif levels[:-1].min(initial=1) > 0:
            record[rows[1:]] = levels[1:] / levels[:-1] - 1
        elif len(faults) <= MOST_LINES:
            row = np.argmax(levels <= 0)
            faults.append(
                f"{block.origin}, {printable(name)}, {block.dates[rows[row]]}: equity is "
                f"{levels[row]:g}, from which no return follows. Leave the cell blank if there "
                "was no value, or set `unit` to cumulative_pnl."
            )
    faults.stop()
    block.update(block.dates, block.values)
