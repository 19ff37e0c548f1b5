import numpy as np
import polars as pl
import pytest

from edgesieve.portfolio.shared_luck import TRUSTED, correction


def test_for_a_normal_prior_it_is_the_joint_posterior_less_the_separate_ones():
    correlation = np.array([[1, 0.6, 0], [0.6, 1, -0.3], [0, -0.3, 1]])
    observed, error, spread = np.array([0.9, -0.5, -0.4]), 0.5, 0.4  # around a prior mean of zero
    trust = spread**2 / (spread**2 + error**2)
    jointly = spread**2 * np.linalg.solve(spread**2 * np.eye(3) + error**2 * correlation, observed)
    table = pl.DataFrame({"sharpe": observed, "expected_sharpe": trust * observed}).with_columns(
        sharpe_error=error, smoothing=1.0, expected_error=error * trust**0.5
    )
    found = correction(table, correlation, np.arange(3))
    assert found == pytest.approx(TRUSTED * (jointly - trust * observed))
    assert correction(table, np.eye(3), np.arange(3)) == pytest.approx(0)
