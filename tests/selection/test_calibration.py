"""A quick, seeded part of `benchmarks.calibration`. The bounds allow for so few draws."""

import numpy as np

from benchmarks import calibration
from benchmarks.worlds import to_frame
from edgesieve import select


def means(skill):
    return calibration.trials(50, seed=101, skill=skill).drop("world").mean().row(0, named=True)


def test_noise_gets_little_money_and_a_small_forecast():
    found = means(skill=False)
    assert found["strong"] <= 0.05
    assert found["deployed"] <= 0.10
    assert found["forecast"] <= 0.3
    assert found["naive"] > 1.5


def test_edges_get_money_and_an_honest_forecast():
    found = means(skill=True)
    assert found["true Sharpe"] >= max(found["top seven"], found["equal"])
    assert -0.5 <= found["forecast"] - found["true Sharpe"] <= 0.2
    assert 0.62 <= found["covered"] <= 0.95
    assert found["deployed"] >= 0.55


def test_repeated_looks_at_noise_are_rarely_strong():
    rng = np.random.default_rng(102)
    assert sum(calibration.ever_strong(rng, every=6) for _ in range(10)) <= 1


def test_many_small_edges_call_for_a_wider_portfolio():
    values = np.random.default_rng(103).normal(0.7 / np.sqrt(252), 1, (1000, 60)) / 100
    result = select(to_frame(values), trials="all")
    assert result.forecast.wider.positions > 7
    assert "max_positions" in result.wider_in_words


def test_a_few_large_edges_do_not(chosen):
    assert chosen.forecast.wider is None
