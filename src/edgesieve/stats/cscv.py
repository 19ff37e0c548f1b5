"""The Probability of Backtest Overfitting (Bailey, Borwein, Lopez de Prado and Zhu 2017)."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.errors import InputError
from edgesieve.stats.cscv_ranks import BlockSums, block_sums, rank_winners
from edgesieve.stats.display import Displayed
from edgesieve.stats.parallel import CORES, Panel, as_panel

MAX_SPLITS = 200_000  # past this, which is past 20 blocks, the splits are sampled
MAX_BLOCKS = 256
MAX_POOLED = 500_000  # ratios in the dominance benchmarks; past this, evenly spaced splits
WORK_PER_JOB = 20_000_000  # strategies x splits


@dataclass(frozen=True)
class Dominance:
    """Whether picking the in-sample best beats a benchmark's out-of-sample Sharpe ratios."""

    first_order: bool
    second_order: bool
    sharpe: Floats = field(repr=False)  # a grid, with both distribution functions on it
    winner_cdf: Floats = field(repr=False)
    benchmark_cdf: Floats = field(repr=False)


@dataclass(frozen=True)
class Overfitting(Displayed):
    """The arrays have one value for each split, in lexicographic order. Ratios are per period."""

    pbo: float
    sampled: bool  # whether the splits are a random sample of all
    winning_column: Ints = field(repr=False, metadata={"by": "split"})
    rank: Floats = field(repr=False, metadata={"by": "split"})  # out of sample; 1 is the worst
    logits: Floats = field(repr=False, metadata={"by": "split"})
    splits: Bools = field(repr=False)  # splits x blocks; true in sample
    sums: BlockSums = field(repr=False)
    labels: Any = field(default=None, repr=False)  # of the columns, where a frame was given

    @property
    def winner(self) -> Any:
        """The best strategy in sample: its label, or its column's number from 0."""
        return self.winning_column if self.labels is None else self.labels[self.winning_column]

    @cached_property
    def sharpe_in(self) -> Floats:
        return self._winners_sharpe(self.splits)

    @cached_property
    def sharpe_out(self) -> Floats:
        return self._winners_sharpe(~self.splits)

    def _winners_sharpe(self, side: Bools) -> Floats:
        parts = (np.ascontiguousarray(part.T).take(self.winning_column, 0) for part in self.sums)
        return np.nan_to_num(_sharpe(*(np.vecdot(side, part) for part in parts)))

    @property
    def probability_of_loss(self) -> float:
        return float(np.mean(self.sharpe_out < 0))

    @property
    def slope(self) -> float:
        """Of the winner's out-of-sample ratio on its in-sample ratio: the degradation."""
        spread = self.sharpe_in - self.sharpe_in.mean()
        variation = max((spread**2).sum(), np.finfo(float).tiny)
        return float((spread * self.sharpe_out).sum() / variation)

    @property
    def intercept(self) -> float:
        return float(self.sharpe_out.mean() - self.slope * self.sharpe_in.mean())

    @cached_property
    def dominance(self) -> dict[str, Dominance]:
        """Against each split's `mean` ratio (the paper's formula) and all `pooled` (its prose)."""
        every = math.ceil(len(self.splits) * self.sums.count.shape[1] / MAX_POOLED)
        held_out = 1.0 - self.splits[:: min(every, math.ceil(len(self.splits) / 100))]
        ratios = _sharpe(*(held_out @ part for part in self.sums))
        return {
            "mean": _dominance(self.sharpe_out, np.nanmean(ratios, 1)),
            "pooled": _dominance(self.sharpe_out, ratios[~np.isnan(ratios)]),
        }


def pbo(matrix: ArrayLike | Panel, blocks: int = 16, *, seed: int = 0) -> Overfitting:
    """The Probability of Backtest Overfitting, by combinatorially symmetric cross-validation.

    For each choice of half the blocks, the best of N strategies on them is ranked on the rest.

        w = rank / (N + 1), 1 being the worst;  logit = ln(w / (1 - w));  PBO = share of logits <= 0

    Args:
        matrix: periods x strategies, of excess returns or P&L: every trial, if possible.
        blocks: the even number of equal, contiguous blocks, each of two periods or more.
        seed: past 20 blocks, it picks the 12,870 random splits that, with their mirrors, stand for
            all.

    Returns:
        `pbo`, and for each split the `winner`, its `rank` and `logits`, and its `sharpe_in` and
        `sharpe_out` per period. `slope` and `intercept` are the least squares of out on in, and
        `probability_of_loss` is the share of `sharpe_out` below 0. See also `dominance`.

    Source: Bailey, Borwein, Lopez de Prado and Zhu (2017), Algorithm 2.3.
    Departures: the winner is picked by the t-ratio sum / sqrt(sum of squares), so that a few lucky
    periods cannot win, and ranked by Sharpe ratio; on full records the two orders are the same.
    Where the paper is silent: the oldest rows that do not fill a block are dropped, the first of
    equal winners is taken, tied ranks are averaged, and a flat half has a ratio of 0.
    NaN: no observation. A strategy sits out the splits in which either half has none of it.
    """
    panel = as_panel(matrix)
    if blocks % 2 or not 2 <= blocks <= MAX_BLOCKS:
        raise InputError(f"`blocks` is {blocks}: give an even number from 2 to {MAX_BLOCKS}.")
    if panel.strategies < 2 or panel.periods < 2 * blocks:
        raise InputError(
            f"PBO with {blocks} blocks needs 2 strategies and {2 * blocks} periods, and got "
            f"{panel.strategies} and {panel.periods}. Give more data or fewer blocks."
        )
    parts = panel.map(partial(block_sums, blocks=blocks))
    sums = BlockSums(*(np.hstack(part) for part in zip(*parts, strict=True)))
    if not np.isfinite(sums.squares).all():
        raise InputError("The returns hold an infinity. Use NaN where there is no observation.")

    half = _splits_with_first_block(blocks, seed)
    jobs = min(max(CORES, len(half) * panel.strategies // WORK_PER_JOB), len(half))
    ranked = panel.spread(partial(rank_winners, sums), np.array_split(half, jobs))
    # A split's mirror stands at the mirrored place in lexicographic order.
    winner, rank, rivals = (
        np.concatenate([both[0], both[1, ::-1]])
        for both in map(np.hstack, zip(*ranked, strict=True))
    )
    contested = rivals > 1
    if not contested.any():
        raise InputError("PBO needs two strategies that each have data in more than one block.")
    splits = np.vstack([half, ~half[::-1]]).compress(contested, 0)
    winner, rank, rivals = winner[contested], rank[contested], rivals[contested]
    logits = np.log(rank / (rivals + 1 - rank))
    sampled = split_count(blocks) > MAX_SPLITS
    return Overfitting(float(np.mean(logits <= 0)), sampled, winner, rank, logits, splits, sums)


def split_count(blocks: int) -> int:
    """The number of ways to choose half the blocks: 12,870 for 16.

        S! / ((S/2)!)^2

    Args:
        blocks: S, an even whole number.

    Source: Bailey, Borwein, Lopez de Prado and Zhu (2017).
    NaN: not a whole number, so an error.
    """
    return math.comb(blocks, blocks // 2)


@lru_cache(maxsize=4)
def _splits_with_first_block(blocks: int, seed: int) -> Bools:
    """Half of all splits; the others are their mirrors."""
    if split_count(blocks) > MAX_SPLITS:
        others = np.tile(np.arange(1, blocks), (split_count(16), 1))
        chosen = np.random.default_rng(seed).permuted(others, axis=1)[:, : blocks // 2 - 1]
    else:
        chosen = np.array(list(combinations(range(1, blocks), blocks // 2 - 1)), dtype=int)
    splits = np.zeros((len(chosen), blocks), dtype=bool)
    splits[:, 0] = True
    np.put_along_axis(splits, chosen, True, axis=1)
    return splits


@np.errstate(invalid="ignore", divide="ignore")
def _sharpe(count: Floats, total: Floats, squares: Floats) -> Floats:
    """NaN without two observations, and 0 for a stretch without variance."""
    variance = (squares - total**2 / count) / (count - 1)
    varies = variance > 1e-14 * squares / count
    return np.where(count > 1, np.where(varies, total / count / np.sqrt(variance), 0.0), np.nan)


def _dominance(winner: Floats, benchmark: Floats) -> Dominance:
    # Rounding makes one ratio that was reached by two orders of addition one point.
    samples = [np.sort(ratios.round(12)) for ratios in (winner, benchmark)]
    grid = np.union1d(*samples)
    ours, theirs = (np.searchsorted(ratios, grid, "right") / len(ratios) for ratios in samples)
    lead = theirs - ours
    integral = np.cumsum(lead[:-1] * np.diff(grid))
    first, second = (bool((gap > -1e-12).all() and (gap > 1e-12).any()) for gap in (lead, integral))
    shown = np.unique(np.searchsorted(grid, np.linspace(grid[0], grid[-1], 200)))
    return Dominance(first, second, grid[shown], ours[shown], theirs[shown])
