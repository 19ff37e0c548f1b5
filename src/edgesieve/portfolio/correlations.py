"""What can be believed of the candidates' correlations."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from edgesieve.arrays import Floats, Ints
from edgesieve.stats.correlation import pairwise, positive_definite
from edgesieve.stats.describe import centre
from edgesieve.stats.shrinkage import shrink
from edgesieve.universe import Universe

DRIFT = 0.03  # correlations change, so even a certain one is moved this far toward the mean pair
ALMOST_ONE = 0.99
BACKTEST_YEARS = 10
UNKNOWN_CORRELATION = 0.3  # the least that is assumed of a pair that was never seen together
OVERLAP_TO_TRUST = 6  # periods at which that assumption and the data count equally


@dataclass(frozen=True)
class Correlations:
    """Strategies x strategies."""

    sample: Floats  # on each pair's common periods; NaN where there are too few
    shrunk: Floats  # positive definite
    overlap: Floats  # the periods that the shrunk estimate is worth

    @property
    def observed(self) -> Floats:
        """The sample, with the shrunk estimate where there is none."""
        return np.where(np.isnan(self.sample), self.shrunk, self.sample)

    @property
    def larger(self) -> Floats:
        return np.asarray(np.fmax(self.sample, self.shrunk))


def correlations(universe: Universe, columns: Ints) -> Correlations:
    """Each pair is shrunk toward what the themes imply, the further the less the two overlap."""
    values = universe.values[:, columns]
    sample, overlap = pairwise(values, values)
    np.fill_diagonal(sample, 1.0)
    seen = sample
    if universe.backtest is not None:
        # The evidence alone gets up to half of the weight. The longer record includes it too.
        longer, length = pairwise(*[with_backtest(universe, columns)] * 2)
        weight = np.where(
            np.isnan(sample), 0.0, overlap / (overlap + universe.periods_per_year) / 2
        )
        seen = np.where(np.isnan(longer), sample, longer + weight * np.nan_to_num(sample - longer))
        overlap = 1 / (weight**2 / np.maximum(overlap, 1) + (1 - weight**2) / np.maximum(length, 1))
    return Correlations(sample, _shrunk(seen, overlap), overlap)


def _shrunk(seen: Floats, overlap: Floats) -> Floats:
    known = ~np.isnan(seen) & ~np.eye(len(seen), dtype=bool)
    estimate, mean = np.zeros_like(seen), 0.0
    if (upper := np.triu(known)).any():
        periods = np.maximum(overlap, 4)
        mean = float(np.average(seen[upper], weights=periods[upper]))
        typical = float(np.median(periods[upper]))
        departures = np.where(known, seen - mean, 0.0) * np.minimum(periods / typical, 1.0)
        estimate = mean + _themes(departures, 1 - mean, typical)
        pairs, target = np.arctanh(np.clip([seen[upper], estimate[upper]], -ALMOST_ONE, ALMOST_ONE))
        estimate[upper] = np.tanh(target + shrink(pairs - target, 1 / (periods[upper] - 3), 0.0))
        estimate = np.triu(estimate) + np.triu(estimate, 1).T
    estimate += DRIFT * (mean - estimate)
    doubt = 1 / (1 + (np.where(known, overlap, 0) / OVERLAP_TO_TRUST) ** 2)
    estimate += doubt * np.maximum(max(mean, UNKNOWN_CORRELATION) - estimate, 0.0)
    np.fill_diagonal(estimate, 1.0)
    return positive_definite(estimate)


def _themes(departures: Floats, own: float, periods: float) -> Floats:
    """The part of the pairs' departures from the mean pair that shared bets explain.

    These are the principal components that noise in so many periods could not give (Marchenko and
    Pastur 1967), less the size that noise adds to them.
    """
    ratio = len(departures) / periods
    floor = own * (2 * np.sqrt(ratio) + ratio)
    values, vectors = eigh(departures, subset_by_value=(floor, np.inf), check_finite=False)
    off_diagonal = np.maximum(1 - (vectors**4).sum(0), 0.5)  # the share of each that pairs show
    return np.asarray(vectors * ((values - own * ratio) / off_diagonal) @ vectors.T)


def with_backtest(universe: Universe, columns: Ints) -> Floats:
    """The records from ten years before the first evidence, each year at the same volatility.

    A backtest knows how strategies move together and how they fall, though not what they earn. Its
    money volatility drifts with the price level, so that its years would otherwise weigh unequally.
    """
    values, per_year = _centred(universe.values[:, columns]), universe.periods_per_year
    first = int(np.isnan(values).all(1).argmin())
    if universe.backtest is not None:
        values = np.where(np.isnan(values), _centred(universe.backtest[:, columns]), values)
    values = values[max(first - BACKTEST_YEARS * per_year, 0) :]
    starts = np.arange(0, len(values), max(per_year, 24))
    squares, counts = np.add.reduceat([np.nan_to_num(values) ** 2, ~np.isnan(values)], starts, 1)
    usual = squares.sum(0) / np.maximum(counts.sum(0), 1)
    scale = np.sqrt((squares + usual * 6) / (counts + 6)) + 1e-300
    return np.asarray(values / np.repeat(scale, np.diff(starts, append=len(values)), 0))


def _centred(values: Floats) -> Floats:
    return values - centre(values)[2]
