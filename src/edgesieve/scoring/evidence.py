"""The clusters and the four tests, as the selection uses them. The tests can run side by side."""

import logging
from dataclasses import dataclass, replace

from edgesieve.arrays import Bools
from edgesieve.errors import InputError
from edgesieve.scoring.clustering import THRESHOLD, Clusters, cluster
from edgesieve.scoring.deflation import Deflation, deflate
from edgesieve.scoring.guards import Estimates
from edgesieve.scoring.stability import Stability, rerun
from edgesieve.stats import bootstrap, cscv, harvey_liu
from edgesieve.stats.parallel import Panel
from edgesieve.text import count, number, percent

logger = logging.getLogger(__name__)

MIN_STRATEGIES_FOR_PBO = 4
ALWAYS_A_COPY = 0.95  # correlation; `max_correlation` cannot make two ideas of such a pair


@dataclass(frozen=True)
class Tests:
    """The results of the four tests."""

    __test__ = False  # not for pytest to collect

    deflation: Deflation
    haircut: harvey_liu.Haircut
    overfitting: cscv.Overfitting | None
    stability: Stability


def find_clusters(panel: Panel, estimates: Estimates, max_correlation: float) -> Clusters:
    threshold = min(max(max_correlation, THRESHOLD), ALWAYS_A_COPY)
    clusters = cluster(panel, estimates.sharpe / estimates.error, threshold)
    logger.info("Near-copies leave %s", count(len(clusters.sizes), "distinct idea"))
    return clusters


def run_dsr(
    estimates: Estimates, clusters: Clusters, trials: int, trial_variance: float
) -> Deflation:
    """`trial_variance` is that of the trials' Sharpe ratios, per period."""
    found = deflate(estimates, clusters.effective_trials(trials), trial_variance)
    logger.info("The highest DSR of %s is %s", count(trials, "trial"), number(found.dsr.max()))
    return found


def run_haircut(estimates: Estimates, trials: int) -> harvey_liu.Haircut:
    """The p-values come from the guarded errors, and what is left is on the observed scale."""
    wider = estimates.widening
    found = harvey_liu.haircut(estimates.sharpe / wider, estimates.observations, trials)
    logger.info(
        "Holm's haircut spares part of %s", count((found.sharpe["holm"] > 0).sum(), "ratio")
    )
    return replace(found, sharpe={name: left * wider for name, left in found.sharpe.items()})


def run_pbo(panel: Panel, blocks: int, seed: int) -> cscv.Overfitting | None:
    """None where there are too few strategies or periods for the ranks to mean anything."""
    logger.info("Cross-validating the ranking")
    if panel.strategies < MIN_STRATEGIES_FOR_PBO:
        return None
    try:
        found = cscv.pbo(panel, blocks, seed=seed)
    except InputError:
        return None
    logger.info("PBO is %s over %s", percent(found.pbo), count(len(found.logits), "split"))
    return found


def run_stability(
    panel: Panel,
    estimates: Estimates,
    clusters: Clusters,
    trials: int,
    trial_variance: float,
    eligible: Bools,
    *,
    positions: int,
    samples: int,
    seed: int,
) -> Stability:
    logger.info("Rerunning the selection on %s", count(samples, "bootstrap sample"))
    resamples = bootstrap.resample(panel, samples, seed=seed)
    luck = deflate(estimates, clusters.effective_trials(trials), trial_variance).benchmark
    return rerun(panel, resamples, estimates, luck, clusters.label, eligible, positions)
