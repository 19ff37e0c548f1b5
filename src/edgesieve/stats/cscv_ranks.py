"""The inner loop of CSCV: each split's winner and its out-of-sample rank.

It needs only each block's sums. Sum / sqrt(sum of squares) is a t-ratio; divided by sqrt(count) it
rises with the Sharpe ratio. A key is that ratio's signed square, which has the same order and needs
no root. The splits go through in tiles that fit the cache, in single precision, and those with a
call too close for it go through again in double.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from edgesieve.arrays import Bools, Floats, Ints

Keys: TypeAlias = NDArray[np.floating[Any]]  # in either precision

TILE_CELLS = 300_000  # sides of splits x strategies
MIN_TILE_SPLITS = 8
# NumPy is slow along short rows, so with fewer strategies than this a tile is stored by columns.
FEW_STRATEGIES = 256
FLAT = 1e-20  # added to each block's share of the squares, so that a flat half scores 0
ABSENT = 1e12  # taken from the key of a strategy that sits a split out
# Ratios closer than these shares of the largest possible one are too close to call, or tied: a copy
# at another scale differs by rounding only.
CLOSE, TIE = 3e-7, 1e-12


class BlockSums(NamedTuple):
    """Blocks x strategies."""

    count: Floats  # type: ignore[assignment]
    total: Floats
    squares: Floats


def block_sums(values: Floats, blocks: int) -> BlockSums:
    periods, strategies = values.shape
    rows = periods // blocks
    cube = values[periods - rows * blocks :].reshape(blocks, rows, strategies).swapaxes(0, 1)
    count, total = np.full((blocks, strategies), float(rows)), cube.sum(0)
    squares = np.einsum("tbn,tbn->bn", cube, cube)
    if (holed := np.isnan(total)).any():
        missing = np.isnan(cube)
        count -= missing.sum(0, dtype=np.uint16 if rows < 2**16 else int)
        total[holed] = squares[holed] = 0.0
        holed &= count > 0
        rest = cube[:, holed]
        rest = np.where(np.isnan(rest), 0.0, rest)
        total[holed], squares[holed] = rest.sum(0), np.einsum("tn,tn->n", rest, rest)
    return BlockSums(count, total, squares)


def rank_winners(sums: BlockSums, splits: Bools) -> tuple[Ints, Floats, Ints]:
    """Winner, rank and number of contenders: each 2 x splits, the second row for the mirrors."""
    # Only a strategy with data in at most half the blocks can be absent from a side. They go last.
    short = (sums.count > 0).sum(0) <= len(sums.count) // 2
    order = np.argsort(short, kind="stable")
    count, total, squares = (part.take(order, 1) for part in sums)
    scale = np.maximum(squares.sum(0), np.finfo(float).tiny)
    scaled = BlockSums(count / count.sum(0).max(), total / np.sqrt(scale), squares / scale + FLAT)
    largest = np.sqrt((scaled.total**2 / scaled.squares).sum(0).max()) + FLAT
    always = int((~short).sum())

    found, close = _contest(scaled, splits, always, np.float32, CLOSE * largest)
    if close.any():
        found[..., close] = _contest(scaled, splits[close], always, np.float64, TIE * largest)[0]
    winner, below, not_above, absent = found
    return order[winner], (below + not_above + 1) / 2 - absent, len(order) - absent


def _contest(
    sums: BlockSums, splits: Bools, always: int, precision: type[np.floating[Any]], slack: float
) -> tuple[Ints, Bools]:
    """For each side of each split: the winner, how many are below it and not above it on the
    other side, and how many of those are absent. Then which splits had a call within `slack`."""
    blocks, strategies = sums.count.shape
    count, total, squares = (part.astype(precision) for part in sums)
    ragged = bool((count != count.max()).any())
    count += FLAT
    height = min(max(MIN_TILE_SPLITS, TILE_CELLS // (2 * strategies)), len(splits))
    tile = (_Columns if strategies < FEW_STRATEGIES else _Rows)(2 * height, strategies, precision)
    keys, spare = tile.keys, tile.spare
    weights = np.empty((2 * height, blocks), precision)  # the splits, then their mirrors
    found, close = np.zeros((4, 2, len(splits)), np.int64), np.empty(len(splits), bool)
    rows, slack = np.arange(2 * height), float(slack)

    def margin(key: Keys) -> Keys:
        return np.asarray(slack * (2 * np.sqrt(np.abs(key)) + slack))

    for start in range(0, len(splits), height):
        first = min(start, len(splits) - height)  # the last tile overlaps the one before
        these = slice(first, first + height)
        weights[:height] = splits[these]
        np.subtract(1, weights[:height], out=weights[height:])
        np.matmul(weights, total, out=keys)
        keys *= np.abs(keys, out=spare)
        keys /= np.matmul(weights, squares, out=spare)
        if ragged:
            np.matmul(weights, count, out=spare)
        if always < strategies:
            out = np.minimum(spare[:height, always:], spare[height:, always:]) < 1e-12
            penalty = out * precision(ABSENT)
            keys[:height, always:] -= penalty
            keys[height:, always:] -= penalty
            found[3, :, these] = out.sum(1, np.uint32)
        best, rivalled = tile.leaders(margin)
        found[0, :, these] = best = best.reshape(2, height)
        if ragged:
            keys /= spare
        bar = keys[rows, best[::-1].ravel()]
        within = margin(bar)
        below, not_above = tile.how_many_below(bar - within), tile.how_many_below(bar + within)
        found[1, ::-1, these] = below.reshape(2, height)
        found[2, ::-1, these] = not_above.reshape(2, height)
        unsure = rivalled | (not_above - below != 1)
        close[these] = unsure[:height] | unsure[height:]
    return found, close


class _Rows:
    """A tile of keys, sides x strategies, stored by rows."""

    def __init__(self, sides: int, strategies: int, precision: type[np.floating[Any]]) -> None:
        self.keys, self.spare = np.empty((2, sides, strategies), precision)
        self.flags = np.zeros((sides, -(-strategies // 64) * 64), bool)  # in whole words of bits

    def leaders(self, margin: Callable[[Keys], Keys]) -> tuple[Ints, Bools]:
        """Each side's first strategy within the margin of the best, and whether it has a rival."""
        keys, rows = self.keys, np.arange(len(self.keys))
        best = keys.argmax(1)
        top, keys[rows, best] = keys[rows, best], -np.inf
        second, keys[rows, best] = keys[rows, keys.argmax(1)], top
        floor = top - margin(top)
        if (rivalled := second >= floor).any():
            best[rivalled] = (keys[rivalled] >= floor[rivalled, None]).argmax(1)
        return best, rivalled

    def how_many_below(self, bar: Keys) -> Ints:
        np.less(self.keys, bar[:, None], out=self.flags[:, : self.keys.shape[1]])
        words = np.packbits(self.flags).view(np.uint64).reshape(len(bar), -1)
        return np.asarray(np.einsum("sw->s", np.bitwise_count(words).astype(np.int32)))


class _Columns:
    """The same, stored by columns."""

    def __init__(self, sides: int, strategies: int, precision: type[np.floating[Any]]) -> None:
        self.keys, self.spare = np.empty((2, strategies, sides), precision).swapaxes(1, 2)
        self.flags = np.empty_like(self.keys, bool)

    def leaders(self, margin: Callable[[Keys], Keys]) -> tuple[Ints, Bools]:
        top = self.keys.max(1)
        np.greater_equal(self.keys, (top - margin(top))[:, None], out=self.flags)
        strategy, side = np.divmod(np.flatnonzero(self.flags.T), len(top))
        best = np.full(len(top), self.keys.shape[1])
        np.minimum.at(best, side, strategy)
        return best, np.bincount(side) > 1

    def how_many_below(self, bar: Keys) -> Ints:
        np.less(self.keys, bar[:, None], out=self.flags)
        return np.asarray(self.flags.view(np.uint8).sum(1, np.uint8))  # there are fewer than 256
