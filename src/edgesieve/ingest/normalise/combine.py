"""Records of different files and frequencies on one calendar, split into backtest and evidence."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Bools, Dates, Floats, Ints
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import check_size
from edgesieve.ingest.normalise.days import to_weekdays
from edgesieve.ingest.normalise.periods import (
    FREQUENCIES,
    GAPS,
    PER_YEAR,
    merge_rows,
    period_starts,
)
from edgesieve.ingest.normalise.profile import chunks
from edgesieve.text import listing
from edgesieve.universe import Finding


@dataclass
class Part:
    """A block whose values are evidence only."""

    block: Block
    columns: Ints  # of its strategies in the universe
    backtest: Floats | None
    usable: Bools


def split_evidence(block: Block, columns: Ints, starts: Dates) -> Part:
    """`starts` has a date for each strategy in the universe, NaT if all of its record counts."""
    own, profile, backtest = starts[columns], block.profile(), None
    if ((own > profile.dates[profile.first]) & (profile.count > 0)).any():
        backtest = np.empty_like(block.values)
        for part in chunks(backtest):
            before = block.dates[:, None] < own[part]
            backtest[:, part] = np.where(before, block.values[:, part], np.nan)
            block.values[:, part][before] = np.nan
        block.update(block.dates, block.values)
    return Part(block, columns, backtest, block.profile().usable(block.per_year))


def common_frequency(parts: list[Part]) -> tuple[int, list[Finding]]:
    """The coarsest among the usable records, since finer ones can be added up to it."""
    blocks = [part.block for part in parts if part.usable.any()] or [part.block for part in parts]
    stated = [
        PER_YEAR[name] for b in blocks if (name := b.settings.frequency) not in (None, "daily")
    ]
    found = sorted({block.per_year for block in blocks} - {0})
    per_year = min([*found, *stated], default=252)
    if len(found) < 2 or not any(part.usable.any() for part in parts):
        return per_year, []
    names = sorted(
        part.block.names[column]
        for part in parts
        if part.block.per_year == (365 if found[0] == 252 else found[0])
        for column in np.flatnonzero(part.usable)
    )
    if per_year == 252:
        message = (
            f"The weekends of {listing(names)} were added to Monday, as others trade five days."
        )
    else:
        message = (
            f"Frequencies are mixed: finer records were added up to {FREQUENCIES[per_year]} "
            f"periods, to match {listing(names)}."
        )
    return per_year, [Finding("mixed_frequency", message)]


def align(parts: list[Part], per_year: int) -> None:
    """Give every part the same date for the same period."""
    if per_year >= 252:
        for part in parts:
            if per_year == 252 and part.block.per_year != 252:
                block = part.block
                if part.backtest is not None:
                    _, part.backtest = to_weekdays(block, part.backtest)
                block.update(*to_weekdays(block, block.values))
        return
    stamps = np.unique(np.concatenate([_observed(part) for part in parts]))
    if (np.diff(stamps).astype(int) >= GAPS[per_year][0]).all():
        return
    # A period bears the last date that a usable record gives it, or failing that, any record.
    labels = dict(zip(period_starts(stamps, per_year).tolist(), stamps.tolist(), strict=True))
    stamps = np.unique(np.concatenate([_observed(part, part.usable) for part in parts]))
    labels |= dict(zip(period_starts(stamps, per_year).tolist(), stamps.tolist(), strict=True))
    for part in parts:
        block = part.block
        starts = period_starts(block.dates, per_year).tolist()
        periods = np.array([labels.get(start, start) for start in starts], "datetime64[D]")
        if part.backtest is not None:
            _, part.backtest = merge_rows(periods, part.backtest, compound=block.compounds)
        block.update(*merge_rows(periods, block.values, compound=block.compounds))


def _observed(part: Part, columns: Bools | None = None) -> Dates:
    """The dates on which these columns have evidence or, without them, any column has anything."""
    block = part.block
    wanted = np.ones(len(block.names), bool) if columns is None else columns
    if (block.profile().count[wanted] == len(block.dates)).any():
        return block.dates
    seen = np.zeros(len(block.dates), bool)
    for values in [
        block.values,
        *([] if part.backtest is None or columns is not None else [part.backtest]),
    ]:
        for piece in chunks(values):
            seen |= (~np.isnan(values[:, piece]) & wanted[piece]).any(1)
    return block.dates[seen]


def stack(parts: list[Part], strategies: int) -> tuple[Dates, Floats, Floats | None]:
    """The calendar, the evidence and the backtest. A lone part's matrix is used as it is."""
    dates = np.unique(np.concatenate([_observed(part) for part in parts]))
    check_size("inputs", len(dates), strategies, sum(part.block.values.size for part in parts))

    def join(matrices: list[Floats | None]) -> Floats:
        lone = matrices[0]
        if len(parts) == 1 and lone is not None and lone.shape == (len(dates), strategies):
            return np.asfortranarray(lone)
        joined = np.full((len(dates), strategies), np.nan, order="F")
        for part, matrix in zip(parts, matrices, strict=True):
            if matrix is not None:
                used = np.isin(part.block.dates, dates)
                rows = np.searchsorted(dates, part.block.dates[used])
                for piece in chunks(matrix):
                    joined[np.ix_(rows, part.columns[piece])] = matrix[used, piece]
        return joined

    values, backtests = join([part.block.values for part in parts]), [p.backtest for p in parts]
    if all(backtest is None for backtest in backtests):
        return dates, values, None
    backtest = join(backtests)
    for piece in chunks(values):  # a period that straddles the start belongs to the evidence
        backtest[:, piece][~np.isnan(values[:, piece])] = np.nan
    return dates, values, backtest
