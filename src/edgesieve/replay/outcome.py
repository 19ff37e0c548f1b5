"""What a replay found. Every figure is out of sample, and Sharpe ratios are annual."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np

from edgesieve.arrays import Dates, Floats
from edgesieve.audit.parameter_stability import ParameterStability
from edgesieve.replay import own_rules
from edgesieve.result import FORMAT, plain
from edgesieve.settings import Settings
from edgesieve.stats.display import Displayed
from edgesieve.text import count, number
from edgesieve.universe import Basis

RISK = 0.1  # the annual volatility to which every rule is scaled, from what was known at the time
RULES = {
    "edgesieve": "edgesieve, with its cash",
    "mix": "edgesieve's mix, always deployed",
    "optimiser": "A shrunk mean-variance optimiser",
    "equal": "Equal weights",
    "top_sharpe": "Top Sharpes at inverse volatility",
    "dsr_gate": "DSR of 0.95 or more, equal weights",
}


@dataclass(frozen=True)
class Step:
    """One decision, and what came of it before the next. Undefined figures are NaN."""

    as_of: date  # the last date that it saw
    until: date  # the last date that it was held
    years: float  # for which it was held
    periods: int
    weights: dict[str, float]
    mix: dict[str, float]
    added: tuple[str, ...]
    dropped: tuple[str, ...]
    turnover: float  # the share of capital that moved, one way
    outcome: float  # the Sharpe ratio that the mix then had
    verdict: str = "none"
    deployed: float = 0.0
    best: str | None = None  # the strategy that ranked first
    forecast: float = np.nan  # of the mix
    low: float = np.nan
    high: float = np.nan
    naive_sharpe: float = np.nan
    result: float = np.nan  # of the mix, for up to a year, in the terms of the forecast's cone
    cone_low: float = np.nan  # the cone's 80% range for that result
    cone_high: float = np.nan


@dataclass(frozen=True)
class Performance:
    """One rule's stitched record after switching costs, at constant risk unless stated."""

    sharpe: float
    sharpe_error: float
    sharpe_as_weighted: float  # without scaling to constant risk; NaN for money P&L
    annual_return: float
    volatility: float
    max_drawdown: float
    turnover: float  # a year, one way, without the first purchase
    positions: float  # on average
    returns: Floats = field(repr=False)
    equity: Floats = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Replay(Displayed):
    """`rules` has an entry for each of `RULES`; its series run over `dates`."""

    dates: Dates
    steps: tuple[Step, ...]
    rules: dict[str, Performance]
    settings: Settings
    basis: Basis
    parameters: tuple[ParameterStability, ...] = ()  # where the roster gives variants' parameters
    column_labels: Mapping[str, Hashable] = field(default_factory=dict)  # the caller's own, by name

    @property
    def weights(self) -> dict[date, dict[Hashable, float]]:
        """Each decision's weights, by its date and the caller's own labels."""
        return {
            step.as_of: {
                self.column_labels.get(name, name): share for name, share in step.weights.items()
            }
            for step in self.steps
        }

    @property
    def calibration(self) -> dict[str, float]:
        """Mean `forecast` and `naive_sharpe`, the mix's `outcome`, and the share `covered`.

        A decision is covered if its result fell within the forecast's 80% cone.
        """
        made = [step for step in self.steps if not np.isnan(step.forecast)]
        years = [step.years for step in made]
        inside = [step.cone_low <= step.result <= step.cone_high for step in made]
        return {
            "forecast": float(np.average([step.forecast for step in made], weights=years)),
            "naive_sharpe": float(np.average([step.naive_sharpe for step in made], weights=years)),
            "outcome": self.rules["mix"].sharpe,
            "covered": float(np.mean(inside)),
        }

    @property
    def headline(self) -> str:
        """The outcome against the forecast, in one sentence."""
        figures = self.calibration
        return (
            f"Over {count(len(self.steps), 'decision')} from {self.dates[0]} to {self.dates[-1]}, "
            f"the mix earned {self.basis.a_ratio} of {number(figures['outcome'])} at constant "
            f"risk, against a forecast of {number(figures['forecast'])} and a naive figure of "
            f"{number(figures['naive_sharpe'])}."
        )

    @property
    def labels(self) -> dict[str, str]:
        """For each of `rules`."""
        return {name: RULES.get(name, own_rules.LABEL) for name in self.rules}

    @property
    def rules_in_words(self) -> str | None:
        """What `min_months` and `quit_drawdown` would have earned or cost, if either is set."""
        if not (free := self.rules.get(own_rules.WITHOUT)):
            return None
        ours, years = self.rules["edgesieve"], sum(step.years for step in self.steps)
        return own_rules.in_words(ours.returns, free.returns, years, self.settings)

    def to_dict(self) -> dict[str, Any]:
        """The document that `replay --json` prints."""
        settings = self.settings
        document: dict[str, Any] = plain(
            {
                "format": FORMAT,
                "headline": self.headline,
                "rules_in_words": self.rules_in_words,
                "every_months": settings.replay_every,
                "window_years": settings.replay_window,
                "switching_cost": settings.switching_cost,
                "risk": RISK,
                "calibration": self.calibration,
                "rules": self.rules,
                "parameters": self.parameters,
                "steps": self.steps,
                "dates": self.dates,
            }
        )
        return document

    def __repr__(self) -> str:
        return f"<Replay: {self.headline}>"
