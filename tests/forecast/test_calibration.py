"""A quick, seeded part of `benchmarks.calibration`. The bounds allow for so few draws."""

import numpy as np

from benchmarks import calibration
from benchmarks.worlds import to_frame
from edgesieve import select


def means(draws, skill):
    return calibration.trials(draws, seed=101, skill=skill).drop("world").mean().row(0, named=True)


def test_noise_gets_little_money_and_a_small_forecast():
    found = means(40, skill=False)
    assert found["strong"] <= 0.05
    assert found["deployed"] <= 0.10
    assert found["forecast"] <= 0.3
    assert found["naive"] > 1.5


def test_edges_get_money_and_an_honest_forecast():
    found = means(100, skill=True)
    assert found["true Sharpe"] >= max(found["top seven"], found["equal"], found["optimiser"])
    assert -0.5 <= found["forecast"] - found["true Sharpe"] <= 0.2
    assert 0.62 <= found["covered"] <= 0.95
    assert found["deployed"] >= 0.55


def test_repeated_looks_at_noise_are_rarely_strong():
    rng = np.random.default_rng(102)
    assert sum(calibration.ever_strong(rng, every=6) for _ in range(10)) <= 1


def test_the_winners_of_a_sweep_are_not_taken_for_edges_beside_unselected_noise():
    rng, results = np.random.default_rng(104), []
    for _ in range(8):
        noise = rng.normal(0, 0.01, (756, 1015))
        winners = 15 + np.argsort(-noise[:, 15:].mean(0))[:5]
        results.append(select(to_frame(noise[:, [*range(15), *winners]]), trials=1015, risk_free=0))
    assert all(result.verdict != "strong" for result in results)
    assert np.mean([result.deployed for result in results]) <= 0.1


def test_many_small_edges_call_for_a_wider_portfolio():
    values = np.random.default_rng(103).normal(0.7 / np.sqrt(252), 1, (1000, 60)) / 100
    result = select(to_frame(values), trials="all", risk_free=0, benchmark="cash")
    assert result.forecast.wider.positions > 7
    assert "max_positions" in result.wider_in_words


def test_a_few_large_edges_do_not(chosen):
    assert chosen.forecast.wider is None
