from types import SimpleNamespace

import numpy as np
import pytest
import scipy.stats
from scipy.signal import lfilter

from edgesieve.portfolio.correlations import correlations
from edgesieve.scoring.clustering import cluster
from edgesieve.scoring.guards import guarded_estimates
from edgesieve.stats.correlation import pairwise
from edgesieve.stats.describe import moments
from edgesieve.stats.parallel import Panel
from edgesieve.stats.performance import annual_return, drawdown


def ragged(seed, periods=120, count=12):
    rng = np.random.default_rng(seed)
    matrix = rng.standard_t(5, (periods, count)) * 0.01 + rng.normal(0, 0.005, (periods, 1))
    matrix[np.arange(periods)[:, None] < rng.integers(-50, 80, count)] = np.nan
    return matrix


def test_moments_match_scipy_on_each_records_own_periods():
    matrix = ragged(0)
    found = moments(matrix)
    for index, column in enumerate(matrix.T):
        x = column[~np.isnan(column)]
        expected = x.mean() / x.std(ddof=1), scipy.stats.skew(x), scipy.stats.kurtosis(x) + 3
        ours = found.sharpe[index], found.skew[index], found.kurtosis[index]
        assert ours == pytest.approx(expected)
        assert found.observations[index] == len(x)


def test_a_constant_has_no_sharpe_ratio():
    assert np.isnan(moments(np.full((100, 2), [0.0, 0.001])).sharpe).all()


def test_a_lucky_outlier_never_narrows_the_error():
    series = np.r_[np.random.default_rng(1).normal(0.001, 0.01, 250), 0.25]
    assert guarded_estimates(moments(series)).error[0] >= 1 / np.sqrt(250)


def test_guarded_errors_match_the_true_scatter_of_smoothed_noise():
    noise = lfilter([1], [1, -0.3], np.random.default_rng(2).normal(size=(60, 4000)), axis=0)
    estimates = guarded_estimates(moments(noise))
    assert estimates.null_error.mean() == pytest.approx(estimates.sharpe.std(), rel=0.06)


def test_pairwise_correlations_use_the_common_periods():
    matrix = ragged(3)
    found, overlap = pairwise(matrix, matrix)
    for left, right in [(0, 1), (2, 7), (5, 11)]:
        both = matrix[:, [left, right]][~np.isnan(matrix[:, [left, right]]).any(1)]
        assert found[left, right] == pytest.approx(np.corrcoef(both.T)[0, 1])
        assert overlap[left, right] == len(both)


def test_a_pair_never_seen_together_is_not_taken_for_independent():
    matrix = np.random.default_rng(4).normal(size=(200, 3))
    matrix[:100, 0] = matrix[100:, 1] = np.nan
    found = correlations(SimpleNamespace(values=matrix, backtest=None), np.arange(3))
    assert np.isnan(found.sample[0, 1])
    assert found.shrunk[0, 1] >= 0.3
    assert np.linalg.eigvalsh(found.shrunk)[0] > 0


@pytest.mark.parametrize("families", [10, 300])  # exact, and by random projections
def test_clusters_recover_the_families(families):
    rng = np.random.default_rng(5)
    family = rng.permutation(np.arange(4 * families) // 4)
    matrix = 2.4 * rng.normal(size=(500, families))[:, family] + rng.normal(size=(500, len(family)))
    found = cluster(Panel(matrix), rng.random(len(family)))
    assert len(set(zip(found.label, family, strict=True))) == found.label.max() + 1 == families
    assert families < found.effective_trials(len(family)) < 1.6 * families


def test_drawdown_counts_a_loss_in_the_first_period():
    assert drawdown([-0.10, 0.05]).min() == pytest.approx(-0.10)


def test_drawdown_of_an_equity_curve_is_from_its_own_peak():
    equity = np.array([50, 55, 52, 60, 54, 58])
    assert drawdown(equity[1:] / equity[:-1] - 1).min() == pytest.approx(-0.10)


def test_half_a_year_of_weeks_compounds_to_a_year():
    assert annual_return([0.006] * 26, 52) == pytest.approx(0.3649, abs=5e-5)
