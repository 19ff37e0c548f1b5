"""The best of many trials: the DSR, backtest lengths and the exact law of luck."""

import numpy as np
import pytest
from pytest import approx

from edgesieve import stats

# Bailey and Lopez de Prado (2014), The Deflated Sharpe Ratio, Journal of Portfolio Management
# 40(5). The first three rows are its numerical example; the others follow from its equation 2.


@pytest.mark.parametrize(
    ("sharpe", "per_year", "periods", "trials", "variance", "shape", "expected"),
    [
        (2.5, 250, 1250, 100, 0.5, (-3, 10), approx(0.9004, abs=5e-5)),
        (2.5, 250, 1250, 46, 0.5, (-3, 10), approx(0.9505, abs=5e-5)),
        (2.5, 250, 1250, 88, 0.5, (0, 3), approx(0.9505, abs=5e-5)),
        (1, 252, 840, 75, 0.3, (0, 3), approx(0.273927092819, abs=1e-9)),
        (1, 252, 2100, 75, 0.12, (0, 3), approx(0.676707867805, abs=1e-9)),
        (2, 12, 24, 10, 0.25, (-1, 6), approx(0.882769770557, abs=1e-9)),
    ],
)
def test_dsr(sharpe, per_year, periods, trials, variance, shape, expected):
    assert (
        stats.dsr(sharpe / per_year**0.5, periods, trials, variance / per_year, *shape) == expected
    )


def test_benchmark_of_the_numerical_example():
    assert (0.5 / 250) ** 0.5 * stats.expected_max(100) == approx(0.1132, abs=5e-5)


def test_effective_trials_from_equation_9():
    assert stats.effective_trials(100, np.array([0, 0.5, 1])) == approx([100, 50.5, 1], abs=1e-12)


# Bailey, Borwein, Lopez de Prado and Zhu (2014), Pseudo-Mathematics and Financial Charlatanism,
# Notices of the AMS 61(5). Figures with many digits are computed from its formulas.


def test_expected_maximum_as_quoted():
    assert stats.expected_max(10) == approx(1.57, abs=0.005)


@pytest.mark.parametrize(
    ("trials", "by_proposition_2_1", "by_integration"),
    [
        (2, 0.519755344281, 0.564189583548),
        (5, 1.19259400101, 1.16296447364),
        (10, 1.57459830135, 1.53875273084),
        (45, 2.23564017777, 2.207719564),
        (75, 2.42767485344, 2.4029924598),
        (100, 2.5306028932, 2.50759363644),
        (1000, 3.25512151365, 3.24143576913),
    ],
)
def test_expected_maximum(trials, by_proposition_2_1, by_integration):
    assert stats.expected_max(trials) == approx(by_proposition_2_1, abs=1e-9)
    assert stats.max_of_normals(trials)[0] == approx(by_integration, abs=1e-7)


@pytest.mark.parametrize(("years", "published"), [(5, 45), (2, 7)])
def test_trials_that_a_backtest_supports_in_figure_2(years, published):
    assert stats.max_trials(years) == published


def test_minimum_backtest_length_from_theorem_3_1():
    years = stats.min_backtest_length(np.array([7, 45, 100, 100]), np.array([1, 1, 1, 2]))
    assert years == approx([1.92314340666, 4.99808700444, 6.40395100308, 1.60098775077], abs=1e-9)


def test_deviation_of_the_maximum():
    """Lopez de Prado, Lipton and Zoonekynd, SSRN 5520741, March 2026 revision, Exhibit 4."""
    deviations = [stats.max_of_normals(trials)[1] for trials in (2, 5, 10, 20, 50, 100)]
    assert deviations == approx([0.82565, 0.66898, 0.58681, 0.52507, 0.46445, 0.42942], abs=5e-6)


# Computed from Student's t, the law of the Sharpe ratio of independent normal returns.


def test_best_of_a_hundred_years_of_noise():
    luck = stats.luck(100, 252)
    assert luck.median_best_sharpe == approx(2.47947065283, abs=1e-9)
    assert luck.holdout_match_probability == approx(0.00690750456296, abs=1e-9)


def test_chance_that_noise_shows_a_sharpe_of_two():
    chance = stats.best_tail(2 / 252**0.5, 1, np.array([126, 252, 756]))
    assert chance == approx([0.0798925658014, 0.0232888936548, 0.00028100702603], abs=1e-10)
