import numpy as np
import pytest
import scipy.stats

from edgesieve.stats.correlation import pairwise
from edgesieve.stats.describe import moments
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


def test_pairwise_correlations_use_the_common_periods():
    matrix = ragged(3)
    found, overlap = pairwise(matrix, matrix)
    for left, right in [(0, 1), (2, 7), (5, 11)]:
        both = matrix[:, [left, right]][~np.isnan(matrix[:, [left, right]]).any(1)]
        assert found[left, right] == pytest.approx(np.corrcoef(both.T)[0, 1])
        assert overlap[left, right] == len(both)


def test_drawdown_counts_a_loss_in_the_first_period():
    assert drawdown([-0.10, 0.05]).min() == pytest.approx(-0.10)


def test_drawdown_of_an_equity_curve_is_from_its_own_peak():
    equity = np.array([50, 55, 52, 60, 54, 58])
    assert drawdown(equity[1:] / equity[:-1] - 1).min() == pytest.approx(-0.10)


def test_half_a_year_of_weeks_compounds_to_a_year():
    assert annual_return([0.006] * 26, 52) == pytest.approx(0.3649, abs=5e-5)
