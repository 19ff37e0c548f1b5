"""The rival that a quant would write: shrunk Sharpe ratios and correlations, then mean-variance."""

import numpy as np

from edgesieve.arrays import Bools, Floats
from edgesieve.portfolio.mix import best_risks, capped, forward_selection
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.settings.limits import Limits
from edgesieve.stats.describe import unit_columns
from edgesieve.stats.shrinkage import james_stein

MOST_COMPARED = 300
SHRINKAGE = 0.2  # of each correlation, toward the mean pair


def optimiser(scored: ScoredUniverse, allowed: Bools, limits: Limits, in_money: bool) -> Floats:
    """For each scored strategy: its share of capital or, for money P&L, of risk."""
    sharpe = james_stein(scored.sample.sharpe, 1 / scored.sample.observations)
    best = np.flatnonzero(allowed)[np.argsort(-sharpe[allowed], kind="stable")[:MOST_COMPARED]]
    shares = np.zeros(len(sharpe))
    if not len(best):
        return shares
    units = unit_columns(scored.panel.take(best))
    sample, others = units.T @ units, ~np.eye(len(best), dtype=bool)
    mean = max(sample[others].sum() / max(others.sum(), 1), 0.0)
    shrunk = np.where(others, sample + SHRINKAGE * (mean - sample), 1.0)
    clash, everyone = (sample > limits.max_correlation) | ~others, np.ones(len(best), bool)
    members = forward_selection(sharpe[best], shrunk, clash, everyone, limits.positions)
    members, risk = best_risks(sharpe[best], shrunk, members)
    held = best[members]
    shares[held] = capped(
        risk / (1.0 if in_money else scored.sample.deviation[held]), limits.max_weight
    )
    return shares
