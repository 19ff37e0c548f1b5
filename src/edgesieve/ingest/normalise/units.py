"""From the file's unit to decimal returns or money P&L."""

from collections import defaultdict

import numpy as np

from edgesieve.arrays import Bools
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import MOST_LINES, Faults
from edgesieve.ingest.normalise.inference import infer_unit, refuse_contradiction
from edgesieve.ingest.normalise.periods import merge_rows
from edgesieve.text import count, listing, printable
from edgesieve.universe import Finding

_LARGEST_LOG = 3  # a twentyfold rise in one period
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
    if signed.any() and block.unit not in (None, "return", "percent", "log_return"):
        raise InputError(
            f"{block.origin}: the values have a % sign or are in basis points, but `unit` is "
            f"{block.unit}. Set `unit` to percent for this file."
        )
    if block.says == "cumulative_return":
        _require_an_index(block)
    if block.unit in (None, "return", "percent") and block.trades is None:
        _drop_missing_codes(block)
    if block.unit is None:
        infer_unit(block, columns & ~signed)
    else:
        refuse_contradiction(block)
    if block.unit in ("equity", "cumulative_pnl"):
        _from_levels(block)
    elif block.unit == "percent" or signed.any():
        block.values /= np.where(signed | (block.unit == "percent"), 100, 1)
        block.update(block.dates, block.values)
        block.unit = "percent" if signed.all() and block.unit != "log_return" else block.unit
    _from_logs(block)
    _require_one_currency(block)
    if (block.dates[1:] == block.dates[:-1]).any():
        block.update(*merge_rows(block.dates, block.values, compound=block.compounds))


def _from_logs(block: Block) -> None:
    logs = np.ones(len(block.names), bool) if block.unit == "log_return" else block.logs
    if logs is not None and block.unit in (None, "return", "percent", "log_return"):
        if (block.profile().high[logs] > _LARGEST_LOG).any():
            raise InputError(
                f"{block.origin}: the values are too large for decimal log returns. If they are "
                "in percent, head them so, as in `log_return (%)`, and set `unit` to percent."
            )
        block.values[:, logs] = np.expm1(block.values[:, logs])
        block.update(block.dates, block.values)
        block.unit = "log_return" if logs.all() and block.unit != "percent" else block.unit


def _require_an_index(block: Block) -> None:
    """A running return may be compounded or added up, and a decimal or in percent."""
    profile = block.profile()
    starts = profile.values[profile.first, np.arange(len(block.names))]
    is_index = (np.abs(starts - 1) < 0.2) | (np.abs(starts - 100) < 20) | np.isnan(starts)
    if (
        block.says_percent
        or block.signed is not None
        or not is_index.all()
        or (profile.low <= 0).any()
    ):
        raise InputError(
            f"{block.origin}: the values are returns to date, and not each period's. Give each "
            "period's return, or an index that starts at 1 with `unit` equity."
        )
    block.says = "equity"


def _require_one_currency(block: Block) -> None:
    if len(block.currencies) > 1 and not block.compounds:
        raise InputError(
            f"{block.origin}: the amounts are in {listing(sorted(block.currencies), 6)}, which "
            "cannot be added up. Convert them to one currency, and label them so."
        )


def exchange(blocks: list[Block]) -> None:
    """Convert the money of the files that have an `exchange_rate`, which suits one currency."""
    by_rate = defaultdict(list)
    for block in blocks:
        if not block.compounds and block.settings.exchange_rate:
            by_rate[block.settings.exchange_rate].append(block)
    for rate, alike in by_rate.items():
        is_one = len(frozenset().union(*(block.currencies for block in alike))) < 2
        for block in alike:
            block.update(block.dates, block.values * rate)
            block.currencies = frozenset() if is_one else block.currencies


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
            remedy = "Leave the cell blank if there was no value"
            if levels.min() < 0:
                remedy = "Set `unit` to cumulative_pnl"
            elif row == 0 and levels[levels > 0][0] < 0.5 * np.median(levels):
                remedy += " or, for a running total of profit, set `unit` to cumulative_pnl"
            faults.append(
                f"{block.origin}, {printable(name)}, {block.dates[rows[row]]}: equity is "
                f"{levels[row]:g}, from which no return follows. {remedy}."
            )
    faults.stop()
    block.update(block.dates, block.values)
