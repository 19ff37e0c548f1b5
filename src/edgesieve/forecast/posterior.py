"""The Bayesian model: each idea either has no edge, or a true Sharpe ratio drawn from a normal,
which may since have ended. All ratios here are annual.
"""

import logging
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from edgesieve.arrays import Floats, Ints
from edgesieve.forecast import priors, sampling
from edgesieve.forecast.mortality import Endings, Splits, splits
from edgesieve.forecast.priors import HYPOTHESES, Population
from edgesieve.forecast.selection_bias import Survivors
from edgesieve.scoring.clustering import Clusters
from edgesieve.scoring.scorecard import Beliefs
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.stats.correlation import Dependence, dependence
from edgesieve.stats.shrinkage import james_stein
from edgesieve.text import percent

logger = logging.getLogger(__name__)

MOST_IDEAS = 300  # past these, by t-ratio, an idea enters only as having been worse
POPULATIONS = (8, 64)  # kept of a hypothesis without edges, and of each with them
DRAWS = 4096
STILL_AN_EDGE = 0.5  # a ratio that is left after a change
BACKGROUND = 0.15  # a chance of an end that small edges show in an ordinary bad patch
STRATEGIES_AT_ONCE = 512
_POOL = 65_521  # a prime


@dataclass(frozen=True)
class Ideas:
    """Strategies pooled by cluster, so that copies count once."""

    sharpe: Floats  # for each idea
    error: Floats
    label: Ints  # for each strategy: its idea
    own_error: Floats
    offset: Floats  # how much better than its idea it is, if that has an edge
    offset_error: Floats


def pool(sharpe: Floats, error: Floats, clusters: Clusters) -> Ideas:
    """Variants' differences are mostly noise, and are kept only as far as they exceed it."""
    label, cohesion = clusters.label, clusters.cohesion
    weight = error**-2 / np.bincount(label, error**-2)[label]
    mean = np.bincount(label, weight * sharpe).astype(float)
    shared, own = np.bincount(label, weight * error) ** 2, np.bincount(label, (weight * error) ** 2)
    idea_error = np.sqrt(cohesion * shared + (1 - cohesion) * own)

    variant, gap = clusters.sizes[label] > 1, sharpe - mean[label]
    noise = np.maximum(error**2 - idea_error[label] ** 2, 0) + 1e-12
    excess = max(float(np.mean(gap[variant] ** 2 - noise[variant])), 0.0) if variant.any() else 0.0
    real = variant * np.maximum(excess, (priors.VARIANT_SPREAD * mean[label]) ** 2)
    kept = real / (real + noise)
    return Ideas(mean, idea_error, label, error, kept * gap, np.sqrt(kept * noise))


class Model:
    """All that the records say, whatever the number of trials."""

    def __init__(self, ideas: Ideas, shared: Dependence, splits: Splits, shrunk: Floats) -> None:
        self.ideas, self.shared, self.splits, self.shrunk = ideas, shared, splits, shrunk
        self.best = best = np.argsort(-(ideas.sharpe / ideas.error).round(9), kind="stable")[
            :MOST_IDEAS
        ]
        survivors = Survivors(ideas.sharpe[best], ideas.error[best], len(ideas.sharpe))
        self.samples = {edges: sampling.sample(survivors, edges, shared) for edges in HYPOTHESES}

    def given(self, discarded: int | None) -> "Posterior":
        """`discarded` is the stated number of trials that are not in the data; None if it is
        certain that there are none. No count gives an edge better odds than a lower one does."""
        kept = len(self.ideas.sharpe)
        searches = np.eye(len(priors.SEARCH_GRID), 1)
        if discarded is not None:
            stated = np.log1p(discarded / kept)
            lower = priors.SEARCH_GRID[stated > priors.SEARCH_GRID]
            searches = np.hstack([searches, priors.search_sizes(np.append(lower, stated))])
        parts, evidence = [], []
        for edges, part in self.samples.items():
            weights, total = sampling.normalised(part.log_weights(searches))
            normals = _resample(part.normals, weights[:, -1], POPULATIONS[bool(edges)])
            parts.append(priors.population(normals, edges, self.shared))
            evidence.append(total + np.log(HYPOTHESES[edges]))
        kinds, some = sampling.normalised(np.array(evidence[1:]))
        any_edge, sizes = float(expit((some - evidence[0]).min())), [len(p.share) for p in parts]
        weight = np.repeat(np.append(1 - any_edge, any_edge * kinds[:, -1]) / sizes, sizes)
        joined = (np.vstack([getattr(part, f.name) for part in parts]) for f in fields(Population))
        return Posterior(self, Population(*joined), weight, kept + (discarded or 0), any_edge)


def _resample(normals: Floats, weight: Floats, count: int) -> Floats:
    """Systematically, along the share of real ideas or the drag, so as to keep its distribution."""
    order = np.argsort(normals[:, min(3, normals.shape[1] - 1)], kind="stable")
    return normals[order[np.searchsorted(weight[order].cumsum(), (np.arange(count) + 0.5) / count)]]


class _Edges(NamedTuple):
    """The edges that some strategies have had, over the whole of their records."""

    real: Floats  # assumptions x strategies: the chance of having had one
    means: Floats  # likewise: its mean if so
    mean: Floats  # over all the assumptions
    variance: Floats
    endings: Endings


@dataclass(frozen=True)
class Posterior:
    """What the data leave of the assumptions."""

    model: Model
    population: Population
    weight: Floats  # of each set of assumptions
    ideas_tried: int
    any_edge: float  # the probability that the trials hold a real edge at all

    @cached_property
    def rows(self) -> Ints:
        """The set of assumptions behind each draw."""
        return np.searchsorted(self.weight.cumsum(), (np.arange(DRAWS) + 0.5) / DRAWS)

    def _edges(self, strategies: Ints) -> "_Edges":
        ideas, idea = self.model.ideas, self.model.ideas.label[strategies]
        real, means, spreads = update(self.population, ideas.sharpe[idea], ideas.error[idea])
        means = means + ideas.offset[strategies]
        spreads = np.hypot(spreads, ideas.offset_error[strategies])
        given_real = self.weight[:, None] * real / (self.weight @ real + 1e-300)
        mean = (given_real * means).sum(0)
        variance = (given_real * ((means - mean) ** 2 + spreads**2)).sum(0)
        endings = Endings(
            self.model.splits.take(strategies), ideas.own_error[strategies], mean, variance
        )
        return _Edges(real, means, mean, variance, endings)

    @cached_property
    def hazards(self) -> Floats:
        """How fast edges end here, from one strategy of each of the best ideas."""
        witnesses = np.unique(self.model.ideas.label, return_index=True)[1][self.model.best]
        edges = self._edges(witnesses)
        real = self.weight @ edges.real
        alike = self.model.shared.mean + self.model.shared.mean_square
        return edges.endings.hazards(real, np.full(len(real), 1 / (1 + real.sum() * alike)))

    def beliefs(self) -> Beliefs:
        strategies = np.arange(len(self.model.ideas.label))
        chunks = np.array_split(strategies, -(-len(strategies) // STRATEGIES_AT_ONCE))
        return Beliefs(*np.hstack([self._beliefs(some) for some in chunks]))

    def _beliefs(self, strategies: Ints) -> list[Floats]:
        edges = self._edges(strategies)
        ended, left, left_error = edges.endings.given(self.hazards)
        alive, dead = self.weight @ edges.real * [1 - ended, ended]
        edge = alive * edges.mean + dead * left
        squares = alive * (edges.mean**2 + edges.variance) + dead * (left**2 + left_error**2)
        still_good = ndtr((left - STILL_AN_EDGE) / left_error)  # it changed, but did not end
        # Where edges are many and small, a portfolio does best on plain shrinkage of each record,
        # and on a chance of an end only as far as that stands out from the background.
        few, many = self.weight[: -POPULATIONS[True]], self.weight[-POPULATIONS[True] :].sum()
        if_few = few @ (edges.real * ((1 - ended) * edges.means + ended * left))[: len(few)]
        marked = ended * ended / (ended + BACKGROUND) * (1 + BACKGROUND)
        if_many = many * ((1 - marked) * self.model.shrunk[strategies] + marked * left)
        return [
            alive * ndtr(edges.mean / np.sqrt(edges.variance + 1e-12)) + dead * still_good,
            ended * (1 - still_good),
            np.maximum(if_few + if_many, 0.0),
            edge + self.weight @ ((1 - edges.real) * self.population.drag),
            np.sqrt(np.abs(squares - edge**2)),
        ]

    def draw(self, strategies: Ints, added: Floats | float = 0.0) -> Floats:
        """Strategies x `DRAWS` of their true ratios. Draws from separate calls are joint ones.

        `added` raises their means, in the draws in which any trial has an edge.
        """
        ideas, idea = self.model.ideas, self.model.ideas.label[strategies]
        repeats = np.bincount(self.rows, minlength=len(self.weight))
        real, mean, spread = (
            part.T.repeat(repeats, 1)
            for part in update(self.population, ideas.sharpe[idea], ideas.error[idea])
        )
        ended, left, left_error = self._edges(strategies).endings.given(self.hazards)[..., None]
        offset, offset_error = ideas.offset[strategies, None], ideas.offset_error[strategies, None]
        luck, size, own = random_rows(idea, 0), random_rows(idea, 1), random_rows(strategies, 2)
        alive = mean + spread * size + offset + offset_error * own
        had_one = np.where(luck < real * (1 - ended), alive, left + left_error * own)
        some = (self.population.share[self.rows, 0] > 0) / max(self.any_edge, 0.5)
        return np.where(luck < real, had_one, self.population.drag[self.rows, 0]) + np.outer(
            added, some
        )


def random_rows(keys: Ints, stream: int) -> Floats:
    """For each key, always the same `DRAWS` numbers: uniform in stream 0, otherwise normal."""
    return _windows(stream)[keys * 4099 % _POOL]


@cache
def _windows(stream: int) -> Floats:
    rng = np.random.default_rng(stream)
    numbers = (rng.standard_normal if stream else rng.random)(_POOL + DRAWS)
    return np.lib.stride_tricks.sliding_window_view(numbers, DRAWS)


def update(population: Population, sharpe: Floats, error: Floats) -> tuple[Floats, Floats, Floats]:
    """The probability of being a real idea and, if so, the true ratio's mean and deviation."""
    plain, edge = population.log_densities(sharpe, error)
    (_, noise), (centre, variance) = population.components(error)
    trust = population.spread**2 / variance
    return expit(edge - plain), population.mean + trust * (sharpe - centre), np.sqrt(trust * noise)


def fit_posterior(scored: ScoredUniverse, clusters: Clusters, discarded: int | None) -> Posterior:
    """The posterior of the true annual Sharpe ratios, with the effect of smoothing removed."""
    to_annual, estimates = np.sqrt(scored.periods_per_year) / scored.smoothing, scored.estimates
    ideas = pool(estimates.sharpe * to_annual, estimates.error * to_annual, clusters)
    leaders = np.unique(clusters.leader)
    shared = dependence(scored.panel.take(leaders[:: -(-len(leaders) // MOST_IDEAS)]))
    shrunk = james_stein(
        estimates.sharpe * to_annual, scored.periods_per_year / estimates.observations
    )
    found = Model(ideas, shared, splits(scored), shrunk).given(discarded)
    logger.info("The chance that any trial has an edge is %s", percent(found.any_edge))
    return found
