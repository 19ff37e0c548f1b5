"""How often healthy strategies hit their cut levels, against how often the levels say they will.

    python benchmarks/cut_levels.py

Each strategy's level is set from a simulated record. The strategy then goes on at the Sharpe ratio
that its level calls healthy, until it hits the level or for 20 years.
"""

import numpy as np

from edgesieve.portfolio.cut_levels import cut_levels
from edgesieve.schemas.roster import plain_roster
from edgesieve.stats.performance import drawdown
from edgesieve.universe import Universe

STRATEGIES, YEARS_AHEAD = 600, 20


def normal(rng, shape):
    return rng.standard_normal(shape)


def fat(rng, shape):
    return rng.standard_t(4, shape) / np.sqrt(2)


def sparse(rng, shape):
    return fat(rng, shape) * (rng.random(shape) < 0.24) / np.sqrt(0.24)


def rare_trades(rng, shape):
    return fat(rng, shape) * (rng.random(shape) < 0.06) / np.sqrt(0.06)


def crashes(rng, shape):
    crash = 8 * ((rng.random(shape) < 0.01) - 0.01)
    return (normal(rng, shape) - crash) / np.sqrt(1 + 64 * 0.01 * 0.99)


def smoothed(rng, shape):
    """Scaled by its long-run deviation, as an annual Sharpe ratio is."""
    shocks = normal(rng, (shape[0] + 2, shape[1]))
    return 0.5 * shocks[2:] + 0.3 * shocks[1:-1] + 0.2 * shocks[:-2]


def stormy(rng, shape):
    """Volatility that changes four times a year."""
    spells = rng.lognormal(-0.16, 0.4, (shape[0] // 63 + 1, shape[1]))
    return normal(rng, shape) * spells.repeat(63, 0)[: shape[0]]


def earning(shocks, sharpe, per_year):
    """A flat period earns nothing."""
    traded = shocks != 0
    return shocks + traded * sharpe / np.sqrt(per_year) / traded.mean()


def hit_rates(noise, per_year, live_years, backtest_years=0, strategies=STRATEGIES, seed=0):
    """Hits a year: as the levels state them, and as they came."""
    rng, split = np.random.default_rng(seed), backtest_years * per_year
    periods = split + live_years * per_year
    record = earning(noise(rng, (periods, strategies)), 1.5, per_year)
    live = np.arange(periods)[:, None] >= split
    names = tuple(map(str, range(strategies)))
    universe = Universe(
        dates=np.datetime64("2000-01-01") + np.arange(periods),
        names=names,
        values=np.where(live, record, np.nan),
        periods_per_year=per_year,
        unit="pnl",
        roster=plain_roster(names),
        backtest=np.where(live, np.nan, record) if split else None,
    )
    levels = cut_levels(universe, np.arange(strategies), None).drop_nulls("cut_level")
    level, years, sharpe = levels["cut_level", "cut_years", "healthy_sharpe"].to_numpy().T
    ahead = earning(noise(rng, (YEARS_AHEAD * per_year, len(level))), sharpe, per_year)
    hit = drawdown(ahead.T, compound=False) <= level[:, None]
    exposed = np.where(hit.any(1), (hit.argmax(1) + 1) / per_year, YEARS_AHEAD)
    return float(np.mean(1 / years)), float(hit.any(1).sum() / exposed.sum())


if __name__ == "__main__":
    print("| Record | Incubation, years | Backtest, years | Stated | Hit |\n|---|--:|--:|--:|--:|")
    for per_year, kinds in {
        252: (normal, fat, sparse, rare_trades, crashes, stormy),
        12: (normal, fat, crashes, smoothed),
    }.items():
        for noise in kinds:
            for live, backtest in ((2, 0), (10, 0), (2, 10)):
                stated, hit = hit_rates(noise, per_year, live, backtest)
                label = f"{'daily' if per_year == 252 else 'monthly'}, {noise.__name__}"
                print(f"| {label} | {live} | {backtest} | {stated:.1%} | {hit:.1%} |")
