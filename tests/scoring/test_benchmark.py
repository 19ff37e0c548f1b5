"""An edge is what is left beyond cash and the benchmark."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from pytest import approx

from benchmarks.worlds import to_frame
from edgesieve import InputError, select

QUICK = {"trials": "all", "samples": 100, "blocks": 8, "risk_free": 0}


def with_index(values, index):
    columns = np.reshape(index, (len(values), -1)).T
    names = ["Index", "Value"][: len(columns)]
    return to_frame(values, 12).with_columns(map(pl.Series, names, columns))


def by_name(selection):
    return selection.strategies.filter(pl.col("status") != "benchmark").sort("strategy")


def test_alpha_betas_and_the_t_ratio_are_those_of_least_squares_on_each_records_dates():
    rng = np.random.default_rng(0)
    factors = rng.normal(0.01, 0.04, (19, 2))  # too short for lags
    values = 0.003 + factors @ rng.uniform(-1, 2, (2, 5)) + rng.normal(0, 0.02, (19, 5))
    values[:4, 1] = values[7, 2] = np.nan
    table = by_name(select(with_index(values, factors), benchmark=["Index", "Value"], **QUICK))
    for record, row in zip(values.T, table.iter_rows(named=True), strict=True):
        fit = sm.OLS(record, sm.add_constant(factors), missing="drop").fit()
        assert [row["alpha"] / 12, row["beta"], row["beta_2"]] == approx(fit.params, rel=1e-6)
        assert row["sharpe"] * np.sqrt(fit.nobs / 12) == approx(fit.tvalues[0], rel=1e-6)


def test_a_smoothed_record_shows_its_exposure_late_and_has_no_alpha():
    rng = np.random.default_rng(1)
    index = rng.normal(0.01, 0.04, 240)
    lagged = np.column_stack([np.append(np.zeros(lag), index[: 240 - lag]) for lag in range(3)])
    values = (lagged @ [0.5, 0.3, 0.2])[:, None] + rng.normal(0, 0.004, (240, 6))
    selection = select(with_index(values, index), benchmark="Index", **QUICK)
    assert by_name(selection)["beta"].to_list() == approx([1] * 6, abs=0.05)
    assert selection.verdict == "none"


def test_leverage_is_no_skill_and_a_roster_benchmark_is_the_setting():
    rng = np.random.default_rng(2)
    index = rng.normal(0.01, 0.03, 180)
    data = with_index(2 * index[:, None] - 0.001 + rng.normal(0, 0.002, (180, 6)), index)
    roster = pl.DataFrame({"strategy": ["Index"], "status": ["benchmark"]})
    one, other = select(data, benchmark="Index", **QUICK), select(data, roster=roster, **QUICK)
    assert (one.verdict, one.deployed) == ("none", 0)
    assert one.strategies.equals(other.strategies)


def test_the_forecast_is_an_information_ratio_and_the_risk_is_as_held():
    rng = np.random.default_rng(3)
    index = rng.normal(0.005, 0.045, 180)
    own = rng.normal(0.008 * (np.arange(10) < 4), 0.015, (180, 10))
    values = index[:, None] + own
    selection = select(with_index(values, index), benchmark="Index", **QUICK)
    forecast, table = selection.forecast, by_name(selection)
    held, beyond = (part @ table["mix"].to_numpy() for part in (values, own))
    assert (table["weight"] > 0).arg_true().to_list() == [0, 1, 2, 3]
    assert forecast.volatility == approx(held.std() * 12**0.5, rel=0.1)
    assert forecast.naive_sharpe == approx(beyond.mean() / beyond.std() * 12**0.5, rel=0.1)
    assert forecast.betas == approx((1,), abs=0.05)
    assert forecast.alpha == approx(12 * beyond.mean(), rel=0.05)
    assert forecast.year.median[-1] == approx(forecast.alpha, abs=0.035)
    assert "an information ratio" in selection.forecast_in_words
    assert "beyond exposure to Index" in selection.basis_in_words


def test_a_copy_of_the_benchmark_is_excluded():
    rng = np.random.default_rng(4)
    index = rng.normal(0.01, 0.04, 60)
    values = np.column_stack([0.5 * index + 0.001, rng.normal(0, 0.02, 60)])
    first = by_name(select(with_index(values, index), benchmark="Index", **QUICK)).row(
        0, named=True
    )
    assert (first["tier"], "beyond the benchmark" in first["reason"]) == ("excluded", True)


def test_bills_as_the_benchmark_are_sent_to_risk_free():
    rng = np.random.default_rng(5)
    data = with_index(rng.normal(0, 0.02, (60, 3)), rng.normal(0.003, 0.0002, 60))
    with pytest.raises(InputError, match="`risk_free` instead"):
        select(data, benchmark="Index", **QUICK)
