"""The series behind the charts of PBO, small whatever the number of splits."""

from dataclasses import dataclass, replace

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.stats.cscv import Dominance, Overfitting

SPLITS_SHOWN = 1500


@dataclass(frozen=True)
class CrossValidation:
    """Sharpe ratios are annual."""

    logit_edges: Floats  # of a histogram; zero, the median rank, is one of them
    logit_shares: Floats  # each bin includes its right edge, so those left of zero sum to PBO
    sharpe_in: Floats  # the winners of some evenly spaced splits
    sharpe_out: Floats
    dominance: Dominance  # against all strategies pooled


def cross_validation(result: Overfitting, periods_per_year: int) -> CrossValidation:
    annual, pooled = np.sqrt(periods_per_year), result.dominance["pooled"]
    reach = max(float(np.abs(result.logits).max()), 1.0) * 1.001
    shares = np.histogram(-result.logits, np.arange(-10, 11) * reach / 10)[0][::-1] / len(
        result.logits
    )
    shown = slice(None, None, -(-len(result.logits) // SPLITS_SHOWN))
    return CrossValidation(
        np.arange(-10, 11) * reach / 10,
        shares,
        result.sharpe_in[shown] * annual,
        result.sharpe_out[shown] * annual,
        replace(pooled, sharpe=pooled.sharpe * annual),
    )
