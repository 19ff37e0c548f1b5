"""The composite score: the edge that a strategy is expected to have, discounted by the four tests.

    worth = expected edge x (1 + the mean of the four tests) / 2        score = worth / (1 + worth)

The tests discount and do not veto. In a large universe nearly every record fails some of them, and
it can still be what a portfolio lacks.
"""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats

UNKNOWN_PBO = 0.5
CLEAR_LOSER = -1.0  # standard errors; such a record scores zero, even if it would hedge the others


@dataclass(frozen=True)
class Scores:
    score: Floats
    haircut_factor: Floats  # the share of the Sharpe ratio that the haircut leaves
    pbo_factor: float  # 1 - PBO


def composite(
    *,
    expected_edge: Floats,
    sharpe: Floats,
    error: Floats,
    dsr: Floats,
    stability: Floats,
    haircut_sharpe: Floats,
    pbo: float | None,
) -> Scores:
    """`expected_edge` is annual; `sharpe`, its `error` and `haircut_sharpe` share any one unit."""
    haircut_factor = np.maximum(haircut_sharpe, 0.0) / np.where(sharpe > 0, sharpe, np.inf)
    pbo_factor = 1 - (UNKNOWN_PBO if pbo is None else pbo)
    tests = (dsr + stability + haircut_factor + pbo_factor) / 4
    worth = (sharpe > CLEAR_LOSER * error) * expected_edge * (1 + tests) / 2
    return Scores(worth / (1 + worth), haircut_factor, pbo_factor)
