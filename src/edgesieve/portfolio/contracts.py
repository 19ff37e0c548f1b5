"""Whole contracts, as close to their targets as the limits allow.

A local search: from the best of the targets scaled down and rounded, it makes the best move among
a few strategies' sizes until none is better. The effort is counted and never timed, so that a busy
machine gives the same answer.
"""

from functools import cache, reduce
from itertools import product

import numpy as np

from edgesieve.arrays import Bools, Floats
from edgesieve.portfolio.constraints import TOLERANCE, Constraints
from edgesieve.portfolio.targets import in_band

SCALES = np.append(1 - np.geomspace(1e-4, 0.1, 12), np.linspace(0.88, 0, 45))[:, None]
MOST_MOVES = 100
MOVED_TOGETHER, PAIRED = 5, 20  # of the strategies that miss their targets most
# A miss costs the largest of slope x miss - offset x target: the slope doubles at a sixteenth of
# the target, at a quarter and at half, so that many small misses are preferred to a large one.
SLOPES, OFFSETS = np.array([1.0, 2.0, 4.0, 8.0]), np.array([0.0, 1.0, 9.0, 41.0]) / 16
RELUCTANCE = 5.0  # how much dearer it is to move a holding that is in the band


class Rounding:
    """The problem for one pool of strategies. Forced sizes alone are always a solution."""

    def __init__(self, pool: Constraints, target: Floats, deployable: float) -> None:
        self.pool, self.deployable = pool, deployable
        kept, baskets = in_band(pool, target), pool.baskets
        self.target = np.where(kept, pool.held, target)
        self.price = np.where(kept, RELUCTANCE, 1.0) * pool.risk / (target @ pool.risk or 1.0)
        # Nothing is added to a limit that the forced holdings already break.
        used = pool.volatility(pool.fixed) / pool.budget
        self.enforced = used * baskets.members @ pool.shares(pool.fixed) <= baskets.caps + TOLERANCE
        self.margin_limit = max(pool.margin_limit, pool.posted(pool.fixed))
        shut = pool.forced | baskets.members[~self.enforced].any(0) | (used > deployable)
        self.most = np.where(shut | (target <= 0), 0.0, np.floor(pool.cap / pool.step + TOLERANCE))

    def sizes(self, steps: Floats) -> Floats:
        return np.where(steps > 0, (steps * self.pool.step).round(10), self.pool.fixed)

    def distance(self, sizes: Floats) -> Floats:
        """Of each row of sizes from the targets."""
        return np.asarray(self._misses(sizes).sum(-1))

    def _misses(self, sizes: Floats) -> Floats:
        miss = np.abs(sizes - self.target)
        costs = (
            slope * miss - offset * self.target
            for slope, offset in zip(SLOPES, OFFSETS, strict=True)
        )
        return np.asarray(self.price * reduce(np.maximum, costs))

    def feasible(self, sizes: Floats) -> Bools:
        """For each row of sizes: some deployed share keeps the volatility and every basket."""
        pool, baskets, risk = self.pool, self.pool.baskets, sizes * self.pool.risk
        loads = risk @ (baskets.members / baskets.caps[:, None])[self.enforced].T
        load = loads.max(1, initial=0.0) / np.maximum(risk.sum(1), 1e-300)
        ceiling = np.minimum(self.deployable, 1 / np.maximum(load, 1.0)) * pool.budget
        variance = np.vecdot(sizes @ pool.covariances, sizes).max(0)
        posted = sizes @ pool.margin <= self.margin_limit * (1 + 1e-12)
        return np.asarray(posted & (variance <= (ceiling * (1 + 1e-12)) ** 2))

    def solve(self) -> Floats:
        wanted = np.minimum(self.target / self.pool.step, self.most)
        if not self.most.any() or self.feasible(self.sizes(wanted.round())[None])[0]:
            return self.sizes(wanted.round())
        starts = (np.floor(SCALES * wanted + up) for up in (TOLERANCE, 0.5, 0.8))
        ends = [self._improve(self._best(start, 0 * wanted), wanted) for start in starts]
        return self.sizes(self._best(np.array(ends), ends[0]))

    def _best(self, tries: Floats, steps: Floats) -> Floats:
        """The closest row of steps that fits, if it is closer than these."""
        tries = tries[((tries >= 0) & (tries <= self.most)).all(1)]
        distance = self.distance(self.sizes(tries)).round(12)
        closer = np.flatnonzero(distance < self.distance(self.sizes(steps)).round(12))
        fitting = closer[self.feasible(self.sizes(tries[closer]))]
        return tries[fitting[distance[fitting].argmin()]] if len(fitting) else steps

    def _improve(self, steps: Floats, wanted: Floats) -> Floats:
        """Moves are of about the same risk in each strategy, and halve when none is a gain."""
        step_risk, free = self.pool.step * self.pool.risk, np.flatnonzero(self.most)
        risk = float((np.abs(wanted - steps) * step_risk)[free].max())
        for _ in range(MOST_MOVES):
            movable = free[
                np.argsort(-self._misses(self.sizes(steps))[free], kind="stable")[:PAIRED]
            ]
            stride = np.ceil(risk / step_risk[movable] + TOLERANCE)
            tries = np.tile(steps, (len(_moves(len(movable))), 1))
            tries[:, movable] += _moves(len(movable)) * stride
            if (better := self._best(tries, steps)) is steps:
                if (stride == 1).all():
                    break
                risk /= 2
            steps = better
        return steps


@cache
def _moves(strategies: int) -> Floats:
    """One up and perhaps another down, or any of the first few up or down together."""
    one, together = np.eye(strategies + 1, strategies), min(strategies, MOVED_TOGETHER)
    reach = 2 if together < MOVED_TOGETHER else 1
    cube = np.array(list(product(range(-reach, reach + 1), repeat=together)))
    pairs = (one[:, None] - one).reshape(-1, strategies)
    return np.vstack([pairs, np.pad(cube, ((0, 0), (0, strategies - together)))])
