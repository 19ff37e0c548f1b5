"""Bootstrap stability: would the same strategies be chosen on another draw of history?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.scoring.clustering import cluster
from edgesieve.scoring.deflation import deflate
from edgesieve.scoring.guards import Estimates, guarded_estimates
from edgesieve.stats.bootstrap import Resamples, resample
from edgesieve.stats.describe import centre, moments
from edgesieve.stats.parallel import Panel, as_panel

SAMPLES_IN_A_VOTE = 2000  # more go through in batches, so that memory does not grow with them


@dataclass(frozen=True)
class Stability:
    """One share of the samples for each strategy."""

    stability: Floats  # its DSR is above 0.5 and its cluster makes the cut
    above_luck: Floats  # its DSR is above 0.5
    block_length: float
    samples: int


def stability(
    matrix: ArrayLike, trials: int, *, positions: int = 7, samples: int = 1000, seed: int = 0
) -> Stability:
    """How often each strategy would be chosen again on another draw of history.

        margin = (SR* - luck) / se, for its Sharpe ratio SR* in a sample of `resample`
        stability = the share of samples with margin > 0 and its cluster among the best `positions`

    luck is the DSR's benchmark, and se the guarded error of `sharpe_decay`; both stay at their
    full-sample values. Near-copies form a cluster, which ranks by its best margin.

    Args:
        matrix: periods x strategies, of excess returns or P&L. Each must vary.
        trials: all that were tried, the discarded included.
        positions: how many clusters are chosen.
        samples: of the bootstrap.
        seed: of the bootstrap.

    Returns:
        Each strategy's `stability`, and its share of samples `above_luck`, with margin > 0.

    Source: edgesieve's own, on the bootstrap of Politis and Romano (1994) and the DSR of Bailey and
    Lopez de Prado (2014).
    NaN: no observation. A sample in which a strategy does not vary counts against it.
    """
    panel = as_panel(matrix)
    estimates = guarded_estimates(moments(panel))
    clusters = cluster(panel, estimates.sharpe / estimates.error)
    benchmark = deflate(estimates, clusters.effective_trials(trials)).benchmark
    resamples = resample(panel, samples, seed=seed)
    everyone = np.ones(panel.strategies, dtype=bool)
    return rerun(panel, resamples, estimates, benchmark, clusters.label, everyone, positions)


def rerun(
    panel: Panel,
    resamples: Resamples,
    estimates: Estimates,
    benchmark: Floats,
    label: Ints,
    eligible: Bools,
    positions: int,
) -> Stability:
    """Rerun DSR, ranking and threshold on each sample.

    Clusters are ranked by their best eligible member, so that copies do not split the vote. A
    strategy that is not eligible takes no place from another, and is judged as if it could have
    one. Benchmarks and standard errors stay at their full-sample values.
    """
    samples = len(resamples.counts)
    votes, passes = sum(
        _vote(panel, batch, benchmark, estimates.error, label, eligible, positions)
        for batch in resamples.batches(SAMPLES_IN_A_VOTE)
    ) / np.array(samples)
    return Stability(votes, passes, resamples.block_length, samples)


def _vote(
    panel: Panel,
    resamples: Resamples,
    benchmark: Floats,
    error: Floats,
    label: Ints,
    eligible: Bools,
    positions: int,
) -> Ints:
    """2 x strategies: the samples in which each is chosen, and in which it is above luck."""
    work = partial(_rank_chunk, resamples=resamples, positions=positions)
    parts = panel.map(work, benchmark, error, label, eligible)
    margin, best = _best_clusters(
        np.hstack([part.best_margin for part in parts]),
        np.hstack([part.best_label for part in parts]),
        positions,
    )
    # Where fewer than `positions` clusters pass, any margin above zero makes the cut.
    cut = np.maximum(margin[:, -1:], 0.0) if margin.shape[1] == positions else 0.0
    samples, votes, passes = len(margin), [], []
    for chunk, part in zip(panel.chunks, parts, strict=True):
        passed = np.unpackbits(part.passed, axis=0, count=samples).astype(bool)
        slot = np.full(label.max() + 1, -1)
        slot[label[chunk]] = np.arange(passed.shape[1])
        chosen = np.zeros((samples, passed.shape[1] + 1), dtype=bool)  # the last takes the -1s
        np.put_along_axis(chosen, np.where(margin > 0, slot[best], -1), True, axis=1)
        chosen = chosen[:, slot[label[chunk]]]
        chosen[:, ~eligible[chunk]] |= part.ineligible_margin > cut
        votes.append((passed & chosen).sum(0))
        passes.append(passed.sum(0))
    return np.array([np.concatenate(votes), np.concatenate(passes)])


@dataclass(frozen=True)
class _Ranked:
    """All that the vote needs from one chunk of strategies."""

    passed: NDArray[np.uint8]  # samples x strategies, packed along the samples
    best_margin: Floats  # samples x positions
    best_label: Ints
    ineligible_margin: Floats


@np.errstate(invalid="ignore", divide="ignore")
def resampled_sharpe(values: Floats, resamples: Resamples) -> Floats:
    """Samples x strategies, per period; NaN where a sample has no variance."""
    centred, observed, mean = centre(values)
    total, squares = np.hsplit(resamples.sums(np.hstack([centred, centred * centred])), 2)
    count = resamples.observations(observed)
    variance = (squares - total**2 / count) / (count - 1)
    return np.where(
        variance > 1e-12 * squares / count, (mean + total / count) / variance**0.5, np.nan
    )


def _rank_chunk(
    values: Floats,
    benchmark: Floats,
    error: Floats,
    label: Ints,
    eligible: Bools,
    *,
    resamples: Resamples,
    positions: int,
) -> _Ranked:
    # Rounded, so that a copy at another scale ties with its original.
    margin = np.fmax((resampled_sharpe(values, resamples) - benchmark) / error, -1.0).round(9)
    ranked = np.where(eligible, margin, -1.0)
    order = np.argsort(label, kind="stable")
    labels, starts = np.unique(label[order], return_index=True)
    if len(labels) < len(label):
        ranked = np.maximum.reduceat(ranked[:, order], starts, axis=1)
    else:
        labels = label
    kept = min(positions, len(labels))
    top = np.argpartition(ranked, -kept, axis=1)[:, -kept:].copy()
    best = np.take_along_axis(ranked, top, 1)
    return _Ranked(np.packbits(margin > 0, axis=0), best, labels[top], margin[:, ~eligible])


def _best_clusters(margin: Floats, label: Ints, positions: int) -> tuple[Floats, Ints]:
    """Each row's highest margins, descending, with no cluster twice."""
    rows = np.arange(len(margin))
    margins, labels = [], []
    for _ in range(min(positions, margin.shape[1])):
        top = margin.argmax(1)
        margins.append(margin[rows, top])
        labels.append(label[rows, top])
        margin[label == labels[-1][:, None]] = -1.0
    return np.column_stack(margins), np.column_stack(labels)
