"""The solver against trying every combination of contracts."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from edgesieve.portfolio import contracts
from edgesieve.portfolio.constraints import Constraints
from edgesieve.portfolio.contracts import Rounding
from edgesieve.portfolio.targets import fill
from edgesieve.settings.limits import Limits

MOST_STEPS = 9


def problem(seed, count=4):
    """Targets that break the limits more often than not."""
    rng = np.random.default_rng(seed)
    step = rng.choice([0.1, 1.0], count)
    limits = Limits(
        capital=100.0 * count,
        target_volatility=rng.uniform(0.04, 0.15),
        max_margin=rng.uniform(0.1, 0.5),
        max_weight=rng.uniform(0.2, 0.7),
        max_group_weight=rng.uniform(0.3, 0.9),
        band=0,
    )
    sample = np.corrcoef(rng.standard_normal((count, 2 * count)) + rng.standard_normal(2 * count))
    pool = Constraints(
        limits=limits,
        terms="contracts",
        labels={"max_weight": list(map(str, range(count))), "max_group_weight": ["a", "b"] * count},
        places=np.arange(count),
        risk=rng.uniform(2, 12, count) / step,
        alike=np.eye(count),
        expected=np.ones(count),
        conviction=np.ones(count),
        held=np.zeros(count),
        forced=np.zeros(count, bool),
        fixed=np.zeros(count),
        cap=step * rng.choice([2, MOST_STEPS, MOST_STEPS], count),
        step=step,
        margin=rng.uniform(2, 20, count) / step,
        sample=sample,
        shrunk=0.5 * sample + 0.1 + 0.4 * np.eye(count),
    )
    return pool, step * rng.uniform(0.4, 5, count), rng.choice([0.5, 1.0])


def keeps_limits(pool, sizes, deployed_fraction):
    """For each row of sizes: some deployed share satisfies the ceiling and every cap on weight."""
    limits, risk = pool.limits, sizes * pool.risk
    variance = np.maximum(*[((risk @ rho) * risk).sum(1) for rho in (pool.sample, pool.shrunk)])
    deployed = np.sqrt(variance) / (limits.target_volatility * limits.capital)
    weights = deployed[:, None] * risk / np.maximum(risk.sum(1, keepdims=True), 1e-9)
    return (
        (deployed <= deployed_fraction)
        & (weights.max(1) <= limits.max_weight)
        & (np.maximum(weights[:, ::2].sum(1), weights[:, 1::2].sum(1)) <= limits.max_group_weight)
        & (sizes @ pool.margin <= limits.max_margin * limits.capital)
        & (sizes <= pool.cap + 1e-9).all(1)
    )


def distance(pool, sizes, target):
    miss = np.abs(sizes - target)
    knots = [(1, 0), (1, 1 / 16), (2, 1 / 4), (4, 1 / 2)]
    cost = sum(rise * np.maximum(miss - knot * target, 0) for rise, knot in knots)
    return cost @ pool.risk


def against_brute_force(seed):
    pool, target, deployed_fraction = problem(seed)
    every = np.array(list(product(range(MOST_STEPS + 1), repeat=4))) * pool.step
    fixed = pool.step * [1, 0, 0, 0]
    if seed % 4 == 0 and keeps_limits(pool, fixed[None], deployed_fraction):
        pool, target[0] = replace(pool, forced=fixed > 0, fixed=fixed), fixed[0]
        every = every[every[:, 0] == fixed[0]]
    best = distance(pool, every[keeps_limits(pool, every, deployed_fraction)], target).min()
    sizes = Rounding(pool, target, deployed_fraction).solve()
    assert keeps_limits(pool, sizes[None], deployed_fraction)
    return distance(pool, sizes, target) / best


def test_small_cases_match_brute_force():
    ratios = np.array([against_brute_force(seed) for seed in range(60)])
    assert np.mean(ratios < 1 + 1e-6) >= 0.95
    assert ratios.max() < 1.1


@pytest.mark.parametrize("moves", [0, 1])
def test_limits_hold_when_the_effort_runs_out(moves, monkeypatch):
    monkeypatch.setattr(contracts, "MOST_MOVES", moves)
    for seed in range(5):
        pool, target, deployed_fraction = problem(seed, count=12)
        sizes = Rounding(pool, target, deployed_fraction).solve()
        assert sizes.any()
        assert keeps_limits(pool, sizes[None], deployed_fraction)


def test_filling_stops_a_full_group_and_goes_on_with_the_others():
    pool = problem(0)[0]
    pool = replace(pool, limits=Limits(max_weight=0.3, max_group_weight=0.4))
    weights = fill(pool, np.zeros(4), np.array([0.5, 0.1, 0.3, 0.1]), np.array([1, 1, 1, 0.15]), 1)
    assert weights == pytest.approx([0.25, 0.25, 0.15, 0.15])
