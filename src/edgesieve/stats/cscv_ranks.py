"""The inner loop of CSCV: each split's winner and its out-of-sample rank.

It needs only each block's sums. Sum / sqrt(sum of squares) is a t-ratio; divided by
sqrt(count) it rises with the Sharpe ratio. The splits go through in tiles that fit the cache, in
single precision, and those with a call too close for it go through again in double.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgesieve.arrays import Bools, Floats, Ints

TILE_BYTES = 1_280_000
MIN_TILE_SPLITS = 8
FLAT = 1e-20  # added to each block's share of the squares, so that a flat half scores 0
ABSENT = 1e6  # taken from the key of a strategy that sits a split out
# Keys closer than these shares of the largest possible key are too close to call, or tied: a copy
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
    height = TILE_BYTES // (4 * strategies * total.itemsize)
    height = min(max(MIN_TILE_SPLITS, height), len(splits))
    keys, spare = np.empty((2, 2 * height, strategies), precision)
    flags = np.zeros((2 * height, -(-strategies // 8) * 8), dtype=bool)
    # Each split is followed by its mirror.
    weights = np.hstack([splits, ~splits], dtype=precision).reshape(-1, blocks)
    found, lead = np.zeros((4, len(weights)), dtype=np.int64), np.empty(len(weights))
    rows = np.arange(2 * height)
    mirror, slack = rows ^ 1, float(slack)

    def how_many_below(bar: NDArray[Any]) -> NDArray[Any]:
        np.less(keys, bar[:, None], out=flags[:, :strategies])
        return np.asarray(np.bitwise_count(flags.view(np.uint64)).sum(1, np.uint32)[mirror])

    for start in range(0, len(splits), height):
        first = min(start, len(splits) - height)  # the last tile overlaps the one before
        tile = slice(2 * first, 2 * (first + height))
        np.matmul(weights[tile], total, out=keys)
        keys /= np.sqrt(np.matmul(weights[tile], squares, out=spare), out=spare)
        if ragged:
            np.matmul(weights[tile], count, out=spare)
        if always < strategies:
            out = np.minimum(spare[::2, always:], spare[1::2, always:]) < 1e-12
            penalty = out * precision(ABSENT)
            keys.reshape(height, 2, -1)[..., always:] -= penalty[:, None]
            found[3, tile] = out.sum(1, np.uint32).repeat(2)
        best = found[0, tile] = keys.argmax(1)
        top, keys[rows, best] = keys[rows, best], -np.inf
        lead[tile], keys[rows, best] = top - keys[rows, keys.argmax(1)], top
        if ragged:
            keys /= np.sqrt(spare, out=spare)
        bar = keys[rows, best[mirror]]
        found[1, tile], found[2, tile] = how_many_below(bar - slack), how_many_below(bar + slack)
    close = (lead < slack) | (found[2] - found[1] != 1)
    return found.reshape(4, -1, 2).swapaxes(1, 2), close[::2] | close[1::2]
