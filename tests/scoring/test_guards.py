from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.signal import lfilter

from edgesieve.scoring.guards import guarded_estimates
from edgesieve.stats.describe import moments


def guarded(hidden_risk=1.0, **figures):
    """Of 101 periods without autocorrelation."""
    figures = {"observations": 101, "autocorrelation": -0.5} | figures
    sample = replace(moments(np.arange(5.0)), **{k: np.array([v]) for k, v in figures.items()})
    return guarded_estimates(sample, hidden_risk)


@pytest.mark.parametrize(
    ("sharpe", "skew", "kurtosis", "variance"),
    [
        (0.4, 0, 3, 1.08),
        (0.4, -1, 3, 1.48),
        (0.4, 1, 3, 1.08),
        (-0.4, -1, 3, 1.08),
        (0.4, 0, 9, 1.32),
        (0.4, 0, 1.5, 1.08),
    ],
)
def test_skew_and_kurtosis_widen_the_error_and_never_narrow_it(sharpe, skew, kurtosis, variance):
    """1 - skew x SR + (kurtosis - 1) / 4 x SR^2 (Mertens 2002)."""
    found = guarded(sharpe=sharpe, skew=skew, kurtosis=kurtosis)
    assert found.error == approx(np.sqrt(variance / 100))
    assert found.widening == approx(np.sqrt(variance / 1.08))


def test_hidden_risk_widens_both_errors():
    found = guarded(2.0, sharpe=0.8, skew=0, kurtosis=3)
    assert found.error == approx(2 * np.sqrt(1.08 / 100))
    assert found.null_error == approx(2 / np.sqrt(101))
    assert found.widening == approx(2)


def test_a_lucky_outlier_never_narrows_the_error():
    series = np.r_[np.random.default_rng(1).normal(0.001, 0.01, 250), 0.25]
    assert guarded_estimates(moments(series)).error[0] >= 1 / np.sqrt(250)


def test_guarded_errors_match_the_true_scatter_of_smoothed_noise():
    noise = lfilter([1], [1, -0.3], np.random.default_rng(2).normal(size=(60, 4000)), axis=0)
    estimates = guarded_estimates(moments(noise))
    assert estimates.null_error.mean() == pytest.approx(estimates.sharpe.std(), rel=0.06)
