"""Strategies that move together are lucky together, so each one's luck shows in its neighbours.

The posterior takes every record's luck to be its own. This corrects it, to first approximation, for
the correlations among the candidates: one that did well while its neighbours did not deserves more
credit than one that only rose with them.
"""

import numpy as np
import polars as pl

from edgesieve.arrays import Floats, Ints

TRUSTED = 0.7  # of the correction: neighbours share some of their edge too, and not only luck
LEAST_SHRINKAGE = 0.1


def correction(table: pl.DataFrame, correlation: Floats, cluster: Ints) -> Floats:
    """What to add to each candidate's `expected_sharpe`. Near-copies get that of their first."""
    columns = ("sharpe", "sharpe_error", "smoothing", "expected_sharpe", "expected_error")
    _, first, idea = np.unique(cluster, return_index=True, return_inverse=True)
    sharpe, error, smoothing, expected, doubt = table[first].select(columns).to_numpy().T
    known, added = ~np.isnan(expected), np.zeros(len(first))
    if known.any():
        error = (error / smoothing)[known]
        luck = (sharpe / smoothing - expected)[known] / error  # in standard errors
        # Each is as a normal observation, with this share of its variance from luck.
        share = np.clip(1 - (doubt[known] / error) ** 2, LEAST_SHRINKAGE, 1.0)
        luck -= share * luck.sum() / share.sum()  # the posterior knows the luck that all share
        shared = correlation[np.ix_(first[known], first[known])]
        jointly = shared @ np.linalg.solve(shared + np.diag(1 / share - 1), luck / share)
        added[known] = TRUSTED * error * (luck - jointly)
    return added[idea]
