"""Harvey and Liu (2015), Backtesting, Journal of Portfolio Management 42(1)."""

import numpy as np
import pytest
from pytest import approx

from edgesieve import stats

SIX = [0.005, 0.009, 0.0128, 0.0135, 0.045, 0.06]


@pytest.mark.parametrize(
    ("method", "published"),
    [
        ("bonferroni", [0.03, 0.054, 0.0768, 0.081, 0.27, 0.36]),
        ("holm", [0.03, 0.045, 0.0512, 0.0512, 0.09, 0.09]),
        ("bhy", [0.0496, 0.0496, 0.0496, 0.0496, 0.06, 0.06]),
    ],
)
def test_six_strategy_example(method, published):
    assert stats.adjust_pvalues(SIX, method) == approx(published, abs=5e-5)


def test_independent_tests_of_equation_4():
    assert stats.adjust_pvalues(0.05, "sidak", 10) == approx([0.401], abs=5e-4)


def test_haircut_after_equation_5():
    """Loose, because the printed figures fit a normal law and the text specifies Student's."""
    result = stats.haircut(0.75 / 12**0.5, 240, 200)
    assert result.p_value == approx([0.0008], abs=0.0002)
    assert result.adjusted["sidak"] == approx([0.15], abs=0.025)
    assert result.sharpe["sidak"] * 12**0.5 == approx([0.32], abs=0.015)


@pytest.mark.parametrize(
    ("p_value", "months", "percent", "annual"),
    [
        (0.00288, 594, approx([26.6, 50, 61.6], abs=0.15), approx([0.31, 0.21, 0.16], abs=0.005)),
        (3.2e-6, 594, approx([10.9, 19.2, 23], abs=0.05), approx([0.6, 0.54, 0.51], abs=0.005)),
        (6.29e-13, 1036, approx([4.6, 7.9, 9.3], abs=0.05), approx([0.74, 0.72, 0.71], abs=0.01)),
    ],
    ids=["earnings to price", "momentum", "betting against beta"],
)
def test_exhibit_1(p_value, months, percent, annual):
    """It is labelled Bonferroni, but its figures are those of independent tests."""
    sharpe = stats.implied_sharpe(p_value, months)
    left = np.hstack([stats.haircut(sharpe, months, n).sharpe["sidak"] for n in (10, 50, 100)])
    assert 100 * (1 - left / sharpe) == percent
    assert left * 12**0.5 == annual


@pytest.mark.parametrize(
    ("method", "published", "tolerance"),
    [  # the p-value, the annual Sharpe ratio, and the haircut in percent
        ("bonferroni", (0.465, 0.232, 74.6), (0.0005, 0.0005, 0.05)),
        ("holm", (0.409, 0.262, 71.3), (0.006, 0.004, 0.4)),
        ("bhy", (0.169, 0.438, 52), (0.013, 0.013, 1.4)),
        ("average", (0.348, 0.298, 67.3), (0.006, 0.004, 0.4)),
    ],
)
def test_simulated_haircut_of_exhibit_5(method, published, tolerance):
    result = stats.simulated_haircut(1.0, 120, 100, autocorrelation=0.1, mean_correlation=0.4)
    left, corrected = result.sharpe[method], result.corrected_sharpe
    assert corrected == approx([0.912], abs=5e-4)
    ours = np.hstack([result.adjusted[method], left, 100 * (1 - left / corrected)])
    np.testing.assert_array_less(np.abs(ours - published), tolerance)


def test_profit_hurdle_of_exhibit_6():
    hurdle = stats.profit_hurdle(300, 240, 0.1, mean_correlation=0.4)
    assert {method: 100 * monthly for method, monthly in hurdle.items()} == {
        "single": approx(0.365, abs=0.0005),
        "bonferroni": approx(0.702, abs=0.0005),
        "holm": approx(0.686, abs=0.003),
        "bhy": approx(0.621, abs=0.004),
        "average": approx(0.67, abs=0.002),
    }


# Percent a month, for 120, 240, 480 and 1,000 months by volatilities of 5%, 10% and 15%.
EXHIBIT_4 = {
    ("single", 0.0005): [
        [0.258, 0.516, 0.775],
        [0.183, 0.365, 0.548],
        [0.129, 0.258, 0.387],
        [0.089, 0.179, 0.268],
    ],
    ("bonferroni", 0.0005): [
        [0.496, 0.992, 1.488],
        [0.351, 0.702, 1.052],
        [0.248, 0.496, 0.744],
        [0.172, 0.344, 0.516],
    ],
    ("holm", 0.004): [
        [0.486, 0.972, 1.459],
        [0.344, 0.688, 1.031],
        [0.243, 0.486, 0.729],
        [0.169, 0.337, 0.505],
    ],
    ("bhy", 0.006): [
        [0.435, 0.871, 1.305],
        [0.307, 0.616, 0.923],
        [0.217, 0.435, 0.651],
        [0.151, 0.302, 0.452],
    ],
}


def test_profit_hurdles_of_exhibit_4():
    months, volatility = np.array([[120], [240], [480], [1000]]), np.array([0.05, 0.1, 0.15])
    hurdle = stats.profit_hurdle(300, months, volatility)
    for (method, tolerance), published in EXHIBIT_4.items():
        assert 100 * hurdle[method] == approx(np.array(published), abs=tolerance)


@pytest.mark.parametrize(
    ("correlation", "share_without_edge", "monthly_mean"),
    [  # the constants of the authors' program Haircut_SR.m, then two points on its lines
        (0.0, 0.3966, 0.0054995),
        (0.2, 0.44589, 0.0055508),
        (0.4, 0.48604, 0.0055413),
        (0.6, 0.59902, 0.0055512),
        (0.8, 0.83901, 0.0055956),
        (0.3, 0.465965, 0.00554605),
        (0.9, 0.959005, 0.0056178),
    ],
)
def test_model_of_the_unseen_trials(correlation, share_without_edge, monthly_mean):
    expected = (share_without_edge, monthly_mean)
    assert stats.unseen_parameters(correlation) == approx(expected, abs=1e-9)
