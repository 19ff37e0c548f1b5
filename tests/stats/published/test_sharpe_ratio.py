"""One Sharpe ratio: its error, its PSR and the record that it needs."""

from statistics import NormalDist

import numpy as np
import pytest
from pytest import approx

from edgesieve import stats

# Bailey and Lopez de Prado (2012), The Sharpe Ratio Efficient Frontier, Journal of Risk 15(2).


@pytest.mark.parametrize(
    ("months", "skew", "kurtosis", "published"),
    [(24, 0, 3, 0.982), (24, -2.448, 10.164, 0.913), (36, -2.448, 10.164, 0.953)],
)
def test_psr_of_section_3(months, skew, kurtosis, published):
    assert stats.psr(1.585 / 12**0.5, months, 0, skew, kurtosis) == approx(published, abs=5e-4)


def test_minimum_track_record_of_appendix_a3():
    sharpe, benchmark = 2 / 12**0.5, 1 / 12**0.5
    assert stats.min_track_record(sharpe, benchmark, -0.72, 5.78) == approx(59.895, abs=5e-4)
    assert stats.psr(sharpe, 59.895, benchmark, -0.72, 5.78) == approx(0.95, abs=1e-5)


# Figures 8 to 11, in years, by periods in a year, skew and kurtosis. The rows are annual Sharpe
# ratios from 0.5 to 5, and the columns are benchmarks from 0 in the same steps.
TRACK_RECORDS = {
    (252, 0, 3): [
        [10.83],
        [2.71, 10.85],
        [1.21, 2.72, 10.87],
        [0.69, 1.22, 2.73, 10.91],
        [0.44, 0.69, 1.22, 2.74, 10.96],
        [0.31, 0.44, 0.69, 1.23, 2.76, 11.02],
        [0.23, 0.31, 0.45, 0.7, 1.24, 2.78, 11.09],
        [0.18, 0.23, 0.31, 0.45, 0.7, 1.24, 2.8, 11.17],
        [0.14, 0.18, 0.23, 0.32, 0.45, 0.71, 1.25, 2.82, 11.26],
        [0.12, 0.14, 0.18, 0.24, 0.32, 0.46, 0.71, 1.27, 2.84, 11.36],
    ],
    (52, 0, 3): [
        [10.87],
        [2.75, 10.95],
        [1.25, 2.78, 11.08],
        [0.72, 1.27, 2.83, 11.26],
        [0.48, 0.74, 1.29, 2.89, 11.49],
        [0.35, 0.49, 0.75, 1.33, 2.96, 11.78],
        [0.27, 0.36, 0.5, 0.78, 1.36, 3.04, 12.12],
        [0.21, 0.27, 0.37, 0.52, 0.8, 1.41, 3.14, 12.51],
        [0.18, 0.22, 0.28, 0.38, 0.54, 0.83, 1.46, 3.25, 12.95],
        [0.15, 0.18, 0.23, 0.29, 0.39, 0.56, 0.86, 1.51, 3.38, 13.44],
    ],
    (12, 0, 3): [
        [11.02],
        [2.9, 11.36],
        [1.4, 3.04, 11.92],
        [0.87, 1.49, 3.24, 12.71],
        [0.63, 0.94, 1.6, 3.49, 13.72],
        [0.5, 0.68, 1.01, 1.74, 3.8, 14.96],
        [0.42, 0.54, 0.74, 1.1, 1.9, 4.17, 16.43],
        [0.37, 0.45, 0.58, 0.8, 1.21, 2.09, 4.59, 18.12],
        [0.33, 0.4, 0.49, 0.64, 0.88, 1.33, 2.3, 5.07, 20.04],
        [0.3, 0.36, 0.43, 0.53, 0.7, 0.97, 1.46, 2.54, 5.61, 22.18],
    ],
    (12, -0.72, 5.78): [
        [12.3],
        [3.62, 14.23],
        [1.93, 4.24, 16.7],
        [1.31, 2.26, 4.99, 19.72],
        [1.01, 1.53, 2.66, 5.88, 23.26],
        [0.84, 1.17, 1.79, 3.11, 6.9, 27.35],
        [0.73, 0.97, 1.36, 2.08, 3.63, 8.06, 31.98],
        [0.66, 0.84, 1.11, 1.57, 2.4, 4.2, 9.35, 37.15],
        [0.61, 0.75, 0.96, 1.27, 1.79, 2.76, 4.84, 10.78, 42.85],
        [0.57, 0.69, 0.85, 1.08, 1.44, 2.04, 3.15, 5.53, 12.34, 49.09],
    ],
}


@pytest.mark.parametrize(("per_year", "skew", "kurtosis"), TRACK_RECORDS)
def test_minimum_track_record_tables(per_year, skew, kurtosis):
    step = 0.5 / per_year**0.5
    for row in TRACK_RECORDS[per_year, skew, kurtosis]:
        needed = stats.min_track_record(len(row) * step, np.arange(len(row)) * step, skew, kurtosis)
        assert needed / per_year == approx(row, abs=0.005)


# Lo (2002), The Statistics of Sharpe Ratios, Financial Analysts Journal 58(4).


def test_standard_errors_of_table_1():
    published = [
        [0.306, 0.217, 0.177, 0.153, 0.137, 0.095, 0.067, 0.047],
        [0.354, 0.25, 0.204, 0.177, 0.158, 0.11, 0.077, 0.055],
        [0.5, 0.354, 0.289, 0.25, 0.224, 0.155, 0.11, 0.077],
        [0.677, 0.479, 0.391, 0.339, 0.303, 0.21, 0.148, 0.105],
    ]
    variance = stats.sharpe_variance(np.array([[0.5], [1], [2], [3]]))
    errors = np.sqrt(variance / [12, 24, 36, 48, 60, 125, 250, 500])
    assert errors == approx(np.array(published), abs=5e-4)


def test_scale_factors_of_table_2():
    published = [
        [1.03, 1.05, 1.07, 1.1, 1.21, 1.41, 1.6, 1.77, 2.67, 3.7],
        [1.15, 1.28, 1.39, 1.6, 2.12, 2.91, 3.53, 4.06, 6.49, 9.15],
        [1.29, 1.52, 1.73, 2.07, 2.88, 4.04, 4.93, 5.68, 9.14, 12.92],
        [1.41, 1.73, 2, 2.45, 3.46, 4.9, 6, 6.93, 11.18, 15.81],
        [1.58, 1.99, 2.33, 2.9, 4.17, 5.95, 7.31, 8.45, 13.67, 19.35],
        [2, 2.45, 3.02, 3.84, 5.69, 8.26, 10.21, 11.84, 19.26, 27.31],
    ]
    periods = np.array([2, 3, 4, 6, 12, 24, 36, 48, 125, 250])
    factors = stats.annualisation(periods, np.array([[0.9], [0.5], [0.2], [0], [-0.2], [-0.5]]))
    assert factors == approx(np.array(published), abs=0.005)


# Lopez de Prado, Lipton and Zoonekynd (2025), How to Use the Sharpe Ratio, SSRN 5520741. Its own
# PSR, track record and DSR are not offered, but its figures for the first two check the variance.
SHARPE, SKEW, KURTOSIS = 0.036 / 0.079, -2.448, 10.164


@pytest.mark.parametrize(
    ("shape", "published"),
    [((0, 3, 0), 0.214), ((SKEW, KURTOSIS, 0), 0.329), ((SKEW, KURTOSIS, 0.2), 0.379)],
)
def test_standard_errors_with_autocorrelation(shape, published):
    assert np.sqrt(stats.sharpe_variance(SHARPE, *shape) / 24) == approx(published, abs=5e-4)


@pytest.mark.parametrize(
    ("autocorrelation", "benchmark", "published"),
    [(0, 0, 0.987), (0, 0.1, 0.939), (0.2, 0, 0.966), (0.2, 0.1, 0.9)],
)
def test_variance_at_the_benchmark_gives_their_psr(autocorrelation, benchmark, published):
    error = np.sqrt(stats.sharpe_variance(benchmark, SKEW, KURTOSIS, autocorrelation) / 24)
    assert NormalDist(benchmark, error).cdf(SHARPE) == approx(published, abs=5e-4)


@pytest.mark.parametrize(
    ("autocorrelation", "benchmark", "published"),
    [(0, 0, 13.029), (0.2, 0, 19.543), (0.2, 0.1, 39.369)],
)
def test_variance_at_the_benchmark_gives_their_track_record(autocorrelation, benchmark, published):
    variance = stats.sharpe_variance(benchmark, SKEW, KURTOSIS, autocorrelation)
    months = variance * (NormalDist().inv_cdf(0.95) / (SHARPE - benchmark)) ** 2
    assert months == approx(published, abs=5e-4)
