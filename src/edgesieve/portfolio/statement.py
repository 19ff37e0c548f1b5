"""What the sized portfolio uses of each limit, and what it could lose."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.portfolio.constraints import Constraints, Terms
from edgesieve.portfolio.search import Plan
from edgesieve.text import number, percent

BAD_MONTH = 1.645 / np.sqrt(12)  # annual volatilities by which one month in twenty falls short
STRESS = 0.5  # how far toward 1 stress moves each correlation
FULL = 0.995  # a limit that is used this far binds
# These limits are not the figure that the user set, so their labels say what they are.
BY_EVIDENCE = {
    "evidence": "the capital that it supports",
    "target_volatility": "the share that the evidence supports",
}


@dataclass(frozen=True)
class Usage:
    """One limit. Figures are counts, correlations, sizes for a `cap`, or else shares."""

    setting: str
    subject: str | None  # the strategy, group or symbol
    used: float
    limit: float
    binds: bool  # it is reached, or it stopped a holding short of its target

    @property
    def breached(self) -> bool:
        return self.used > self.limit + 1e-8

    @property
    def label(self) -> str:
        subject = self.subject or BY_EVIDENCE.get(self.setting)
        return f"{self.setting} ({subject})" if subject else self.setting

    def show(self, figure: float) -> str:
        if self.setting in ("max_positions", "cap"):
            return f"{figure:,g}"
        return number(figure) if self.setting == "max_correlation" else percent(figure, 1)


@dataclass(frozen=True)
class Scenario:
    """Shares are of capital. Without contracts or returns they are of the shrunk volatility."""

    correlations: str  # sample, shrunk, stressed or lockstep
    volatility: float
    bad_month: float
    bad_month_money: float | None
    margin_after: float | None  # as a share of the capital that the bad month leaves


@dataclass(frozen=True)
class Blocked:
    strategy: str
    why: str  # a clause
    capital: float | None  # at which it would fit; None where more capital would not help


@dataclass(frozen=True)
class Sizing:
    terms: Terms
    capital: float | None
    missing: tuple[str, ...]  # the settings that sizing in contracts lacks
    holdings_given: bool
    turnover: float | None  # one way: of capital, or for contracts of the larger book's risk
    margin: float | None  # money; None unless it is known for every holding
    volatility: float | None  # a share of capital, on the larger estimate
    limits: tuple[Usage, ...]
    scenarios: tuple[Scenario, ...]
    blocked: tuple[Blocked, ...]
    frozen: tuple[str, ...]

    def show(self, size: float | None) -> str:
        """A size of the roster's: a share of capital, or contracts."""
        if self.terms == "capital" or size is None:
            return percent(size, 1)
        return number(size, 4).rstrip("0").rstrip(".")

    @property
    def margin_share(self) -> float | None:
        return self.margin / self.capital if self.margin is not None and self.capital else None

    @property
    def usual(self) -> Scenario:
        """The worse of the sample and the shrunk estimate; there is none for cash."""
        return max(self.scenarios[:2], key=lambda scenario: scenario.volatility)

    @property
    def stressed(self) -> Scenario:
        return self.scenarios[2]

    @property
    def breaches(self) -> list[Usage]:
        return [usage for usage in self.limits if usage.breached]

    @property
    def binding(self) -> list[Usage]:
        return [usage for usage in self.limits if usage.binds and not usage.breached]


def usages(plan: Plan, weights: Floats) -> tuple[Usage, ...]:
    """The limits in force. Of the baskets: those that bind, and the fullest of each kind."""
    pool, sizes, limits = plan.pool, plan.sizes, plan.pool.limits
    held, names = (sizes > 0) | pool.forced, pool.labels["max_weight"]
    found: list[Usage] = []

    def add(
        setting: str, subject: str | None, used: float, limit: float, cut: bool = False
    ) -> None:
        binds = bool(cut or used >= FULL * limit > 0)
        found.append(Usage(setting, subject, float(used), float(limit), binds))

    add("max_positions", None, held.sum(), limits.positions)
    if held.sum() > 1:
        alike = np.where(np.triu(np.outer(held, held), 1), pool.alike, -2)
        pair = pool.places[list(np.unravel_index(alike.argmax(), alike.shape))]
        subject = " and ".join(str(names[place]) for place in pair)
        add("max_correlation", subject, alike.max(), limits.max_correlation)
    baskets, planned = pool.baskets, pool.weights(plan.targets.capped, plan.deployable)
    load, wanted = baskets.members @ weights, baskets.members @ planned
    shown = set()
    for row in np.argsort(-load.round(9), kind="stable"):
        (setting, subject), cap = baskets.names[row], baskets.caps[row]
        if load[row] and (setting not in shown or max(load[row], wanted[row]) >= FULL * cap):
            add(setting, subject, load[row], cap, wanted[row] >= FULL * cap)
            shown.add(setting)
    for row in np.flatnonzero(np.isfinite(pool.cap) & (sizes > 0)):
        cut = plan.targets.sizes[row] >= FULL * pool.cap[row]
        add("cap", names[pool.places[row]], sizes[row], pool.cap[row], cut)
    for arguments in _totals(plan, weights):
        add(*arguments)
    return tuple(found)


def _totals(plan: Plan, weights: Floats) -> list[tuple[str, None, float, float, bool]]:
    pool, sizes, targets = plan.pool, plan.sizes, plan.targets
    capital = pool.limits.capital if pool.terms == "contracts" else None
    totals, money = [], capital or 1.0
    if pool.terms == "capital" and (plan.deployable < 1 or sizes.sum() > 1 + 1e-8):
        totals.append(("evidence", None, sizes.sum(), plan.deployable, False))
    if np.isfinite(pool.budget):
        ceiling = targets.ceiling
        if capital:
            ceiling = min(weights.sum() or 1.0, plan.deployable) * pool.budget
        cut = pool.volatility(targets.sizes) >= FULL * targets.ceiling > 0
        totals.append(
            ("target_volatility", None, pool.volatility(sizes) / money, ceiling / money, cut)
        )
    if capital and pool.margin.any():
        cut = pool.posted(targets.sizes) >= FULL * pool.margin_limit
        setting = "max_margin" if pool.limits.max_margin else "capital"
        totals.append((setting, None, pool.posted(sizes) / money, pool.margin_limit / money, cut))
    return totals


def scenarios(pool: Constraints, sizes: Floats, margin: float | None) -> tuple[Scenario, ...]:
    """Margin gets no credit for offsets, so stress raises it only by shrinking the capital."""
    if not sizes.any():
        return ()
    risk, capital = sizes * pool.risk, None if pool.terms == "risk" else pool.limits.capital
    worse = np.clip(np.maximum(pool.sample, pool.shrunk), 0.0, 1.0)
    sample, shrunk = (pool.covariances @ sizes @ sizes).tolist()
    stressed = risk @ (worse + STRESS * (1 - worse)) @ risk
    variances = {
        "sample": sample,
        "shrunk": shrunk,
        "stressed": stressed,
        "lockstep": risk.sum() ** 2,
    }
    whole = {"capital": 1.0, "contracts": capital or 1.0, "risk": np.sqrt(shrunk)}[pool.terms]
    found = []
    for name, variance in variances.items():
        volatility = float(np.sqrt(max(variance, 0.0)) / whole)
        loss = max(float(BAD_MONTH * volatility - risk @ pool.expected / whole / 12), 0.0)
        after = margin / capital / (1 - loss) if margin and capital and loss < 1 else None
        found.append(Scenario(name, volatility, loss, loss * capital if capital else None, after))
    return tuple(found)


def turnover(constraints: Constraints, sizes: Floats) -> float | None:
    """One way: the larger of what is bought and what is sold, since cash is a position too."""
    if constraints.terms == "risk":
        return None
    change = sizes - constraints.held
    if constraints.terms == "contracts":
        whole = float(max(constraints.risk @ sizes, constraints.risk @ constraints.held))
        change = change * constraints.risk / (whole or 1.0)
    return round(float(np.abs(change).sum() + abs(change.sum())) / 2, 12)
