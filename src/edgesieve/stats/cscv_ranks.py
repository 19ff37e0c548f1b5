"""The inner loop of CSCV: each split's winner and its out-of-sample rank.

It needs only each block's sums. For records of equal length, sum * |sum| / sum of squares rises
with the Sharpe ratio and takes no root; divided by the count it does so for any lengths. A split
and its mirror share one matrix product, and the splits go through in tiles that fit the cache.
"""

from typing import NamedTuple

import numpy as np

from edgesieve.arrays import Bools, Floats, Ints

TILE_CELLS = 40_000
MIN_TILE_SPLITS = 8
FLAT = 1e-14  # added to each block's share of the squares, so that a flat half scores 0
TIE = 1e-9  # relative; a copy at another scale differs by rounding only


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
    if np.isnan(total).any():
        missing = np.isnan(cube)
        cube = cube.copy("K")
        np.copyto(cube, 0.0, where=missing)
        count, total = count - missing.sum(0), cube.sum(0)
    return BlockSums(count, total, np.einsum("tbn,tbn->bn", cube, cube))


def rank_winners(sums: BlockSums, splits: Bools) -> tuple[Ints, Floats, Ints]:
    """Winner, rank and number of contenders: each 2 x splits, the second row for the mirrors."""
    blocks, strategies = sums.count.shape
    scale = np.maximum(sums.squares.sum(0), np.finfo(float).tiny)
    total, squares = sums.total / np.sqrt(scale), sums.squares / scale + FLAT
    ragged = bool((sums.count != sums.count.max()).any())
    # Only a strategy with data in at most half the blocks can be absent from one side.
    short = np.flatnonzero((sums.count > 0).sum(0) <= blocks // 2)
    count = sums.count + FLAT
    whole = [part.sum(0) for part in (total, squares, count)]

    height = min(max(MIN_TILE_SPLITS, TILE_CELLS // strategies), len(splits))
    keys, spare = np.empty((2, 2, height, strategies))
    flags = np.zeros((2, height, -(-strategies // 8) * 8), dtype=bool)
    winner, doubled_rank, absent = np.zeros((3, 2, len(splits)), dtype=np.int64)
    sides, rows = np.array([[1], [0]]), np.arange(height)
    weights = splits.astype(float)

    def both_halves(tile: slice, part: Floats, whole: Floats, out: Floats) -> None:
        np.matmul(weights[tile], part, out=out[0])
        np.subtract(whole, out[0], out=out[1])

    def how_many_below(bar: Floats) -> Ints:
        np.less(keys, bar[::-1, :, None], out=flags[..., :strategies])
        below: Ints = np.bitwise_count(flags.view(np.uint64)).sum(2, dtype=np.int64)[::-1]
        return below

    for start in range(0, len(splits), height):
        first = min(start, len(splits) - height)  # the last tile overlaps the one before
        tile = slice(first, first + height)
        both_halves(tile, total, whole[0], keys)
        keys *= np.abs(keys, out=spare)
        both_halves(tile, squares, whole[1], spare)
        keys /= spare
        if ragged:
            both_halves(tile, count, whole[2], spare)
        if len(short):
            out = spare[:, :, short].min(0) < 0.5
            keys[:, :, short] = np.where(out, -np.inf, keys[:, :, short])
            spare[:, :, short] = np.maximum(spare[:, :, short], 1.0)
            absent[:, tile] = out.sum(1)
        best = winner[:, tile] = keys.argmax(2)
        if ragged:
            keys /= spare
        bar = np.nan_to_num(keys[sides, rows, best], neginf=0.0)
        slack = TIE * np.abs(bar) + FLAT
        doubled_rank[:, tile] = how_many_below(bar - slack) + how_many_below(bar + slack) + 1
    return winner, doubled_rank / 2 - absent, strategies - absent
