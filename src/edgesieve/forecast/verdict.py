"""How much of the capital the evidence justifies."""

from typing import Literal

import numpy as np

from edgesieve.arrays import Floats

Verdict = Literal["strong", "weak", "none"]
VERDICTS = ("none", "weak", "strong")

WORTHWHILE_SHARPE = 0.2  # a portfolio "has an edge" if its true annual Sharpe ratio is above this
# Monthly reruns are repeated looks at the same luck, so "strong" takes more than the usual 95%.
STRONG = 0.98
WEAK = 0.5
WEAK_DEPLOYS = (0.3, 0.8)  # from the least to the most evidence that is still "weak"


def edge_probability(sharpe_draws: Floats) -> float:
    return float(np.mean(sharpe_draws > WORTHWHILE_SHARPE))


def deployed_fraction(probability: float) -> float:
    """The share of capital to deploy: none below even odds, and all only on strong evidence."""
    if probability >= STRONG:
        return 1.0
    return float(np.interp(probability, [WEAK, STRONG], WEAK_DEPLOYS, left=0.0))


def verdict(probability: float) -> Verdict:
    return "strong" if probability >= STRONG else "weak" if probability >= WEAK else "none"
