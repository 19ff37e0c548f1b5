"""How likely the survivors' Sharpe ratios are, given that others were tried and dropped.

Nobody says why a trial was dropped, and it matters. If it was for this very record, the survivors
are a tail and must be judged as one. If it was for an earlier backtest, they are a fair sample. If
it was for part of this record, as when a shortlist is kept for a year, they are in between. Or each
survivor won a search of its own, a large one for some and a small one or none for the others: the
winners then stand out from the rest, and it means nothing. Each account gets a prior weight and the
data decide. Nobody knows the number of trials exactly either, so the likelihood is given for all.
"""

import numpy as np
from scipy.special import betaln, log_ndtr, softmax

from edgesieve.arrays import Floats
from edgesieve.forecast import priors
from edgesieve.forecast.priors import SEARCH_GRID, SEARCH_STEP, Population

T_RATIO_BIN, LOG_ERROR_BIN = 0.2, 0.3  # records this alike are counted together
SOFT_CUT_STEPS = np.linspace(-2.0, 3.5, 12)  # in spreads of the statistic, under no skill
SEARCH_SIZES = np.array([1, 2, 4, 10, 25, 60, 150, 400, 1500, 6000, 10**5])
MEAN_SIZES = np.array([1.2, 2, 4, 8, 20, 50, 200, 1500])
_BINS = len(SEARCH_GRID) - 1
_NODES, _WEIGHTS = np.polynomial.laguerre.laggauss(3)
_SOFTNESS, _SOFT_PRIORS = np.array(list(priors.SOFT_CUTS.items())).T


class Survivors:
    """The records that were kept; `kept` is more than are given if only the best are."""

    def __init__(self, sharpe: Floats, error: Floats, kept: int) -> None:
        self.count, self.unseen, self.kept = len(sharpe), kept - len(sharpe), kept
        t_ratio, length = sharpe / error, np.round(np.log(error / error.min()) / LOG_ERROR_BIN)
        self.group_size, self.group_error, _ = _binned(length, t_ratio, error)
        alike = np.round(t_ratio / T_RATIO_BIN)
        self.bins = _binned(alike, t_ratio, error)
        self.fine_bins = _binned(alike * (length.max() + 1) + length, t_ratio, error)
        # The cuts on the t-ratio and on the Sharpe ratio, then each soft one: cuts x 1 x groups.
        soft = np.outer(np.hypot(1, _SOFTNESS), SOFT_CUT_STEPS * np.median(error)).reshape(-1, 1)
        softness = np.repeat(_SOFTNESS, len(SOFT_CUT_STEPS))[:, None]
        ones = np.ones(len(self.group_size))
        cuts = [t_ratio.min() * self.group_error, sharpe.min() * ones, soft * ones]
        self.cuts, self.softness = np.vstack(cuts)[:, None], np.append([0, 0], softness)
        self.log_passing = log_ndtr((sharpe - soft) / (softness * error)).sum(1, keepdims=True)

    def likelihood(self, population: Population) -> tuple[Floats, Floats]:
        """For each set of assumptions: a logarithm, and a row that it scales, with the likelihood
        if no trial was dropped and for each bin of `SEARCH_GRID`."""
        size, error, sharpe = self.fine_bins
        fit = np.logaddexp(*population.log_densities(sharpe, error)) @ size
        log_mass, search = self._cuts(population)
        complete = np.zeros(len(fit))
        if self.unseen:  # they are a tail even so, of about the known share
            blur = np.sqrt(self.unseen / self.kept / self.count + 0.1**2)
            near = log_mass - 0.5 * (search / blur) ** 2 - np.log(blur * np.sqrt(2 * np.pi))
            complete = np.logaddexp.reduce(near) - np.log1p(-priors.NO_CUT)
        own = self._own_searches(population)
        scale = np.maximum(np.maximum(log_mass.max(0), own.max(0)), complete)
        slot = np.floor(search / SEARCH_STEP).astype(int)
        mass = np.exp(log_mass - scale) * ((slot >= 0) & (slot < _BINS)) / SEARCH_STEP
        slot = np.clip(slot, 0, _BINS - 1) + _BINS * np.arange(len(fit))
        cut = np.bincount(slot.ravel(), mass.ravel(), _BINS * len(fit)).reshape(-1, _BINS)
        complete = np.exp(complete - scale)[:, None]
        prior = np.where(
            population.share > 0, priors.OWN_SEARCHES_WITH_EDGE, priors.OWN_SEARCHES_WITHOUT
        )
        dropped = prior * np.exp(own - scale).T + (1 - prior) * (cut + priors.NO_CUT * complete)
        return fit + scale, np.hstack([complete, dropped])

    def _cuts(self, population: Population) -> tuple[Floats, Floats]:
        """Cuts x assumptions: each cut's share of the integral over all cuts, as a logarithm, and
        the log(trials / survivors) that it implies."""
        some = slice(1 if self.unseen else None)
        chance = population.above(
            self.cuts[some], self.group_error, self.softness[some, None, None]
        )
        log_chances = np.log(chance) @ self.group_size
        rate = -np.log(1 / chance @ self.group_size / self.count)
        # A hard cut is anywhere below the worst survivor: Gauss-Laguerre quadrature.
        rates = rate[:2, None] + _NODES[:, None] / self.count
        hard = [1 - priors.NO_CUT] if self.unseen else [priors.CUT_ON_T_RATIO, priors.CUT_ON_SHARPE]
        weight = np.outer(hard, _WEIGHTS / self.count)
        masses = np.log(weight)[..., None] - log_chances[:2, None]
        parts = [(masses, rates)]
        if not self.unseen:  # a grid of soft cuts, refined so that no sharp peak falls between two
            fit, rates = (
                _REFINEMENT @ part.reshape(len(_SOFTNESS), len(SOFT_CUT_STEPS), -1)
                for part in (self.log_passing - log_chances[2:], rate[2:])
            )
            width = np.maximum(-np.gradient(rates, axis=1), 1e-300)
            parts.append((fit + np.log(width * _SOFT_PRIORS[:, None, None]), rates))
        masses, rates = (
            np.vstack([part.reshape(-1, part.shape[-1]) for part in kind])
            for kind in zip(*parts, strict=True)
        )
        return masses, np.log(self.count / self.kept) - rates

    def _own_searches(self, population: Population) -> Floats:
        """Bins x assumptions. The best of m trials has their density times m F^(m - 1), where F is
        their distribution function."""
        size, error, sharpe = self.bins
        above = population.above(
            np.append(sharpe, self.cuts[0]), np.append(error, self.group_error)
        )
        below = np.log1p(-np.minimum(above, 1 - 1e-15)).astype(np.float32)
        exponents = (SEARCH_SIZES - 1).astype(np.float32)
        powers = np.exp(np.maximum(np.multiply.outer(exponents, below[:, : len(size)]), -60))
        best = np.tensordot((_WAYS * SEARCH_SIZES).astype(np.float32), powers, 1)
        evidence = (np.log(best, out=best) @ size.astype(np.float32)).astype(float)
        if self.unseen:
            worse = np.exp(np.maximum(np.multiply.outer(SEARCH_SIZES, below[:, len(size) :]), -600))
            evidence += self.unseen * np.log(_WAYS @ (worse @ self.group_size) / self.count)
            evidence -= np.log(self.unseen) + betaln(self.unseen, self.count + 1)
        top = evidence.max(0)
        by_shape = np.exp(np.maximum(evidence - top, -600)).reshape(len(MEAN_SIZES), -1, len(top))
        return np.asarray(
            _BETWEEN_MEANS @ np.log(list(priors.SEARCH_SHAPES.values()) @ by_shape) + top
        )


def _binned(key: Floats, t_ratio: Floats, error: Floats) -> tuple[Floats, Floats, Floats]:
    """For each value of the key: how many records, their typical error, and their Sharpe ratio."""
    which = np.unique(key, return_inverse=True)[1]
    size = np.bincount(which).astype(float)
    typical = size / np.bincount(which, 1 / error)
    return size, typical, np.bincount(which, t_ratio) / size * typical


def _way(mean: float, share: float, spread: float) -> Floats:
    """The share of survivors that won a search of each size: log-normal, with this mean."""
    log_sizes, rivals = np.log(SEARCH_SIZES), 1 + (mean - 1) / share
    centres = np.linspace(-12, 12, 241)[:, None]
    ways = softmax(np.log(np.gradient(log_sizes)) - ((log_sizes - centres) / spread) ** 2 / 2, 1)
    nearest = ways[np.abs(np.log(ways @ SEARCH_SIZES / rivals)).argmin()]
    return np.asarray(share * nearest + (1 - share) * (SEARCH_SIZES == 1))


def _refinement(points: int, steps: int) -> Floats:
    """The matrix of local cubic interpolation onto a grid that is `steps` times finer."""
    at = np.linspace(0, points - 1, (points - 1) * steps + 1)
    first = np.clip(at.astype(int) - 1, 0, points - 4)
    basis = np.vander(at - first, 4) @ np.linalg.inv(np.vander(np.arange(4.0)))
    matrix = np.zeros((len(at), points))
    np.put_along_axis(matrix, first[:, None] + np.arange(4), basis, axis=1)
    return matrix


_WAYS = np.array([_way(mean, *shape) for mean in MEAN_SIZES for shape in priors.SEARCH_SHAPES])
_REFINEMENT = _refinement(len(SOFT_CUT_STEPS), 4)
_BETWEEN_MEANS = np.transpose(
    [
        np.interp(SEARCH_GRID[1:] - SEARCH_STEP / 2, np.log(MEAN_SIZES), one)
        for one in np.eye(len(MEAN_SIZES))
    ]
)
