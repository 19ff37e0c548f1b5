"""Edges die: the chance that each strategy's edge has ended, and what is left if it has.

The posterior knows each record's true Sharpe ratio m, averaged over its whole length. If the edge
ended after a share u of the record and left d, the ratio before that date exceeds the ratio after
it by (m - d) / u; if it lives, by nothing. That fall is independent of the record's own ratio, so
selection on the whole record does not flatter it. How often edges end is learnt from them all.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import softmax

from edgesieve.arrays import Floats, Ints
from edgesieve.forecast.priors import ENDED_MEAN, ENDED_SPREAD, HAZARD
from edgesieve.scoring.screen import ScoredUniverse

YEARS_AGO = np.array(
    [0.12, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 5, 6.5, 8, 10, 13, 17, 22, 30, 45]
)
EARLIEST = 0.1  # share of the record; an edge that ended sooner never showed
HAZARD_NORMALS = np.linspace(-2.5, 3.5, 9)
HAZARDS = HAZARD.at(HAZARD_NORMALS)


@dataclass(frozen=True)
class Splits:
    """Each record, cut in two at dates on which its edge may have ended: dates x strategies."""

    before: Floats  # the share of the record, u
    years: Floats  # that pass between the date before and this one
    fall: Floats  # the annual Sharpe ratio before, less that after
    storminess: Floats  # how many times its usual variance the fall has

    def take(self, strategies: Ints | slice) -> "Splits":
        return Splits(*(part[:, strategies] for part in vars(self).values()))


def splits(scored: ScoredUniverse) -> Splits:
    per_year, periods = scored.periods_per_year, scored.panel.periods
    starts = np.unique(np.maximum(periods - np.ceil(YEARS_AGO * per_year).astype(int), 0))
    parts = scored.panel.map(partial(_block_sums, starts=np.union1d(0, starts)))
    blocks = np.concatenate(parts, axis=2)
    before = blocks.cumsum(1)
    after = before[:, -1:] - before
    (early, early_variance), (late, late_variance) = (_mean(part) for part in (before, after))
    share, variance = before[0] / before[0, -1], scored.sample.deviation**2
    to_annual = np.sqrt(per_year / variance) / scored.smoothing
    # A fall is less telling in a stormy stretch, and never more so in a calm one.
    stormy = np.maximum(((1 - share) * early_variance + share * late_variance) / variance, 1.0)
    return Splits(share, blocks[0] / per_year, (early - late) * to_annual, stormy)


def _mean(sums: Floats) -> tuple[Floats, Floats]:
    mean, square = sums[1:] / np.maximum(sums[0], 1)
    return mean, square - mean**2


def _block_sums(values: Floats, *, starts: Ints) -> Floats:
    known = np.nan_to_num(values)
    return np.add.reduceat([~np.isnan(values), known, known**2], starts, axis=1)


class Endings:
    """What some records say about the end of their edges, if they ever had one.

    `mean` and `variance` are those of m, and `error` is that of the observed ratio.
    """

    def __init__(self, splits: Splits, error: Floats, mean: Floats, variance: Floats) -> None:
        share = np.maximum(splits.before, EARLIEST)
        precision = share * (1 - share) / error**2 / splits.storminess  # zero at the record's end
        surprise = splits.fall - (mean - ENDED_MEAN) / share
        widening = 1 + precision * (variance + ENDED_SPREAD**2) / share**2
        log_ratio = (precision * (splits.fall**2 - surprise**2 / widening) - np.log(widening)) / 2
        self.support = (
            np.exp(np.minimum(log_ratio, 50)) * splits.years * (splits.before >= EARLIEST)
        )
        self.left = ENDED_MEAN - ENDED_SPREAD**2 / share * precision / widening * surprise
        self.left_variance = ENDED_SPREAD**2 - ENDED_SPREAD**4 / share**2 * precision / widening
        self.years = splits.years.sum(0)
        self.years_ago = self.years - splits.years.cumsum(0) + splits.years / 2
        # Hazards x strategies: of an edge that has ended, against one that lives.
        self.odds = np.array([rate * self._by_date(rate).sum(0) for rate in HAZARDS])

    def _by_date(self, hazard: float) -> Floats:
        return np.asarray(self.support * np.exp(hazard * self.years_ago))

    def hazards(self, real: Floats, weight: Floats) -> Floats:
        """The probability of each of `HAZARDS`. `real` is each strategy's chance of ever having had
        an edge, and `weight` how much of an independent witness it is."""
        lasting = np.exp(-np.outer(HAZARDS, self.years * (1 - EARLIEST)))
        fit = np.log(1 - real + real * lasting * (1 + self.odds) + 1e-300) @ weight
        return np.asarray(softmax(fit - HAZARD_NORMALS**2 / 2))

    def given(self, hazards: Floats) -> Floats:
        """Rows: the chance that each edge has ended, and the mean and deviation of what is left."""
        when = self._by_date(float(hazards @ HAZARDS))
        left, square = (when * [self.left, self.left**2 + self.left_variance]).sum(1) / when.sum(0)
        return np.array([hazards @ (self.odds / (1 + self.odds)), left, np.sqrt(square - left**2)])
