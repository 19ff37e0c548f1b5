"""The composite score."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats

UNKNOWN_PBO = 0.5


@dataclass(frozen=True)
class Scores:
    score: Floats  # DSR x stability x the two factors below
    haircut_factor: Floats
    pbo_factor: float


def composite(
    sharpe: Floats, dsr: Floats, stability: Floats, haircut_sharpe: Floats, pbo: float | None
) -> Scores:
    """The haircut discounts and does not veto, since it is zero for almost everything."""
    positive = sharpe > 0
    haircut_factor = (1 + haircut_sharpe / np.where(positive, sharpe, 1.0)) / 2
    pbo_factor = 1 - (UNKNOWN_PBO if pbo is None else pbo) / 2
    score = positive * dsr * stability * haircut_factor * pbo_factor
    return Scores(score, haircut_factor, pbo_factor)
