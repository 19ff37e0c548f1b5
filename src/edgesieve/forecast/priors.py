"""What is assumed before any record is seen. Sharpe ratios are annual."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from edgesieve.arrays import Floats
from edgesieve.stats.correlation import Dependence


@dataclass(frozen=True)
class LogNormal:
    median: float
    spread: float  # of the logarithm

    def at(self, normal: Floats) -> Floats:
        return np.asarray(self.median * np.exp(self.spread * normal))


@dataclass(frozen=True)
class Edges:
    """One account of a universe's edges."""

    share: LogNormal  # of ideas that have one; capped at 1
    mean: LogNormal  # of their Sharpe ratios
    spread: LogNormal  # as a share of that mean


FEW_LARGE = Edges(LogNormal(0.1, 1.4), LogNormal(1.35, 0.45), LogNormal(0.3, 0.5))
MANY_SMALL = Edges(LogNormal(1.0, 0.4), LogNormal(0.45, 0.55), LogNormal(0.8, 0.5))
HYPOTHESES = {None: 0.42, FEW_LARGE: 0.35, MANY_SMALL: 0.23}  # None: no idea has an edge
DRAG_THRESHOLD = 1.3  # costs drag the other ideas down if a standard normal falls below minus this
NOISE_DOUBT = 0.1  # of the logarithm of the noise's variance, before any correlation
VARIANT_SPREAD = 0.1  # the least by which near-copies' edges differ, as a share of their idea's
LEAST_DOUBT = 0.1  # of any mix's ratio: outside the model, "no edge" is never exactly zero
YEARS_DIFFER = 0.35  # the spread of the logarithm of one year's volatility

HAZARD = LogNormal(0.012, 1.1)  # the yearly rate at which edges end
ENDED_MEAN, ENDED_SPREAD = -0.4, 0.9  # of the ratio that is left once an edge has ended

# Why trials were dropped. People search on where they find no edge, so separate searches are
# likelier without one.
OWN_SEARCHES_WITH_EDGE, OWN_SEARCHES_WITHOUT = 0.1, 0.5
# How such searches are shared out: the share of survivors that had rivals, and the spread of the
# logarithm of their number.
SEARCH_SHAPES = {
    (1, 0.4): 0.15,
    (1, 1.3): 0.2,
    (1, 2.3): 0.2,
    (0.7, 1.2): 0.2,
    (0.4, 0.8): 0.12,
    (0.2, 0.6): 0.08,
    (0.07, 0.6): 0.05,
}
# The other accounts share the rest. A soft cut is on the Sharpe ratio plus this many errors of
# noise, as if it had been made on 80%, 50% or 20% of the record.
CUT_ON_SHARPE, CUT_ON_T_RATIO, NO_CUT = 0.45, 0.1, 0.2
SOFT_CUTS = {0.5: 0.1, 1.0: 0.1, 2.0: 0.05}

# The true count of trials is near the stated one, or else anything lower. Near it, the density of
# its logarithm falls by these powers of the ratio, so that doubling the stated count changes the
# odds of an edge by at most 2^(1.5 + 3.8) = 39: less than the 49 between "strong" and "none".
NEAR_STATED, FALL_BELOW, FALL_ABOVE = 0.7, 1.5, 3.8
SEARCH_STEP = 0.2
SEARCH_GRID = np.arange(0.0, 12.1, SEARCH_STEP)  # edges of bins of log(trials / survivors)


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

    def above(self, cut: Floats, error: Floats, softness: Floats | float = 0.0) -> Floats:
        """The probability that a trial's ratio, plus so many errors of noise, is above the cut."""
        plain, edge = (
            ndtr((mean - cut) / np.sqrt(variance + (softness * error) ** 2))
            for mean, variance in self.components(error)
        )
        return np.asarray(np.maximum(plain + self.share * (edge - plain), 1e-300))


def population(normals: Floats, edges: Edges | None, shared: Dependence) -> Population:
    """The priors, as functions of rows of standard normals: three, and three more for edges."""
    shock, scale, drag, *more = normals.T[:, :, None]
    share, mean, spread = 0 * shock, 0 * shock + 1, 0 * shock + 1
    if edges:
        share, mean = np.minimum(edges.share.at(more[0]), 1.0), edges.mean.at(more[1])
        spread = edges.spread.at(more[2]) * mean
    # Correlation that the shock leaves makes the ratios scatter more, or less, by chance.
    scatter = np.sqrt(2 * shared.mean_square + NOISE_DOUBT**2)
    return Population(
        share=share,
        mean=mean,
        spread=spread,
        drag=np.minimum(drag + DRAG_THRESHOLD, 0.0),
        shock=np.sqrt(shared.mean) * shock,
        noise=np.sqrt((1 - shared.mean) * np.exp(scale * scatter)),
    )


def search_sizes(stated: Floats) -> Floats:
    """For each stated log(trials / survivors), a column of probabilities: that no trial was
    dropped, and that the true figure is in each bin of `SEARCH_GRID`."""
    stated = np.minimum(stated, SEARCH_GRID[-1] - 1)
    gap, below = SEARCH_GRID[:, None] - stated, FALL_ABOVE / (FALL_ABOVE + FALL_BELOW)
    falling = np.exp(np.where(gap < 0, FALL_BELOW, -FALL_ABOVE) * gap)
    near = np.where(gap < 0, below * falling, 1 - (1 - below) * falling)
    lower = np.minimum(1 + gap / (stated + 1 / FALL_BELOW), 1.0)
    return np.asarray(np.diff(NEAR_STATED * near + (1 - NEAR_STATED) * lower, axis=0, prepend=0.0))
