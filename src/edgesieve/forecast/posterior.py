"""The Bayesian model: each idea either has no edge or a true Sharpe ratio drawn from a normal.

The share of real ideas, their mean and spread, a shock that all records share and the scale of the
noise are unknown, and are integrated out by adaptive importance sampling. Before the data, the
chance that no idea at all has an edge is `NO_EDGE`. All ratios here are annual.
"""

import logging
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import expit, logsumexp

from edgesieve.arrays import Floats, Ints
from edgesieve.forecast.selection_bias import Population, Survivors
from edgesieve.scoring.clustering import Clusters
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.stats.correlation import Dependence, dependence
from edgesieve.text import percent

logger = logging.getLogger(__name__)

NO_EDGE = 0.5
MOST_IDEAS = 300  # past these, by t-ratio, an idea enters only as having been worse
DRAWS_PER_ROUND = 384
MOST_ROUNDS = 8
ENOUGH_EFFECTIVE_DRAWS = 150
POSTERIOR_DRAWS = 256
IDEAS_AT_ONCE = 512


@dataclass(frozen=True)
class Ideas:
    """Strategies pooled by cluster, so that copies count once."""

    sharpe: Floats  # for each idea
    error: Floats
    label: Ints  # for each strategy: its idea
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
    real = variant * np.maximum(excess, (0.1 * mean[label]) ** 2)
    kept = real / (real + noise)
    return Ideas(mean, idea_error, label, kept * gap, np.sqrt(kept * noise))


@dataclass(frozen=True)
class Posterior:
    """What the data leave of the assumptions, as equally likely draws."""

    population: Population
    ideas: Ideas
    ideas_tried: int
    any_edge: float  # the probability that the trials hold a real edge at all

    def strategies(self) -> tuple[Floats, Floats]:
        """Each strategy's probability of a real edge, and its expected true Sharpe ratio."""
        ideas, parts = self.ideas, []
        for start in range(0, len(ideas.sharpe), IDEAS_AT_ONCE):
            some = slice(start, start + IDEAS_AT_ONCE)
            real, mean, spread = update(self.population, ideas.sharpe[some], ideas.error[some])
            positive = expit(1.702 * mean / spread)  # the normal distribution, to within 0.01
            expected = self.population.drag + real * (mean - self.population.drag)
            parts.append([(real * positive).mean(0), real.mean(0), expected.mean(0)])
        edge, real, expected = np.hstack(parts)[:, ideas.label]
        return edge, expected + real * ideas.offset

    def draw(self, strategies: Ints, repeats: int, rng: np.random.Generator) -> Floats:
        """Joint draws of the strategies' true Sharpe ratios: draws x strategies."""
        ideas = self.ideas
        distinct, idea = np.unique(ideas.label[strategies], return_inverse=True)
        real, mean, spread = update(self.population, ideas.sharpe[distinct], ideas.error[distinct])
        shape = (repeats, *real.shape)
        has_edge, size = rng.random(shape) < real, mean + spread * rng.standard_normal(shape)
        own = rng.normal(
            ideas.offset[strategies], ideas.offset_error[strategies], (*shape[:2], len(idea))
        )
        true = np.where(has_edge[..., idea], size[..., idea] + own, self.population.drag)
        return true.reshape(-1, len(strategies))


def update(population: Population, sharpe: Floats, error: Floats) -> tuple[Floats, Floats, Floats]:
    """The probability of being a real idea and, if so, the true ratio's mean and deviation."""
    plain, edge = population.log_densities(sharpe, error)
    (_, noise), (centre, variance) = population.components(error)
    trust = population.spread**2 / variance
    return expit(edge - plain), population.mean + trust * (sharpe - centre), np.sqrt(trust * noise)


def fit_posterior(scored: ScoredUniverse, clusters: Clusters, trials: int, seed: int) -> Posterior:
    """The posterior of the true annual Sharpe ratios, with the effect of smoothing removed."""
    to_annual, estimates = np.sqrt(scored.periods_per_year) / scored.smoothing, scored.estimates
    ideas = pool(estimates.sharpe * to_annual, estimates.error * to_annual, clusters)
    leaders = np.unique(clusters.leader)
    shared = dependence(scored.panel.take(leaders[:: -(-len(leaders) // MOST_IDEAS)]))
    found = infer(ideas, trials - scored.panel.strategies, shared, seed=seed)
    logger.info("The chance that any trial has an edge is %s", percent(found.any_edge))
    return found


def infer(ideas: Ideas, discarded: int, shared: Dependence, *, seed: int = 0) -> Posterior:
    """Weigh "no idea has an edge" against "some have", given so many trials not in the data."""
    kept = len(ideas.sharpe)
    best = np.argsort(-(ideas.sharpe / ideas.error).round(9), kind="stable")[:MOST_IDEAS]
    survivors = Survivors(ideas.sharpe[best], ideas.error[best], kept, kept + discarded)
    rng = np.random.default_rng([seed, 2])
    (plain, plain_weight), (edged, edged_weight) = (
        _sample(survivors, shared, rng, dimensions) for dimensions in (3, 6)
    )
    log_weight = np.append(plain_weight + np.log(NO_EDGE), edged_weight + np.log1p(-NO_EDGE))
    weight = np.exp(log_weight - logsumexp(log_weight))
    both = [_population(draws, shared) for draws in (plain, edged)]
    joined = [
        np.vstack([getattr(part, field.name) for part in both]) for field in fields(Population)
    ]
    # Systematic resampling, along the share of real ideas so that it keeps their distribution.
    order = np.argsort(joined[0][:, 0], kind="stable")
    steps = (np.arange(POSTERIOR_DRAWS) + 0.5) / POSTERIOR_DRAWS
    picked = order[np.searchsorted(weight[order].cumsum(), steps)]
    population = Population(*(column[picked] for column in joined))
    return Posterior(population, ideas, kept + discarded, float(weight[len(plain) :].sum()))


def _population(draws: Floats, shared: Dependence) -> Population:
    """The priors, as functions of standard normals. With three columns, nothing has an edge."""
    shock, scale, drag, *edge = draws.T[:, :, None]
    share, size, spread = edge or (np.full_like(shock, -np.inf), 0 * shock, 0 * shock)
    mean = 1.15 * np.exp(0.5 * size)
    return Population(
        share=np.minimum(0.12 * np.exp(1.5 * share), 1.0),
        mean=mean,
        spread=0.3 * mean * np.exp(0.5 * spread),
        drag=np.minimum(drag + 1.3, 0.0),
        shock=np.sqrt(shared.mean) * shock,
        # Correlation that the shock leaves makes the ratios scatter more, or less, by chance.
        noise=np.sqrt((1 - shared.mean) * np.exp(scale * np.sqrt(2 * shared.mean_square + 0.01))),
    )


def _sample(
    survivors: Survivors, shared: Dependence, rng: np.random.Generator, dimensions: int
) -> tuple[Floats, Floats]:
    """Draws and their log weights, which sum to the evidence (Cornuet et al. 2012)."""
    # Ideas that are correlated in groups say less than as many independent ones.
    power = 1 / (1 + (survivors.count - 1) * shared.mean_cube)
    proposals = [(np.zeros(dimensions), 1.3 * np.eye(dimensions))]
    draws, target = np.empty((0, dimensions)), np.empty(0)
    for _ in range(MOST_ROUNDS):
        centre, root = proposals[-1]
        normal = rng.standard_normal((DRAWS_PER_ROUND // 2, dimensions))
        new = centre + np.vstack([normal, -normal]) @ root.T
        fit = power * survivors.log_likelihood(_population(new, shared))
        draws, target = np.vstack([draws, new]), np.append(target, fit - 0.5 * (new**2).sum(1))
        offered = [
            -0.5 * (np.linalg.solve(root, (draws - centre).T) ** 2).sum(0)
            - np.log(np.diag(root)).sum()
            for centre, root in proposals
        ]
        log_weight = target - np.logaddexp.reduce(offered) - np.log(DRAWS_PER_ROUND)
        weight = np.exp(log_weight - logsumexp(log_weight))
        effective = 1 / (weight @ weight)
        if effective >= ENOUGH_EFFECTIVE_DRAWS:
            break
        centre = weight @ draws
        scatter = (draws - centre).T * weight @ (draws - centre)
        proposals.append(
            (centre, np.linalg.cholesky(1.3 * scatter + np.eye(dimensions) / (2 * effective)))
        )
    return draws, log_weight
