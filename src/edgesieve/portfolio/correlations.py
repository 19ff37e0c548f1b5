"""What can be believed of the candidates' correlations."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.stats.correlation import pairwise, positive_definite
from edgesieve.stats.shrinkage import shrink

UNKNOWN_CORRELATION = 0.3  # the least that is assumed of a pair that was never seen together
OVERLAP_TO_TRUST = 6  # periods at which that assumption and the data count equally


@dataclass(frozen=True)
class Correlations:
    """Strategies x strategies."""

    sample: Floats  # on each pair's common periods; NaN where there are too few
    shrunk: Floats  # positive definite
    overlap: Floats

    @property
    def larger(self) -> Floats:
        return np.asarray(np.fmax(self.sample, self.shrunk))


def correlations(values: Floats) -> Correlations:
    """Each pair is shrunk toward the mean pair, the further the less the two overlap."""
    sample, overlap = pairwise(values, values)
    np.fill_diagonal(sample, 1.0)
    known = ~np.isnan(sample) & ~np.eye(len(sample), dtype=bool)
    mean = float(np.average(sample[known], weights=overlap[known])) if known.any() else 0.0
    estimate = np.full_like(sample, mean)
    if known.any():
        fisher = np.arctanh(np.clip(np.append(sample[known], mean), -0.9999, 0.9999))
        estimate[known] = np.tanh(shrink(fisher[:-1], 1 / (overlap[known] - 3), fisher[-1]))
    doubt = 1 / (1 + (np.where(known, overlap, 0) / OVERLAP_TO_TRUST) ** 2)
    estimate += doubt * np.maximum(max(mean, UNKNOWN_CORRELATION) - estimate, 0.0)
    np.fill_diagonal(estimate, 1.0)
    return Correlations(sample, positive_definite(estimate), overlap)
