"""Integrates out what is unknown about the trials, for every trial count at once.

Adaptive multiple importance sampling (Cornuet et al. 2012), on fixed and evenly spread points. So
the result depends on no seed, and changes smoothly with the stated count.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

from edgesieve.arrays import Floats
from edgesieve.forecast import priors
from edgesieve.forecast.selection_bias import Survivors
from edgesieve.stats.correlation import Dependence

POINTS_PER_UNKNOWN = 48  # in each round
MOST_ROUNDS = 7
ENOUGH_POINTS = 100  # effective ones, at each of the counts below
AIMED_AT = priors.search_sizes(np.array([0.0, 1.2, 2.5, 5.0]))


@dataclass(frozen=True)
class Sample:
    """Points for one of `priors.HYPOTHESES`."""

    normals: Floats  # points x unknowns, for `priors.population`
    log_weight: Floats  # apart from the size of the search
    by_search: Floats  # points x sizes of search, as `Survivors.likelihood` gives it
    power: float  # of the likelihood

    def log_weights(self, search_sizes: Floats) -> Floats:
        """Points x counts. Each column's exponentials sum to the hypothesis' evidence."""
        likelihood = np.maximum(self.by_search @ search_sizes, 1e-300)
        return np.asarray(self.log_weight[:, None] + self.power * np.log(likelihood))


def normalised(log_weights: Floats) -> tuple[Floats, Floats]:
    """Columns of weights that sum to 1, and the logarithm of what each summed to."""
    top = log_weights.max(0)
    weights = np.exp(log_weights - top)
    return weights / weights.sum(0), top + np.log(weights.sum(0))


def sample(survivors: Survivors, edges: priors.Edges | None, shared: Dependence) -> Sample:
    unknowns = 6 if edges else 3
    # Ideas that are correlated in groups say less than as many independent ones.
    power = 1 / (1 + (survivors.count - 1) * shared.mean_cube)
    proposals = [(np.zeros(unknowns), 1.3 * np.eye(unknowns))]
    rounds = []
    for points in _points(unknowns):
        new = proposals[-1][0] + points @ proposals[-1][1].T
        rounds.append((new, *survivors.likelihood(priors.population(new, edges, shared))))
        normals, fit, by_search = map(np.concatenate, zip(*rounds, strict=True))
        offered = [
            -0.5 * (((normals - centre) @ np.linalg.inv(root).T) ** 2).sum(1)
            - np.log(np.diag(root)).sum()
            for centre, root in proposals
        ]
        log_weight = power * fit - 0.5 * (normals**2).sum(1) - normalised(np.array(offered))[1]
        found = Sample(normals, log_weight - np.log(len(points)), by_search, power)
        weights = normalised(found.log_weights(AIMED_AT))[0]
        effective = 1 / (weights**2).sum(0)
        if effective.min() >= ENOUGH_POINTS:
            break
        weight = weights @ (1 / effective) / (1 / effective).sum()  # most where points are fewest
        centre = weight @ normals
        scatter = (normals - centre).T * weight @ (normals - centre)
        floor = np.eye(unknowns) * (weight @ weight) / 2
        proposals.append((centre, np.linalg.cholesky(1.3 * scatter + floor)))
    return found


@cache
def _points(unknowns: int) -> Floats:
    """Rounds x points x unknowns of standard normals, from a Kronecker sequence."""
    steps = np.sqrt([2, 3, 5, 7, 11, 13][:unknowns])
    uniform = np.outer(np.arange(MOST_ROUNDS * POINTS_PER_UNKNOWN * unknowns) + 0.5, steps) % 1
    return np.asarray(ndtri(uniform).reshape(MOST_ROUNDS, -1, unknowns))
