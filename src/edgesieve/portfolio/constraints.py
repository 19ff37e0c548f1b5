"""What the settings and the roster allow, as arrays.

A *size* is in these terms: a share of capital for returns, contracts for money P&L, or a
share of risk for money P&L that lacks `capital` or `target_volatility`.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal

import numpy as np

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.portfolio.candidates import Candidates
from edgesieve.settings.limits import Limits

Terms = Literal["capital", "contracts", "risk"]

TOLERANCE = 1e-9
# Each of these settings caps the summed weight of the strategies that share a value in its column.
BASKETS = {"max_weight": "strategy", "max_group_weight": "group", "max_symbol_weight": "symbol"}


@dataclass(frozen=True)
class Baskets:
    """The caps on weight, a row for each."""

    names: list[tuple[str, str]]  # the setting, and the strategy, group or symbol
    members: Floats  # baskets x strategies, 0 or 1
    caps: Floats


@dataclass(frozen=True)
class Constraints:
    """Each array has a value for each strategy: all the candidates, or those that `take` kept."""

    limits: Limits
    terms: Terms
    labels: dict[str, list[str | None]]  # of the candidates, for each setting in force in `BASKETS`
    places: Ints  # among the candidates
    risk: Floats  # the annual volatility of a size of one
    conviction: Floats  # the annual Sharpe ratio that the choice counts on
    expected: Floats  # the annual profit that the forecast expects, for one unit of `risk`
    held: Floats
    forced: Bools  # pinned, or frozen for want of data
    fixed: Floats  # the size of what is forced; zero for the others
    cap: Floats
    step: Floats  # zero unless the terms are contracts
    margin: Floats  # likewise; also zero where it is not known
    sample: Floats  # correlations; the shrunk one stands in where a pair overlaps too little
    shrunk: Floats
    alike: Floats  # the correlations that `max_correlation` bounds: beyond any benchmark

    def take(self, rows: Ints) -> "Constraints":
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        for name, part in parts.items():
            if isinstance(part, np.ndarray):
                parts[name] = part[np.ix_(*[rows] * part.ndim)]
        return Constraints(**parts)

    @property
    def budget(self) -> float:
        """The annual volatility allowed at full deployment, in the unit of `risk`."""
        target, capital = self.limits.target_volatility, self.limits.capital
        if self.terms == "risk" or target is None:
            return np.inf
        return target * capital if capital and self.terms == "contracts" else target

    def posted(self, sizes: Floats) -> float:
        """The margin that these sizes need."""
        return float(self.margin @ sizes)

    @property
    def margin_limit(self) -> float:
        """Nobody can post more than their capital, whatever the settings."""
        return (self.limits.max_margin or 1.0) * (self.limits.capital or np.inf)

    @cached_property
    def baskets(self) -> Baskets:
        rows: dict[tuple[str, str], Floats] = {}
        for setting, labels in self.labels.items():
            for column, place in enumerate(self.places):
                if (label := labels[place]) is not None:
                    rows.setdefault((setting, label), np.zeros(len(self.places)))[column] = 1.0
        members = np.array(list(rows.values())).reshape(len(rows), len(self.places))
        caps = np.array([getattr(self.limits, setting) for setting, _ in rows])
        return Baskets(list(rows), members, caps)

    @cached_property
    def covariances(self) -> Floats:
        """The sample and the shrunk estimate.

        Pairwise correlations need not fit together. Dropping their negative eigenvalues can only
        raise a portfolio's variance.
        """
        eigenvalues, vectors = np.linalg.eigh(self.sample)
        sample = self.sample - (vectors * np.minimum(eigenvalues, 0.0)) @ vectors.T
        return np.array([sample, self.shrunk]) * np.outer(self.risk, self.risk)

    def volatility(self, sizes: Floats) -> float:
        """Annual, on the larger of the two estimates."""
        return float(np.sqrt(max((self.covariances @ sizes @ sizes).max(), 0.0)))

    def shares(self, sizes: Floats) -> Floats:
        """Of the summed volatility; all zero for cash."""
        risk = sizes * self.risk
        return risk / (risk.sum() or 1.0)

    def allowance(self, sizes: Floats, rows: Bools | slice = slice(None)) -> float:
        """The most that can be deployed in these contracts before a basket is over its cap."""
        load = self.baskets.members[rows] @ self.shares(sizes) / self.baskets.caps[rows]
        return 1 / float(load.max(initial=1.0))

    def weights(self, sizes: Floats, deployable: float) -> Floats:
        """For contracts, the deployed share of the budget times each one's share of the risk."""
        if self.terms != "contracts":
            return sizes
        used = min(self.volatility(sizes) / self.budget, 1.0)
        return max(min(deployable, self.allowance(sizes)), used) * self.shares(sizes)


def terms_of(unit: str, limits: Limits) -> Terms:
    if unit == "return":
        return "capital"
    return "contracts" if limits.capital and limits.target_volatility else "risk"


def build_constraints(candidates: Candidates, limits: Limits) -> Constraints:
    table, terms = candidates.table, terms_of(candidates.unit, limits)
    held, cap, step, margin = (table[name].to_numpy() for name in ("held", "cap", "step", "margin"))
    sized, in_contracts = terms != "risk", terms == "contracts"
    correlation, forced = candidates.correlation, candidates.forced > 0
    # Without a budget, contracts cannot be turned into a share of it.
    nominal = min(limits.max_weight, 1 / max(limits.positions, int(forced.sum())))
    return Constraints(
        limits=limits,
        terms=terms,
        labels={
            name: table[key].to_list() for name, key in BASKETS.items() if getattr(limits, name)
        },
        places=np.arange(len(table)),
        risk=candidates.volatility if sized else np.ones(len(table)),
        conviction=candidates.conviction * candidates.own_risk,
        expected=table["expected_sharpe"].fill_null(0.0).to_numpy() * candidates.own_risk,
        held=np.nan_to_num(held) * sized,
        forced=forced,
        fixed=candidates.forced if sized else np.where(forced, nominal, 0.0),
        cap=np.where(np.isnan(cap) | (not sized), np.inf, cap),
        step=step * in_contracts,
        margin=np.nan_to_num(margin) * in_contracts,
        sample=correlation.observed,
        shrunk=correlation.shrunk,
        alike=candidates.own_correlation.larger,
    )
