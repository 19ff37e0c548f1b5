"""What to expect from here on, given the posterior. All Sharpe ratios are annual."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.forecast.posterior import Posterior, update
from edgesieve.forecast.priors import YEARS_DIFFER, Population
from edgesieve.stats.performance import drawdown, equity_curve

INTERVAL = (0.1, 0.9)
PATHS = 2000
STEPS_PER_YEAR = 52
CRASH = 3.0  # deviations of one period
NO_FALLS = np.empty(0)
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
    rows, error = posterior.rows[::16], np.median(posterior.model.ideas.error, keepdims=True)
    population = Population(*(column[rows] for column in vars(posterior.population).values()))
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


def crashes(record: Floats, periods_per_year: int) -> tuple[Floats, float]:
    """A record's falls of over three deviations, in annual volatilities, and how many a year."""
    shocks = (record - record.mean()) / (record.std() or 1.0)
    falls = shocks[shocks < -CRASH]
    return falls / np.sqrt(periods_per_year), len(falls) / len(record) * periods_per_year


def cone(
    sharpe_draws: Floats,
    volatility: float,
    rng: np.random.Generator,
    *,
    compound: bool = True,
    falls: Floats = NO_FALLS,
    falls_per_year: float = 0.0,
) -> Cone:
    """Simulate a year at this annual volatility, with a true Sharpe ratio from the draws.

    Part of the variance comes as the `falls` that `crashes` found. Markets have calm years and wild
    ones, which scale the profit and the noise alike.
    """
    shocks = rng.standard_normal((PATHS, STEPS_PER_YEAR)) / np.sqrt(STEPS_PER_YEAR)
    if len(falls):
        shocks *= np.sqrt(max(1 - falls_per_year * np.mean(falls**2), 0.1))
        when = rng.integers(shocks.size, size=round(PATHS * falls_per_year))
        np.add.at(shocks.ravel(), when, rng.choice(falls, len(when)))
        shocks -= falls_per_year * falls.mean() / STEPS_PER_YEAR
    scale = volatility * rng.lognormal(-(YEARS_DIFFER**2) / 2, YEARS_DIFFER, (PATHS, 1))
    paths = scale * (rng.choice(sharpe_draws, (PATHS, 1)) / STEPS_PER_YEAR + shocks)
    missed = 2 * MISSED_EXTREME * scale[:, 0] / np.sqrt(STEPS_PER_YEAR)
    result = equity_curve(paths, compound=compound) - compound
    worst = drawdown(paths, compound=compound).min(1) - missed
    worst = np.maximum(worst, -1.0) if compound else worst
    bands = np.quantile(np.sort(result.T), [INTERVAL[0], 0.5, INTERVAL[1]], axis=1)  # faster sorted
    low, median, high = np.pad(bands, ((0, 0), (1, 0)))
    typical, bad = np.quantile(worst, [0.5, 0.05])
    years = np.linspace(0, 1, STEPS_PER_YEAR + 1)
    return Cone(years, low, median, high, float(np.mean(result[:, -1] < 0)), typical, bad)
