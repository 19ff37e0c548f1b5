"""The one bet that records share, such as the market: their first principal component."""

import numpy as np

from edgesieve.arrays import Floats, Ints
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.stats.describe import unit_columns

MOST_COMPARED, FEW_BEST = 200, 10
LEAST_SHARE = 0.08  # of the records' variance; below it they share no bet worth the name
LEAST_EXPLAINED = 0.4  # of the best records' Sharpe ratios; with less, little rests on the bet
MARKET_SHARPE = 1.0  # annual; what a bet earns beyond this, and a standard error, is not a market's


def shared_premium(scored: ScoredUniverse) -> Floats | None:
    """For each record, the mean per period that its exposure to a shared bet explains.

    The bet is that of all the records, or of the few best. None where they share none.
    """
    strategies = scored.panel.strategies
    spread = np.arange(0, strategies, -(-strategies // MOST_COMPARED))
    best = few_best(scored)
    found = [premium for some in (spread, best) if (premium := _premium(scored, some)) is not None]
    explained = [(mean / scored.sample.deviation)[best].sum() for mean in found]
    if not found or max(explained) <= LEAST_EXPLAINED * scored.sample.sharpe[best].sum():
        return None
    return found[int(np.argmax(explained))]


def few_best(scored: ScoredUniverse) -> Ints:
    t_ratio = scored.estimates.sharpe / scored.estimates.error
    return np.sort(np.argsort(-t_ratio, kind="stable")[:FEW_BEST])


def _premium(scored: ScoredUniverse, some: Ints) -> Floats | None:
    panel, sample = scored.panel, scored.sample
    if len(some) < 2:
        return None
    units = unit_columns(panel.take(some))
    eigenvalues, vectors = np.linalg.eigh(units.T @ units)
    largest, direction = eigenvalues[-1], vectors[:, -1]
    # Marchenko and Pastur's edge, and a margin that noise rarely passes.
    by_chance = (1 + (np.sqrt(len(some)) + 1) / np.sqrt(np.median(sample.observations))) ** 2
    if largest <= by_chance or (largest - 1) / (len(some) - 1) < LEAST_SHARE:
        return None
    bet = units @ direction / np.sqrt(largest)
    correlation = np.concatenate(panel.map(lambda values: _correlations(values, bet)))
    sharpe = sample.sharpe[some] @ correlation[some] / (correlation[some] @ correlation[some])
    most = MARKET_SHARPE / np.sqrt(scored.periods_per_year) + 1 / np.sqrt(panel.periods)
    return np.asarray(correlation * np.clip(sharpe, -most, most) * sample.deviation)


def _correlations(values: Floats, bet: Floats) -> Floats:
    """With a centred series of length one, on each record's own dates."""
    return np.asarray(bet @ unit_columns(values) / np.sqrt(bet**2 @ ~np.isnan(values) + 1e-12))
