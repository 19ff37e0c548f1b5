"""The regression on the benchmarks, apart from the selection."""

import numpy as np
from pytest import approx

from edgesieve.scoring.benchmark import MOST_LAGS, beyond_benchmarks
from tests.portfolio.by_hand import universe


def judged(records, factors, backtest=None):
    status = ["candidate"] * records.shape[1] + ["benchmark"] * factors.shape[1]
    if backtest is not None:
        backtest = np.hstack([backtest, np.nan * factors])
    values = np.hstack([records, factors])
    return beyond_benchmarks(universe(values, per_year=12, backtest=backtest, status=status))


def test_lags_are_taken_where_they_are_real_and_seldom_otherwise():
    rng = np.random.default_rng(0)
    index, records = rng.normal(0.01, 0.04, (120, 1)), rng.normal(0, 0.01, (120, 200))
    records[2:, :100] += 0.5 * index[:-2]
    exposure = judged(records + index, index)[1]
    betas = exposure.lagged_betas[:200, :, 0]
    assert betas[:100].mean(0) == approx([1, 0, 0.5, 0, 0], abs=0.01)
    assert betas[100:, 1:].any(1).mean() < 0.4
    assert exposure.explained(index)[2:, 0] == approx((index[2:] + index[:-2] / 2)[:, 0], abs=0.01)


def test_a_backtest_is_judged_only_where_every_benchmark_covers_it():
    rng = np.random.default_rng(1)
    factors, own = rng.normal(0, 0.04, (240, 2)), rng.normal(0, 0.01, (240, 1))
    values, live = own + factors.sum(1, keepdims=True), np.arange(240)[:, None] >= 180
    factors[:20, 0] = factors[:40, 1] = np.nan
    found = judged(np.where(live, values, np.nan), factors, np.where(live, np.nan, values))[0]
    assert np.flatnonzero(~np.isnan(found.backtest[:, 0])).tolist() == list(range(40, 180))
    assert np.corrcoef(found.backtest[40:180, 0], own[40:180, 0])[0, 1] > 0.9


def test_the_longest_lag_is_found():
    rng = np.random.default_rng(2)
    index, record = rng.normal(0.01, 0.04, (120, 1)), rng.normal(0, 0.005, (120, 1))
    record[MOST_LAGS:] += index[:-MOST_LAGS]
    assert judged(record, index)[1].beta[0] == approx(1, abs=0.08)
