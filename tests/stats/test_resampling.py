import numpy as np
import pytest
from arch.bootstrap import optimal_block_length
from scipy.signal import lfilter

from edgesieve import InputError
from edgesieve.stats import bootstrap


@pytest.mark.parametrize("autocorrelation", [0.2, 0.5, 0.8])
def test_block_length_agrees_with_arch(autocorrelation):
    noise = np.random.default_rng(0).standard_normal((2000, 8))
    series = lfilter([1], [1, -autocorrelation], noise, axis=0)
    ours = [bootstrap.block_length(column) for column in series.T]
    assert np.mean(ours) == pytest.approx(optimal_block_length(series)["stationary"].mean(), 0.05)


def test_blocks_have_the_mean_length_asked_for_and_wrap():
    indices = bootstrap.stationary_indices(1, 50_000, 10.0, np.random.default_rng(1))
    breaks = np.count_nonzero(np.diff(indices) % 50_000 != 1)
    assert 50_000 / breaks == pytest.approx(10, rel=0.05)


def test_every_period_is_as_likely_and_samples_are_independent():
    counts = bootstrap.resample(np.ones((50, 1)), 20_000, block=5.0).counts
    assert set(counts.sum(1)) == {50}
    np.testing.assert_allclose(counts.mean(0), 1, atol=0.03)
    assert np.abs(np.corrcoef(counts[:-1].T, counts[1:].T)[:50, 50:]).max() < 0.04


def test_a_billion_samples_are_refused():
    with pytest.raises(InputError, match="set `samples` between"):
        bootstrap.resample(np.ones((2520, 2)), 10**9)
