"""Which strategies to hold. When a limit blocks one, the next gets its chance."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from edgesieve.arrays import Bools, Floats
from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.constraints import TOLERANCE, Constraints
from edgesieve.portfolio.contracts import Rounding
from edgesieve.portfolio.mix import Mix, best_mix, clashes
from edgesieve.portfolio.targets import Targets, aim, hold_weights, in_band

MOST_SWAPS = 30  # of each kind, for each number of positions that is tried
IDLE_COST = 0.25  # a plan's merit is its Sharpe ratio times this power of the share of risk it uses
MOST_RESIZINGS = 3
SQUEEZED = 0.5  # a strategy is blocked if a limit leaves it less than this share of its size
EVIDENCE_SLACK = 0.02  # of deployment; a smaller fall in the evidence does not start a resizing


class Judge(Protocol):
    """The forecast, as sizing needs it."""

    def deployed_fraction(self, mix: Mix) -> float: ...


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
        judge: Judge,
    ) -> None:
        self.candidates, self.constraints, self.judge = candidates, constraints, judge
        limits, forced = constraints.limits, constraints.forced
        self.slots = max(limits.positions - int(forced.sum()), 0)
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
        return max(plans, key=lambda plan: ((plan.sizes * plan.free).any(), self._merit(plan)))

    def _merit(self, plan: Plan) -> float:
        """Its Sharpe ratio, less a little for idle capital: more of that buys no worse a mix."""
        pool = plan.pool
        if not (volatility := pool.volatility(plan.sizes)):
            return 0.0
        used = min(volatility / self.first.pool.volatility(self.first.targets.ideal), 1.0)
        return float(self._profit(plan) / volatility * used**IDLE_COST)

    def _profit(self, plan: Plan) -> float:
        pool = plan.pool
        conviction = pool.conviction * (1 + pool.limits.head_start * (pool.held > 0))
        return float(plan.sizes @ (pool.risk * conviction))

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
            self.judge.deployed_fraction(mix) if len(mix.members) else 0.0,
        )
        targets = aim(pool, shares[places], deployable)
        return Plan(allowed, pool, shares[places], deployable, targets, targets.sizes)

    def _spread(self, plan: Plan, slots: int) -> Plan:
        """Give the place of what a cap squeezes to an outsider, while that is a gain."""
        for _ in range(MOST_SWAPS):
            squeezed = plan.free & (plan.targets.capped < SQUEEZED * plan.targets.ideal)
            at_cap = squeezed & (plan.targets.capped >= plan.pool.cap * (1 - TOLERANCE))
            if not squeezed.any():
                break
            others = [
                self._plan(plan.allowed & ~self._crowd(plan, labels, squeezed & ~at_cap), slots)
                for setting, labels in self.constraints.labels.items()
                if setting != "max_weight" and (squeezed & ~at_cap).any()
            ]
            for place in plan.pool.places[at_cap]:
                others.append(
                    self._plan(plan.allowed & (np.arange(len(plan.allowed)) != place), slots)
                )
            other = max(others, key=self._merit, default=plan)
            if self._merit(other) <= self._merit(plan):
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
            deployable = self.judge.deployed_fraction(mix_of(pool, sizes * (plan.shares > 0)))
            if deployable and used <= deployable + EVIDENCE_SLACK:
                return replace(
                    plan,
                    deployable=min(plan.deployable, max(deployable, used)),
                )
        return replace(plan, sizes=pool.fixed)
