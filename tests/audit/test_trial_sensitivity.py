"""The verdict moves gradually with the trial count, and the audit says where it changes."""

import numpy as np
import pytest

import edgesieve
from benchmarks.worlds import to_frame
from edgesieve.forecast.verdict import VERDICTS


def select(seed, trials, **settings):
    """The best 90 of 100 strategies, nearly all with a small edge, on two years of data."""
    values = np.random.default_rng(seed).normal(0.7 / np.sqrt(52), 1, (104, 100)) / 100
    data = to_frame(values[:, np.argsort(values.mean(0))[10:]], 52)
    return edgesieve.select(
        data, trials=trials, samples=200, risk_free=0, benchmark="cash", **settings
    )


@pytest.mark.parametrize("seed", range(3))
def test_doubling_the_count_never_turns_strong_into_none_and_more_never_raise_the_evidence(seed):
    results = [select(seed, 90 * 2**doublings) for doublings in range(5)]
    assert set(np.diff([VERDICTS.index(result.verdict) for result in results])) <= {0, -1}
    assert np.diff([result.forecast.edge_probability for result in results]).max() <= 0.01


def test_the_count_at_which_the_verdict_changes_is_the_real_one():
    stated = select(0, 100, audit=True)
    change = stated.audit.counts.changes[-1]
    assert select(0, change.trials).verdict == change.verdict != stated.verdict
    assert select(0, round(0.94 * change.trials)).verdict == stated.verdict
    assert f"at {change.trials:,} or more" in stated.audit.counts.in_words
    assert "would settle it" in stated.audit.counts.in_words
