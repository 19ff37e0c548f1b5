"""Zeros that fill a record up to the others' last date, after its export stopped.

A flat spell is padding if the record's own pauses make it very unlikely. Where several records
stop together, and far more are silent from then on than their pauses explain, those are padded too.
"""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Dates, Floats, Ints
from edgesieve.ingest.block import Block
from edgesieve.ingest.normalise.profile import MIN_OBSERVATIONS
from edgesieve.text import listing
from edgesieve.universe import Finding, is_stale

_FALSE_ALARMS = 0.002  # for a record that is only pausing
_LEAST_MULTIPLE = 1.25  # of its longest pause
_SPARSE = 0.2  # the share of flat periods from which trades come in runs
_SCREEN_DAYS = 7  # fewer rows than it takes to be stale
_TOGETHER, _TOGETHER_DAYS = 3, 7  # so many records, stopping within so many days


@dataclass(frozen=True)
class _Silence:
    block: Block
    column: int
    row: int  # the last with a value other than zero

    @property
    def since(self) -> np.datetime64:
        day: np.datetime64 = self.block.dates[self.row]
        return day


def drop_padding(blocks: list[Block]) -> list[Finding]:
    """Blank such zeros, so that the record ends where it really does.

    A list of trades has no zeros, and a platform's export states its own days.
    """
    blocks = [
        block
        for block in blocks
        if block.trades is None and not block.is_export and block.settings.trailing_zeros is None
    ]
    silences = [silence for block in blocks for silence in _silences(block)]
    unlikely = [_is_unlikely(silence) for silence in silences]
    stop = _common_stop([s for s, is_so in zip(silences, unlikely, strict=True) if is_so])
    if stop is not None and not _many_more_than_expected(blocks, silences, stop):
        stop = None
    padded = [
        silence
        for silence, is_so in zip(silences, unlikely, strict=True)
        if is_so or (stop is not None and silence.since <= stop)
    ]
    for silence in padded:
        silence.block.values[silence.row + 1 :, silence.column] = np.nan
        silence.block.update(silence.block.dates, silence.block.values)
    if not padded:
        return []
    names = sorted(silence.block.names[silence.column] for silence in padded)
    message = (
        f"{listing(names)} {'is' if len(names) == 1 else 'are'} all zeros after "
        f"{max(silence.since for silence in padded)}, for longer than a pause in trading explains, "
        "so the zeros count as missing. Export again, or set `trailing_zeros` to flat if they "
        "are real."
    )
    return [Finding("padded", message, names[0] if len(names) == 1 else None)]


def _silences(block: Block) -> list[_Silence]:
    """The records that would be stale without their last zeros."""
    profile, found = block.profile(), []
    columns = np.flatnonzero(profile.varies)
    for back in range(_SCREEN_DAYS if block.per_year >= 252 else 1):  # a cheap screen
        recent = profile.values[np.maximum(profile.last[columns] - back, 0), columns]
        columns = columns[~(np.abs(recent) > 0)]
    for column in columns.tolist():
        row = int(_active(block.values[:, column])[-1])
        end = block.dates[profile.last[column]]
        if is_stale(block.dates[row : row + 1], end, block.per_year or 252)[0]:
            found.append(_Silence(block, column, row))
    return found


def _active(record: Floats) -> Ints:
    return np.flatnonzero(np.abs(record) > 0)


def _pauses(dates: Dates, active: Ints) -> Ints:
    """The days from each active period to the next."""
    return np.diff(dates[active]).astype(int)


def _is_unlikely(silence: _Silence) -> bool:
    """After n exponential pauses, one k times the longest has the chance k B(k, n + 1)."""
    from scipy.special import betaln

    block, record = silence.block, silence.block.values[:, silence.column]
    active = _active(record)
    if len(active) < MIN_OBSERVATIONS:
        return False
    lived = record[active[0] : active[-1] + 1]
    flat = lived[~np.isnan(lived)] == 0
    pauses = np.count_nonzero(flat[1:] & ~flat[:-1]) if flat.mean() > _SPARSE else len(active) - 1
    days = (block.dates[block.profile().last[silence.column]] - silence.since).astype(int)
    multiple = days / _pauses(block.dates, active).max()
    chance = multiple * np.exp(betaln(multiple, pauses + 1))
    return bool(multiple > _LEAST_MULTIPLE and chance < _FALSE_ALARMS)


def _common_stop(padded: list[_Silence]) -> np.datetime64 | None:
    """The last day of the latest week in which several of them stopped."""
    days = np.sort(np.array([silence.since for silence in padded], "datetime64[D]"))
    within = np.arange(len(days)) + 1 - np.searchsorted(days, days - _TOGETHER_DAYS)
    stops = days[within >= _TOGETHER]
    return stops[-1] if len(stops) else None


def _many_more_than_expected(
    blocks: list[Block], silences: list[_Silence], stop: np.datetime64
) -> bool:
    """Whether most records that are silent since `stop` would not be so by their own rhythm."""
    expected = 0.0
    for block in blocks:
        for record, last in zip(block.values.T, block.profile().last, strict=True):
            days = (block.dates[last] - stop).astype(int)
            if days > 0 and len(pauses := _pauses(block.dates, _active(record))):
                expected += np.maximum(pauses - days, 0).sum() / pauses.sum()
    silent = sum(bool(silence.since <= stop) for silence in silences)
    everyone = sum(len(block.names) for block in blocks)
    return bool(silent > 3 * expected and 4 * silent > everyone)
