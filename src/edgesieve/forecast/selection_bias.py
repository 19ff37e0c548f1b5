"""How likely the survivors' Sharpe ratios are, given that others were tried and dropped.

Nobody says why a trial was dropped, and it matters. If it was for this very record, the survivors
are a tail and must be judged as one. If it was for an earlier backtest, they are a fair sample. If
it was for part of this record, as when a shortlist is kept for a year, they are in between. Or each
survivor won a search of its own, a large one for some and a small one or none for the others: the
winners then stand out from the rest, and it means nothing. Each account gets a prior weight and the
data decide. The number of trials that were dropped for this record is uncertain too, from all of
them down to none.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, log_ndtr, logsumexp, ndtr

from edgesieve.arrays import Floats

# The prior of separate searches, with an edge and without: people search on where none is found.
OWN_SEARCHES = (0.1, 0.4)
# The other accounts share the rest. A soft cut is on the Sharpe ratio plus this many errors of
# noise, as if it had been made on 80%, 50% or 20% of the record.
CUT_ON_SHARPE, CUT_ON_T_RATIO, NO_CUT = 0.45, 0.1, 0.2
SOFT_CUTS = {0.5: 0.1, 1.0: 0.1, 2.0: 0.05}
SEARCH_SIZES = 5  # below the mean size, and again from it up
T_RATIO_BIN = 0.15
ALL_RACED = 0.7  # prior probability, given a cut, that every stated trial faced it
SOFT_CUT_STEPS = np.linspace(-2.0, 3.5, 12)  # in spreads of the statistic, under no skill
_NODES, _WEIGHTS = np.polynomial.laguerre.laggauss(3)


@dataclass(frozen=True)
class Population:
    """Sets of assumptions about all trials, as columns. A trial's observed annual Sharpe ratio is
    its true one, plus its standard error times (`shock` + `noise` x a standard normal)."""

    share: Floats  # of trials with an edge
    mean: Floats  # of their true annual Sharpe ratios
    spread: Floats
    drag: Floats  # the true Sharpe ratio of the others: zero, or below it for costs
    shock: Floats
    noise: Floats

    def components(self, error: Floats) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
        """The mean and variance of an observed ratio: without an edge, and with one."""
        shift, variance = self.shock * error, (self.noise * error) ** 2
        return (self.drag + shift, variance), (self.mean + shift, variance + self.spread**2)

    def log_densities(self, sharpe: Floats, error: Floats) -> tuple[Floats, Floats]:
        """Of having no edge and showing this ratio, and of having one and showing it."""
        with np.errstate(divide="ignore"):
            priors = np.log1p(-self.share), np.log(self.share)
        plain, edge = (
            prior - 0.5 * ((sharpe - mean) ** 2 / variance + np.log(variance))
            for prior, (mean, variance) in zip(priors, self.components(error), strict=True)
        )
        return plain, edge

    def above(self, cut: Floats, error: Floats, softness: float = 0.0) -> Floats:
        """The probability that a trial's ratio, plus so many errors of noise, is above the cut."""
        plain, edge = (
            ndtr((mean - cut) / np.sqrt(variance + (softness * error) ** 2))
            for mean, variance in self.components(error)
        )
        return np.asarray(np.maximum(plain + self.share * (edge - plain), 1e-300))


class Survivors:
    """Ideas that were kept out of `tried`; `kept` is more than are given if only the best are."""

    def __init__(self, sharpe: Floats, error: Floats, kept: int, tried: int) -> None:
        self.sharpe, self.error, self.count = sharpe, error, len(sharpe)
        self.unseen, self.complete = kept - self.count, tried <= self.count
        self.searches = _searches(kept, tried)
        alike = np.unique(np.round(sharpe / error / T_RATIO_BIN), return_inverse=True)[1]
        self.bin_size = np.bincount(alike)
        self.bin_error = np.bincount(alike, error) / self.bin_size
        self.bin_sharpe = np.bincount(alike, sharpe / error) / self.bin_size * self.bin_error
        self.lowest_rate, self.highest_rate = np.log(self.count / np.array([tried, kept]))
        # Records of similar length survive at a similar rate, so a few groups stand for all.
        group = np.unique(np.round(np.log(error / error.min()) / 0.25), return_inverse=True)[1]
        self.group_size = np.bincount(group)
        self.group_error = self.group_size / np.bincount(group, 1 / error)
        self.t_ratio_cut = (sharpe / error).min() * self.group_error
        typical = np.median(error)
        self.soft_cuts = {
            softness: SOFT_CUT_STEPS * typical * np.hypot(1, softness) for softness in SOFT_CUTS
        }
        self.log_passing = {
            softness: log_ndtr((sharpe - cuts[:, None]) / (softness * error)).sum(1)
            for softness, cuts in self.soft_cuts.items()
        }

    def log_likelihood(self, population: Population) -> Floats:
        """Of the ratios, given how many were kept; one value for each set of assumptions."""
        fit: Floats = np.logaddexp(*population.log_densities(self.sharpe, self.error)).sum(1)
        if self.complete:
            return fit
        prior = np.where(population.share[:, 0] > 0, *OWN_SEARCHES)
        own = np.log(prior) + self._own_searches(population)
        return np.asarray(fit + np.logaddexp(own, np.log1p(-prior) + self._one_cut(population)))

    def _one_cut(self, population: Population) -> Floats:
        on_t_ratio = self._hard_cut(population, self.t_ratio_cut)
        if self.unseen:
            return on_t_ratio
        accounts = [
            np.log(CUT_ON_T_RATIO) + on_t_ratio,
            np.log(CUT_ON_SHARPE) + self._hard_cut(population, self.sharpe.min()),
            np.full(len(on_t_ratio), np.log(NO_CUT)),
            *(
                np.log(prior) + self._soft_cut(population, soft)
                for soft, prior in SOFT_CUTS.items()
            ),
        ]
        return np.asarray(np.logaddexp.reduce(accounts))

    def _rates(self, chance: Floats) -> tuple[Floats, Floats]:
        """From each group's chance to survive: the sum of their logs, and the log overall rate."""
        return np.log(chance) @ self.group_size, -np.log(1 / chance @ self.group_size / self.count)

    def _hard_cut(self, population: Population, cut: Floats) -> Floats:
        """Integrates over every cut below the worst survivor."""
        log_chances, rate = self._rates(population.above(cut, self.group_error))
        rates = rate[:, None] + _NODES / self.count
        density = logsumexp(self._log_prior(rates), b=_WEIGHTS * (rates <= 0) + 1e-300, axis=1)
        evidence: Floats = density - np.log(self.count) - log_chances
        return evidence

    def _soft_cut(self, population: Population, softness: float) -> Floats:
        """Integrates over a grid of cuts, refined so that no sharp peak falls between two."""
        chance = np.stack(
            [population.above(cut, self.group_error, softness) for cut in self.soft_cuts[softness]]
        )
        log_chances, rate = self._rates(chance)
        fit = _refine(self.log_passing[softness][:, None] - log_chances)
        rate = _refine(rate)
        width = np.maximum(-np.gradient(rate, axis=0), 1e-300)
        evidence: Floats = logsumexp(fit + self._log_prior(rate) + np.log(width), axis=0)
        return evidence

    def _own_searches(self, population: Population) -> Floats:
        """The best of m trials has their density times m F^(m - 1), where F is their CDF."""
        sizes, ways, log_priors = self.searches
        cuts = np.append(self.bin_sharpe, self.t_ratio_cut)
        above = population.above(cuts, np.append(self.bin_error, self.group_error))
        below = np.log1p(-np.minimum(above, 1 - 1e-15))
        powers = np.exp(np.maximum(np.multiply.outer(sizes - 1, below), -600))
        bins = len(self.bin_size)
        evidence = np.log(np.tensordot(ways * sizes, powers[..., :bins], 1)) @ self.bin_size
        if self.unseen:
            worse = np.tensordot(ways, powers[..., bins:] * np.exp(below[:, bins:]), 1)
            evidence += self.unseen * np.log(worse @ self.group_size / self.count)
            evidence -= np.log(self.unseen) + betaln(self.unseen, self.count + 1)
        return np.asarray(logsumexp(evidence + log_priors[:, None], axis=0))

    def _log_prior(self, rate: Floats) -> Floats:
        """The density of the log survival rate: the stated one, or any higher that is possible."""
        low, high = self.lowest_rate, self.highest_rate
        blur = np.sqrt((1 - np.exp(low)) / self.count + 0.1**2)
        outside = np.maximum(np.maximum(low - rate, rate - high), 0.0)
        width = blur * np.sqrt(2 * np.pi)
        stated = np.log(ALL_RACED / width) - 0.5 * ((rate - low) / blur) ** 2
        fewer = np.log((1 - ALL_RACED) / (high - low + width)) - 0.5 * (outside / blur) ** 2
        return np.asarray(np.logaddexp(stated, fewer))


def _searches(kept: int, tried: int) -> tuple[Floats, Floats, Floats]:
    """Sizes of search, ways to share the survivors among them, and each way's log prior.

    Some survivors had no rival. The others' searches are all of one size, or of every size up to
    that one, evenly on a log scale. Together they hold all the trials, or fewer.
    """
    means = np.geomspace(1, tried / kept, SEARCH_SIZES + 1)
    sizes = np.append(means[:-1], np.geomspace(means[-1], tried - kept + 1, SEARCH_SIZES))
    graded = np.tri(len(sizes)) * (np.gradient(np.log(sizes)) + 1e-9)
    shapes = np.vstack([np.eye(len(sizes)), graded / graded.sum(1, keepdims=True)])
    priors = np.append(np.full(SEARCH_SIZES - 1, (1 - ALL_RACED) / (SEARCH_SIZES - 1)), ALL_RACED)
    ways, log_priors = [], []
    for mean, prior in zip(means[1:], priors, strict=True):
        share = (mean - 1) / np.maximum(shapes @ sizes - 1, 1e-12)
        possible = (share <= 1 + 1e-9) & (share * kept >= 0.5 * (mean > 1))
        ways.append(shapes[possible] * np.minimum(share[possible, None], 1))
        log_priors.append(np.full(possible.sum(), np.log(prior / possible.sum())))
    shares = np.vstack(ways)
    shares[:, 0] += np.maximum(1 - shares.sum(1), 0)
    return sizes, shares, np.concatenate(log_priors)


def _refinement(points: int, steps: int) -> Floats:
    """The matrix of local cubic interpolation onto a grid that is `steps` times finer."""
    at = np.linspace(0, points - 1, (points - 1) * steps + 1)
    first = np.clip(at.astype(int) - 1, 0, points - 4)
    basis = np.vander(at - first, 4) @ np.linalg.inv(np.vander(np.arange(4.0)))
    matrix = np.zeros((len(at), points))
    np.put_along_axis(matrix, first[:, None] + np.arange(4), basis, axis=1)
    return matrix


_refine = _refinement(len(SOFT_CUT_STEPS), 4).__matmul__
