"""Which strategies to hold. When a limit blocks one, the next gets its chance."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from edgesieve.arrays import Bools, Floats
from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.constraints import TOLERANCE, Constraints
from edgesieve.portfolio.contracts import Rounding
from edgesieve.portfolio.mix import Mix, best_mix, clashes
from edgesieve.portfolio.targets import Targets, aim, hold_weights, in_band

MOST_SWAPS = 10  # of each kind, for each number of positions that is tried
MOST_RESIZINGS = 3
SQUEEZED = 0.5  # a strategy is blocked if a limit leaves it less than this share of its size
EVIDENCE_SLACK = 0.02  # of deployment; a smaller fall in the evidence does not start a resizing
ROUND_SUMS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # times a power of ten


@dataclass(frozen=True)
class Plan:
    """A choice of strategies. The arrays have a value for each one in the pool."""

    allowed: Bools  # the candidates from which it was made
    pool: Constraints  # the mix's members, and every forced holding
    shares: Floats  # of the mix
    deployable: float
    targets: Targets
    sizes: Floats

    @property
    def free(self) -> Bools:
        return (self.shares > 0) & ~self.pool.forced


def mix_of(pool: Constraints, sizes: Floats) -> Mix:
    held, risk = sizes > 0, pool.shares(sizes)
    shares = sizes / (sizes.sum() or 1.0) if pool.terms == "capital" else risk
    return Mix(pool.places[held], risk[held], shares[held])


class Search:
    """`best` is the mix on offer, `first` the plan if every contract fitted, and `run` gives the
    plan that keeps the limits."""

    def __init__(
        self,
        candidates: Candidates,
        constraints: Constraints,
        deployed_fraction: Callable[[Mix], float],
    ) -> None:
        self.candidates, self.constraints, self.deployed_fraction = (
            candidates,
            constraints,
            deployed_fraction,
        )
        limits, forced = constraints.limits, constraints.forced
        self.slots = max(limits.max_positions - int(forced.sum()), 0)
        allowed = candidates.eligible & (forced | (self.slots > 0))
        if forced.any():
            allowed &= forced | ~clashes(candidates, limits.max_correlation)[forced].any(0)
        if limits.max_margin and constraints.terms == "contracts":
            allowed &= candidates.table["margin"].is_not_null().to_numpy()
        self.best = best_mix(candidates, limits)
        unhindered = not forced.any() and np.array_equal(allowed, candidates.eligible)
        self.first = (
            self._aim(self.best, allowed) if unhindered else self._plan(allowed, self.slots)
        )

    def run(self) -> Plan:
        if not self.first.deployable or not self.first.free.any():
            return self.first
        plans: list[Plan] = []
        slots = self.slots
        while slots:  # a small account may do better with fewer and larger positions
            start = self._plan(self.first.allowed, slots) if plans else self.first
            plans += self._fit(start := self._spread(start, slots), slots)
            if np.array_equal(plans[-1].allowed, start.allowed):
                break
            slots = min(slots, int(start.free.sum())) * 2 // 3
        return max(plans, key=lambda plan: ((plan.sizes * plan.free).any(), self._utility(plan)))

    def _plan(self, allowed: Bools, slots: int) -> Plan:
        """A forced holding may be in the mix, where it counts as evidence but takes no slot."""
        forced = self.constraints.forced
        positions = slots + int((allowed & forced & self.candidates.credible).sum())
        while True:
            limits = self.constraints.limits.model_copy(update={"max_positions": max(positions, 1)})
            mix = best_mix(self.candidates, limits, allowed)
            if (excess := int((~forced[mix.members]).sum()) - slots) <= 0:
                return self._aim(mix, allowed)
            positions -= excess

    def _aim(self, mix: Mix, allowed: Bools) -> Plan:
        shares = np.zeros(len(allowed))
        shares[mix.members] = mix.shares
        places = np.flatnonzero(self.constraints.forced | (shares > 0))
        pool, deployable = (
            self.constraints.take(places),
            self.deployed_fraction(mix) if len(mix.members) else 0.0,
        )
        targets = aim(pool, shares[places], deployable)
        return Plan(allowed, pool, shares[places], deployable, targets, targets.sizes)

    def _utility(self, plan: Plan) -> float:
        """Expected profit less the charge for variance that makes the first mix the right size."""
        first, pool = self.first, plan.pool
        profit = first.targets.ideal @ (first.pool.risk * first.pool.conviction)
        aversion = profit / first.pool.volatility(first.targets.ideal) ** 2
        conviction = pool.conviction * (1 + pool.limits.head_start * (pool.held > 0))
        return float(
            plan.sizes @ (pool.risk * conviction) - aversion * pool.volatility(plan.sizes) ** 2 / 2
        )

    def _spread(self, plan: Plan, slots: int) -> Plan:
        """Give the last place in a full group or symbol to an outsider, while that is a gain."""
        for _ in range(MOST_SWAPS):
            squeezed = plan.free & (plan.targets.capped < SQUEEZED * plan.targets.ideal)
            squeezed &= plan.targets.capped < plan.pool.cap * (1 - TOLERANCE)
            if not squeezed.any():
                break
            others = [
                self._plan(plan.allowed & ~self._crowd(plan, labels, squeezed), slots)
                for setting, labels in self.constraints.labels.items()
                if setting != "max_weight"
            ]
            other = max(others, key=self._utility, default=plan)
            if self._utility(other) <= self._utility(plan):
                break
            plan = other
        return plan

    def _crowd(self, plan: Plan, labels: list[str | None], squeezed: Bools) -> Bools:
        """The last of the squeezed and all behind it with its label; any that got nothing."""
        last: int = plan.pool.places[squeezed][-1]
        crowd = np.array([label is not None and label == labels[last] for label in labels])
        crowd[:last] = False
        crowd[plan.pool.places[plan.free]] = False
        crowd[[last, *plan.pool.places[squeezed & (plan.targets.capped <= 0)]]] = True
        return np.asarray(crowd & ~self.constraints.forced)

    def _fit(self, plan: Plan, slots: int) -> list[Plan]:
        """Sized plans, each without the contracts that were too large for the one before."""
        plans: list[Plan] = []
        for swaps_left in range(MOST_SWAPS, -1, -1):
            blocked = self._too_large(plan)
            if not (blocked.any() and swaps_left):
                plans.append(self._sized(plan))
                blocked[plan.pool.places] = plan.free & (plans[-1].sizes == 0)
                if plan.pool.terms != "contracts" or not blocked.any() or len(plans) > 1:
                    break
            plan = self._spread(self._plan(plan.allowed & ~blocked, slots), slots)
        return plans

    def _too_large(self, plan: Plan) -> Bools:
        """Members whose target is under half a step, and outsiders that plainly would be so too."""
        pool, everyone, targets = plan.pool, self.constraints, plan.targets
        blocked = np.zeros(len(everyone.places), bool)
        small = (targets.sizes < SQUEEZED * pool.step) & ~in_band(pool, targets.sizes)
        small = plan.free & (small | (pool.cap < pool.step))
        if not (plan.deployable and small.any()):
            return blocked
        largest = (targets.ideal * pool.risk).max()
        blocked = (SQUEEZED * everyone.step * everyone.risk > largest) & (everyone.held == 0)
        blocked |= everyone.step * everyone.margin > pool.margin_limit - pool.posted(pool.fixed)
        # One at a time: the margin that it frees may be enough for the others.
        hunger = pool.step * pool.margin if (targets.sizes < targets.capped).any() else 0.0
        misfit = (hunger + 1e-9) * pool.step / np.maximum(targets.sizes, TOLERANCE)
        blocked[pool.places] &= small
        blocked[pool.places[np.where(small, misfit, -1.0).argmax()]] = True
        return np.asarray(blocked & ~everyone.forced)

    def _sized(self, plan: Plan) -> Plan:
        """Limits and rounding change the mix, so the evidence is weighed again on the result."""
        pool, deployable = plan.pool, plan.deployable
        for _ in range(MOST_RESIZINGS):
            targets = aim(pool, plan.shares, deployable)
            if pool.terms == "contracts":
                sizes = Rounding(pool, targets.sizes, deployable).solve()
                used = pool.volatility(sizes) / pool.budget
            else:
                sizes = hold_weights(pool, targets, deployable)
                used = sizes.sum()
            plan = replace(plan, deployable=deployable, targets=targets, sizes=sizes)
            if not (sizes * plan.free).any():
                return plan
            deployable = self.deployed_fraction(mix_of(pool, sizes * (plan.shares > 0)))
            if deployable and used <= deployable + EVIDENCE_SLACK:
                return replace(
                    plan,
                    deployable=min(plan.deployable, max(deployable, used)),
                )
        return replace(plan, sizes=pool.fixed)


def capital_to_fit(plan: Plan, row: int) -> float | None:
    """A round capital at which a member's target is a whole step and the solver gives it one."""
    pool, capital = plan.pool, plan.pool.limits.capital or 0.0

    def at(money: float) -> tuple[Constraints, Floats]:
        richer = replace(pool, limits=pool.limits.model_copy(update={"capital": money}))
        return richer, aim(richer, plan.shares, plan.deployable).sizes

    rungs = [rung * 10.0**power for power in range(16) for rung in ROUND_SUMS]
    rungs = rungs[bisect_right(rungs, capital) :]
    enough = bisect_left(rungs, True, key=lambda money: at(money)[1][row] >= pool.step[row])
    for money in rungs[enough : enough + MOST_RESIZINGS]:
        if Rounding(*at(money), plan.deployable).solve()[row]:
            return round(money)
    return None
