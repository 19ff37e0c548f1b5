"""Cheap facts about every column of a matrix, worked out a few columns at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from edgesieve.arrays import Bools, Dates, Floats, Ints, spans

MIN_OBSERVATIONS = 12
MIN_DAYS = 181
_CHUNK_CELLS = 1 << 16


def chunks(values: Floats) -> Iterator[slice]:
    width = max(1, _CHUNK_CELLS // max(1, len(values)))
    return (slice(start, start + width) for start in range(0, values.shape[1], width))


def by_column(values: Floats, measure: Callable[[Floats], Any]) -> Floats:
    """`measure` gives one figure, or a tuple of them, for each column of a chunk."""
    return np.concatenate([measure(values[:, part]) for part in chunks(values)], axis=-1)


def zeroed(chunk: Floats) -> Floats:
    missing = np.isnan(chunk)
    return np.where(missing, 0.0, chunk) if missing.any() else chunk


class Profile:
    """Of a matrix with at least one column. It does not follow later changes to the values."""

    def __init__(self, dates: Dates, values: Floats) -> None:
        if not len(dates):
            dates, values = np.zeros(1, "datetime64[D]"), np.full((1, values.shape[1]), np.nan)
        self.dates, self.values = dates, values
        figures = by_column(values, _extent)
        self.count, self.first, self.last = figures[:3].astype(int)
        self.low, self.high = figures[3:]
        self.peak: Floats = np.maximum(-self.low, self.high)
        self.varies: Bools = self.high - self.low > 1e-12 * self.peak
        self.days: Ints = (dates[self.last] - dates[self.first]).astype(int)

    def usable(self, per_year: int | Ints) -> Bools:
        """The records that a selection can score. Only these may affect how others are read."""
        half_a_year = (self.days >= MIN_DAYS) | (
            2 * self.count >= np.where(per_year, per_year, 252)
        )
        usable: Bools = (self.count >= MIN_OBSERVATIONS) & half_a_year & self.varies
        return usable

    @cached_property
    def sums(self) -> Floats:
        """Of the values, of their squares, and of the products of neighbours."""
        return by_column(self.values, _sums)

    @property
    def mean(self) -> Floats:
        mean: Floats = self.sums[0] / np.maximum(self.count, 1)
        return mean

    @property
    def variance(self) -> Floats:
        """Good enough for a screen, but not for a Sharpe ratio."""
        variance: Floats = np.maximum(self.sums[1] / np.maximum(self.count, 1) - self.mean**2, 0)
        return variance

    def calendars(self) -> Iterator[tuple[Dates, list[int]]]:
        """Each distinct set of observed dates, with the columns that have it."""
        groups: dict[object, list[int]] = defaultdict(list)
        whole = (self.count == self.last - self.first + 1).tolist()
        for column, ends in enumerate(zip(self.first.tolist(), self.last.tolist(), strict=True)):
            if whole[column]:
                groups[ends].append(column)
            else:
                groups[np.packbits(np.isnan(self.values[:, column])).tobytes()].append(column)
        for columns in groups.values():
            yield self.dates[~np.isnan(self.values[:, columns[0]])], columns


def _extent(chunk: Floats) -> tuple[Any, ...]:
    low, high, ones = chunk.min(0), chunk.max(0), np.ones(chunk.shape[1])
    if not np.isnan(low).any():
        return len(chunk) * ones, 0 * ones, (len(chunk) - 1) * ones, low, high
    observed = ~np.isnan(chunk)
    return observed.sum(0), *spans(observed), np.fmin.reduce(chunk), np.fmax.reduce(chunk)


def _sums(chunk: Floats) -> tuple[Floats, ...]:
    x = zeroed(chunk)
    return x.sum(0), np.einsum("ij,ij->j", x, x), np.einsum("ij,ij->j", x[1:], x[:-1])
