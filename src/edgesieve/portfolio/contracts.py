"""Whole contracts, as close to their targets as the limits allow: a mixed-integer program.

Two limits are not linear. Volatility is convex, so it enters as cutting planes. A weight is the
deployed share d times a share of the risk, and the volatility ceiling is d times the budget; both
are linear for a given d, so the search branches on intervals of d.
"""

import heapq

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from edgesieve.arrays import Floats
from edgesieve.portfolio.constraints import TOLERANCE, Constraints
from edgesieve.portfolio.targets import in_band

# The effort is counted and never timed, so that a busy machine gives the same answer.
MOST_PROGRAMS, MOST_NODES = 16, 200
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

    def distance(self, sizes: Floats) -> float:
        miss = np.abs(sizes - self.target)
        return float(self.price @ (np.outer(SLOPES, miss) - np.outer(OFFSETS, self.target)).max(0))

    def feasible(self, sizes: Floats) -> bool:
        pool = self.pool
        deployed = min(self.deployable, pool.allowance(sizes, self.enforced))
        return bool(
            pool.posted(sizes) <= self.margin_limit * (1 + 1e-12)
            and pool.volatility(sizes) <= deployed * pool.budget * (1 + 1e-12)
        )

    def solve(self) -> Floats:
        """The closest sizes or, if the effort runs out first, the closest found that fit."""
        wanted = np.minimum(self.target / self.pool.step, self.most)
        nearest = self.sizes(wanted.round())
        if not self.most.any() or self.feasible(nearest):
            return nearest
        best, cuts = (
            self._cut_back(wanted),
            [*self._tangents(self.target), *self._tangents(nearest)],
        )
        intervals = [(0.0, 0.0, self.deployable)]  # a bound on the distance, and the ends
        for _ in range(MOST_PROGRAMS):
            if not intervals or intervals[0][0] >= self.distance(best) - TOLERANCE:
                break
            _, low, high = heapq.heappop(intervals)
            if (steps := self._program(low, high, cuts)) is None:
                continue
            sizes = self.sizes(steps)
            best = min(best, self._cut_back(steps), key=self.distance)
            bound, used = self.distance(sizes), self.pool.volatility(sizes) / self.pool.budget
            allowed = self.pool.allowance(sizes, self.enforced)
            if used > high:
                cuts += self._tangents(sizes)
                heapq.heappush(intervals, (bound, low, high))
            elif used > allowed:
                cuts += self._tangents(sizes)
                middle = (used + allowed) / 2
                heapq.heappush(intervals, (bound, low, middle))
                heapq.heappush(intervals, (bound, middle, high))
        return best

    def _cut_back(self, steps: Floats) -> Floats:
        """Something that fits, from steps that may not."""
        factors = 1 - np.append(0.0, np.geomspace(1e-4, 1, 30))
        tries = (self.sizes(np.floor(factor * steps + TOLERANCE)) for factor in factors)
        return next(filter(self.feasible, tries), self.pool.fixed)

    def _tangents(self, sizes: Floats) -> list[Floats]:
        """Planes g with g x <= volatility(x) / budget for every x, that touch at these sizes."""
        slopes = self.pool.covariances @ sizes
        return [g / np.sqrt(g @ sizes) / self.pool.budget for g in slopes if g @ sizes > 0]

    def _program(self, low: float, high: float, cuts: list[Floats]) -> Floats | None:
        """Steps that keep the caps on weight at d = low, and the cuts at d = high.

        The variables are each strategy's steps above its rounded target, then the cost of its miss.
        """
        pool, free = self.pool, self.most > 0
        centre = np.minimum(self.target / pool.step, self.most).round()
        origin, size = self.sizes(centre), int(free.sum())
        caps, members = pool.baskets.caps[self.enforced], pool.baskets.members[self.enforced]
        baskets = ((low * members - caps[:, None]) * pool.risk / pool.budget)[caps < low]
        rows = np.vstack([*cuts, pool.margin / self.margin_limit, baskets])
        room = np.concatenate([[high * (1 - 1e-7)] * len(cuts), [1.0], np.zeros(len(baskets))])
        room, rows = room - rows @ origin, (rows * pool.step)[:, free]
        scale = np.maximum(np.abs(rows).max(1), 1e-12)
        blocks, limits = [[rows / scale[:, None], 0 * rows]], [room / scale]
        miss, target = ((origin - self.target) / pool.step)[free], (self.target / pool.step)[free]
        for slope, offset in zip([*SLOPES, *-SLOPES], [*OFFSETS, *OFFSETS], strict=True):
            blocks.append([slope * np.eye(size), -np.eye(size)])
            limits.append(offset * target - slope * miss)
        price = (self.price * pool.step)[free]
        answer = milp(
            np.append(np.zeros(size), price / price.max()),
            constraints=LinearConstraint(np.block(blocks), ub=np.concatenate(limits)),
            integrality=np.repeat([1, 0], size),
            bounds=Bounds(
                np.append(-centre[free], np.zeros(size)),
                np.append((self.most - centre)[free], np.full(size, np.inf)),
            ),
            options={"node_limit": MOST_NODES, "presolve": False},
        )
        if answer.x is None:
            return None
        centre[free] += answer.x[:size].round()
        return centre
