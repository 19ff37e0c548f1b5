"""What an auditor needs is in each docstring, and what it says of NaN is so."""

import inspect
import re

import numpy as np
import pytest

from edgesieve import InputError, stats

NAN = float("nan")


@pytest.mark.parametrize("name", stats.__all__)
def test_a_statistic_gives_its_formula_parameters_source_and_nan_policy(name):
    function = getattr(stats, name)
    description, rest = inspect.getdoc(function).split("\nArgs:\n")
    listed = re.findall(r"^    (\w+): ", rest.split("\n\n")[0], re.MULTILINE)
    assert listed == list(inspect.signature(function).parameters)
    assert "\n\n    " in description
    assert "\nSource: " in rest
    assert "\nNaN: " in rest


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("sharpe_variance", [NAN]),
        ("psr", [NAN, 100]),
        ("min_track_record", [NAN]),
        ("annualisation", [12, NAN]),
        ("expected_max", [NAN]),
        ("effective_trials", [10, NAN]),
        ("dsr", [0.1, 100, NAN]),
        ("min_backtest_length", [NAN]),
        ("sharpe_pvalue", [NAN, 100]),
        ("implied_sharpe", [NAN, 100]),
        ("best_tail", [NAN, 10, 100]),
        ("best_quantile", [NAN, 10, 100]),
        ("max_of_normals", [NAN]),
    ],
)
def test_nan_gives_nan(name, arguments):
    assert np.isnan(getattr(stats, name)(*arguments)).all()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("max_trials", [NAN]), ("unseen_parameters", [NAN]), ("luck", [10, 100, NAN])],
)
def test_nan_is_refused(name, arguments):
    with pytest.raises(InputError):
        getattr(stats, name)(*arguments)


@pytest.mark.parametrize("method", ["bonferroni", "sidak", "holm", "bhy"])
def test_a_missing_ratio_is_a_failed_trial_and_spoils_no_other(method):
    missing, failed = (stats.haircut([0.4, ratio, 0.3], 120, 3) for ratio in (NAN, -1.0))
    for found, expected in [(missing.adjusted, failed.adjusted), (missing.sharpe, failed.sharpe)]:
        assert np.isnan(found[method][1])
        np.testing.assert_array_equal(found[method][::2], expected[method][::2])


def test_a_missing_ratio_has_no_simulated_haircut():
    left = stats.simulated_haircut([1.0, NAN], 120, 20).sharpe
    assert [np.isnan(ratios).tolist() for ratios in left.values()] == [[False, True]] * 4
