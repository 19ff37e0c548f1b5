"""Simulated research processes whose true Sharpe ratios are known.

Every draw is another world: its size, length, frequency, correlations and way of discarding trials
are random, so that nothing can be tuned to one of them.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.signal import lfilter


@dataclass(frozen=True)
class World:
    ideas: int
    variants: int  # of each idea
    kept_share: float
    years: float
    per_year: int
    real_share: float  # of ideas
    real_sharpe: float
    market: float  # share of variance
    themes: int  # shared bets, which some ideas overlap on and some hedge
    theme: float  # the largest share of variance that one takes
    hazard: float  # the yearly rate at which edges end
    family: float
    smoothing: float
    active: float  # share of periods with a position
    ragged: bool
    cut: str  # what the survivors were chosen on: the record, part of it, a backtest or searches

    @property
    def trials(self) -> int:
        return self.ideas * self.variants


@dataclass(frozen=True)
class Draw:
    frame: pl.DataFrame
    returns: np.ndarray
    sharpe: np.ndarray  # true and annual, at the end of the known record
    covariance: np.ndarray  # true, annual

    def forward_sharpe(self, weights: np.ndarray) -> float:
        mean = weights @ (self.sharpe * np.sqrt(np.diag(self.covariance)))
        variance = weights @ self.covariance @ weights
        return float(mean / np.sqrt(variance)) if variance > 0 else 0.0


def random_world(rng: np.random.Generator, *, skill: bool, **fixed) -> World:
    def log_uniform(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    per_year = int(rng.choice([252, 52, 12], p=[0.5, 0.2, 0.3]))
    variants = int(rng.choice([1, 4, 12], p=[0.7, 0.2, 0.1]))
    world = World(
        ideas=max(8, round(log_uniform(30, 500) / variants)),
        variants=variants,
        kept_share=1.0 if rng.random() < 0.25 else log_uniform(0.1, 0.6),
        years=log_uniform(2.5, 8) * (1.5 if per_year == 12 else 1),
        per_year=per_year,
        real_share=log_uniform(0.03, 0.6) if skill else 0.0,
        real_sharpe=log_uniform(0.6, 2.0),
        market=log_uniform(0.01, 0.25),
        themes=int(rng.integers(2, 12)),
        theme=float(rng.choice([0.0, 0.25, 0.65], p=[0.35, 0.25, 0.4])),
        hazard=float(rng.choice([0.0, 0.04, 0.15], p=[0.5, 0.3, 0.2])),
        family=rng.uniform(0.5, 0.95) if variants > 1 else 0.0,
        smoothing=float(rng.choice([0.0, 0.25], p=[0.8, 0.2])),
        active=float(rng.choice([1.0, 0.3], p=[0.7, 0.3])) if per_year == 252 else 1.0,
        ragged=bool(rng.random() < 0.35),
        cut=str(rng.choice(["record", "part", "backtest", "searches"], p=[0.4, 0.2, 0.2, 0.2])),
    )
    return replace(world, **fixed)


def draw(world: World, rng: np.random.Generator, later_years: float = 0) -> Draw:
    """The survivors' records, and `later_years` more that played no part in their survival."""
    known, trials = round(world.years * world.per_year), world.trials
    periods = known + round(later_years * world.per_year)
    idea = np.arange(trials) // world.variants
    theme = rng.integers(world.themes, size=world.ideas)[idea]
    real = np.arange(world.ideas) < np.ceil(world.real_share * world.ideas)
    sharpe = (real * rng.gamma(9, world.real_sharpe / 9, world.ideas))[idea]
    sharpe *= rng.normal(1, 0.12 * (world.variants > 1), trials)

    def shocks(columns):
        return rng.laplace(0, np.sqrt(0.5), (periods, columns))

    beta = np.sqrt(world.market) * rng.uniform(0.5, 1.4, world.ideas)[idea]
    load = np.sqrt(world.theme * (1 - beta**2)) * rng.triangular(-0.7, 0.9, 1, world.ideas)[idea]
    rest = np.sqrt(1 - beta**2 - load**2)
    own = shocks(trials) * (rng.random((periods, trials)) < world.active) / np.sqrt(world.active)
    own = np.sqrt(world.family) * shocks(world.ideas)[:, idea] + np.sqrt(1 - world.family) * own
    noise = beta * shocks(1) + load * shocks(world.themes)[:, theme] + rest * own
    noise = lfilter([1 - world.smoothing], [1, -world.smoothing], noise, axis=0)
    volatility = rng.uniform(0.04, 0.2, trials)
    life = rng.exponential(world.per_year / (world.hazard or 1e-9), world.ideas)[idea]
    left = (real * -rng.exponential(0.2, world.ideas))[idea]
    path = np.where(np.arange(periods)[:, None] < life, sharpe, left)
    sharpe = path[known - 1]
    returns = volatility * (path / world.per_year + noise / np.sqrt(world.per_year))

    judged = returns[: round(known * rng.uniform(0.3, 0.9)) if world.cut == "part" else known]
    if world.ragged:
        latest = len(judged) - min(len(judged), round(1.25 * world.per_year))
        starts = rng.integers(latest + 1, size=trials) * (rng.random(trials) < 0.6)
        returns[np.arange(periods)[:, None] < starts] = np.nan
    merit = np.nanmean(judged, 0) / np.nanstd(judged, 0)
    if world.cut == "backtest":
        merit = path[0] + rng.normal(0, rng.uniform(0.3, 0.8), trials)
    kept = rng.permutation(_survivors(merit, world, rng))

    correlation = np.outer(beta, beta) + np.outer(load, load) * (theme[:, None] == theme)
    correlation += np.outer(rest, rest) * world.family * (idea[:, None] == idea)
    np.fill_diagonal(correlation, 1)
    covariance = (correlation * np.outer(volatility, volatility))[np.ix_(kept, kept)]
    returns = returns[:, kept]
    return Draw(to_frame(returns, world.per_year), returns, sharpe[kept], covariance)


def _survivors(merit: np.ndarray, world: World, rng: np.random.Generator) -> np.ndarray:
    """The best of all trials, or the winner of each of many searches of very unequal sizes."""
    count, order = max(6, round(world.kept_share * world.trials)), np.argsort(-merit)
    if world.cut != "searches":
        return order[:count]
    effort = rng.lognormal(0, 2, count)
    rivals = rng.choice(count, world.trials - count, p=effort / effort.sum())
    search = rng.permutation(np.append(np.arange(count), rivals))
    return order[np.unique(search[order], return_index=True)[1]]


def to_frame(returns: np.ndarray, per_year: int = 252) -> pl.DataFrame:
    steps = np.arange(len(returns))
    dates = {
        252: np.busday_offset("2012-01-02", steps),
        52: np.datetime64("2012-01-06") + 7 * steps,
        12: (np.datetime64("2012-02") + steps).astype("datetime64[D]") - 1,
    }[per_year]
    columns = {f"s{index:06}": column for index, column in enumerate(returns.T)}
    return pl.DataFrame({"date": dates, **columns}, nan_to_null=True)
