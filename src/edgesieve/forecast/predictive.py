"""What to expect from here on, given the posterior. All Sharpe ratios are annual."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.forecast.posterior import Posterior, update
from edgesieve.stats.performance import drawdown, equity_curve

INTERVAL = (0.1, 0.9)
PATHS = 2000
STEPS_PER_YEAR = 52
# A path seen once a week misses peaks and troughs: 0.5826 step deviations at each end
# (Broadie, Glasserman and Kou 1997).
MISSED_EXTREME = 0.5826


def portfolio_sharpe(true_sharpe: Floats, risk: Floats, correlation: Floats) -> Floats:
    """Of a portfolio with these risk shares, for each row of the strategies' own ratios."""
    ratio: Floats = true_sharpe @ risk / np.sqrt(risk @ correlation @ risk)
    return ratio


@dataclass(frozen=True)
class Reselection:
    """The search for the best trial, simulated again from the posterior (Witzany 2021)."""

    pbo: float  # the winner falls below the median trial on a fresh record as long as this one
    winner_observed: float
    winner_true: float

    @property
    def decay(self) -> float:
        """The share of the winner's observed Sharpe ratio that is luck."""
        if self.winner_observed <= 0:
            return float("nan")
        return float(np.clip(1 - self.winner_true / self.winner_observed, 0, 1))


def reselect(posterior: Posterior, rng: np.random.Generator, repeats: int = 16) -> Reselection:
    """The best of M draws is the quantile u^(1/M) of one, so M costs nothing."""
    population, error = posterior.population, np.median(posterior.ideas.error, keepdims=True)
    shape = (len(population.share), repeats)
    tail = np.column_stack(
        [-np.expm1(np.log(rng.random(shape)) / posterior.ideas_tried), np.full(shape[0], 0.5)]
    )
    reach = 10 * (population.mean + population.spread + error - population.drag)
    low, high = -reach + 0 * tail, reach + 0 * tail
    for _ in range(24):
        middle = (low + high) / 2
        too_low = population.above(middle, error) > tail
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    observed, median = low[:, :-1], low[:, -1:]
    real, mean, spread = update(population, observed, error)
    true = np.where(rng.random(shape) < real, rng.normal(mean, spread, shape), population.drag)
    later = true + error * (population.shock + population.noise * rng.standard_normal(shape))
    return Reselection(float(np.mean(later < median)), float(observed.mean()), float(true.mean()))


@dataclass(frozen=True)
class Cone:
    """The coming year, as a share of capital or in money. Drawdowns are negative."""

    years: Floats
    low: Floats  # the 80% interval of the cumulative result
    median: Floats
    high: Floats
    chance_of_loss: float
    drawdown: float  # the median of the year's worst
    bad_drawdown: float  # exceeded one year in twenty


def cone(
    sharpe_draws: Floats, volatility: float, rng: np.random.Generator, *, compound: bool = True
) -> Cone:
    """Simulate a year at this annual volatility, with a true Sharpe ratio from the draws.

    The volatility is itself uncertain, by a fifth, which also fattens the tails.
    """
    step = volatility / np.sqrt(STEPS_PER_YEAR)
    drift = step * rng.choice(sharpe_draws, (PATHS, 1)) / np.sqrt(STEPS_PER_YEAR)
    scale = step * rng.lognormal(0.0, 0.2, (PATHS, 1))
    paths = drift + scale * rng.standard_normal((PATHS, STEPS_PER_YEAR))
    result = equity_curve(paths, compound=compound) - compound
    worst = drawdown(paths, compound=compound).min(1) - 2 * MISSED_EXTREME * scale[:, 0]
    worst = np.maximum(worst, -1.0) if compound else worst
    bands = np.quantile(result, [INTERVAL[0], 0.5, INTERVAL[1]], axis=0)
    low, median, high = np.pad(bands, ((0, 0), (1, 0)))
    typical, bad = np.quantile(worst, [0.5, 0.05])
    years = np.linspace(0, 1, STEPS_PER_YEAR + 1)
    return Cone(years, low, median, high, float(np.mean(result[:, -1] < 0)), typical, bad)
