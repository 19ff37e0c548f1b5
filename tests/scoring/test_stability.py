import tracemalloc

import numpy as np
import pytest

from edgesieve import stats
from edgesieve.scoring import stability
from edgesieve.scoring.guards import guarded_estimates
from edgesieve.stats import bootstrap
from edgesieve.stats.describe import moments
from edgesieve.stats.parallel import Panel


def test_the_memory_of_stability_does_not_grow_with_samples_times_strategies():
    matrix = np.random.default_rng(2).normal(0, 0.01, (24, 200))
    tracemalloc.start()
    stats.stability(matrix, 200, samples=40_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 200 * 8


@pytest.mark.parametrize("seed", range(3))
def test_stability_matches_a_plain_loop_on_the_same_samples(seed, monkeypatch):
    monkeypatch.setattr(stability, "SAMPLES_IN_A_VOTE", 40 - 13 * seed)
    rng = np.random.default_rng(seed)
    count, positions = 300, 3  # more than one chunk
    matrix = rng.normal(0.0005, 0.01, (200, count))
    matrix[np.arange(200)[:, None] < rng.integers(-100, 100, count)] = np.nan
    label, eligible = rng.integers(120, size=count), rng.random(count) < 0.9
    panel, benchmark = Panel(matrix), np.full(count, 0.2)
    estimates = guarded_estimates(moments(panel))
    samples = bootstrap.resample(panel, 40, seed=seed, block=4.0)

    votes = np.zeros(count)
    for drawn in samples.counts:
        sample = np.repeat(matrix, drawn, axis=0)
        margin = (
            np.nanmean(sample, 0) / np.nanstd(sample, 0, ddof=1) - benchmark
        ) / estimates.error
        best = {c: margin[eligible & (label == c)].max() for c in set(label[eligible])}
        chosen = [c for c in sorted(best, key=best.get, reverse=True)[:positions] if best[c] > 0]
        cut = best[chosen[-1]] if len(chosen) == positions else 0.0
        votes += (margin > 0) & (np.isin(label, chosen) | (~eligible & (margin > cut)))

    result = stability.rerun(panel, samples, estimates, benchmark, label, eligible, positions)
    assert votes.any()
    np.testing.assert_allclose(result.stability, votes / 40)


def test_copies_do_not_split_the_vote():
    rng = np.random.default_rng(3)
    matrix = rng.normal(0, 0.01, (750, 10)) + np.r_[0.0015, np.zeros(9)]
    crowd = np.c_[matrix, matrix[:, :1] + rng.normal(0, 0.001, (750, 12))]
    alone, among = (stats.stability(x, 30, positions=2).stability[0] for x in (matrix, crowd))
    assert among >= alone - 0.05 > 0.7
