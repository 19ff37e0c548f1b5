"""What luck alone shows: the best of N trials without skill, and its holdout.

For independent normal returns with mean zero, the Sharpe ratio times the root of T follows
Student's t with T - 1 degrees of freedom, so nothing here is simulated or asymptotic. The best of N
such trials has that distribution function to the power N.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.stats.sharpe import Values

MIN_PERIODS = 3  # with fewer, the best ratio has no mean
# A mean over the best's quantiles is taken on an even grid of their Gumbel scores, -log(-log q).
_SCORES = np.arange(-4.0, 60.0, 0.05)
_LOG_QUANTILES = -np.exp(-_SCORES)
_WEIGHTS = 0.05 * np.exp(_LOG_QUANTILES - _SCORES)


@dataclass(frozen=True)
class Luck:
    """Sharpe ratios are annual."""

    trials: float
    periods: int
    holdout: int
    periods_per_year: float
    median_best_sharpe: float
    mean_best_sharpe: float
    low_best_sharpe: float  # low to high holds the best of 90% of searches
    high_best_sharpe: float
    holdout_match_probability: float  # that a holdout shows at least the median best
    holdout_match_any_probability: float  # that it shows at least whatever the best was
    holdout_high_sharpe: float  # a holdout stays below this 95% of the time; its median is zero


def luck(
    trials: float, periods: int, holdout: int | None = None, periods_per_year: float = 252
) -> Luck:
    """What the best of N trials without skill shows, and what its holdout then does.

        P(best <= s) = F(s * sqrt(T))^N, for a per-period ratio s and Student's F with T - 1 degrees

    The holdout is one more trial, of its own length. Means are integrals over that distribution.

    Args:
        trials: N, independent ones.
        periods: T, of each trial; 3 or more.
        holdout: its periods; by default T.
        periods_per_year: q. The result's Sharpe ratios are annual: s * sqrt(q).

    Source: the law of the largest of N independent draws; exact for independent normal returns.
    NaN: refused.
    """
    holdout = periods if holdout is None else holdout
    if not (trials >= 1 and periods >= MIN_PERIODS <= holdout and periods_per_year > 0):
        raise InputError(
            f"Give at least 1 trial, {MIN_PERIODS} periods and {MIN_PERIODS} in the holdout, and "
            "a positive number of periods in a year."
        )
    annual = np.sqrt(float(periods_per_year))
    low, median, high = best_quantile(np.array([0.05, 0.5, 0.95]), trials, periods)
    every_best = sharpe_at_tail(-np.expm1(_LOG_QUANTILES / trials).clip(-1 + 1e-16), periods)
    return Luck(
        trials=trials,
        periods=periods,
        holdout=holdout,
        periods_per_year=periods_per_year,
        median_best_sharpe=float(median * annual),
        mean_best_sharpe=float(_WEIGHTS @ every_best * annual),
        low_best_sharpe=float(low * annual),
        high_best_sharpe=float(high * annual),
        holdout_match_probability=float(best_tail(median, 1, holdout)),
        holdout_match_any_probability=float(_WEIGHTS @ best_tail(every_best, 1, holdout)),
        holdout_high_sharpe=float(sharpe_at_tail(0.05, holdout) * annual),
    )


@np.errstate(divide="ignore")
def best_tail(sharpe: Values, trials: Values, observations: Values) -> Floats:
    """The chance that the best of N trials without skill shows at least this Sharpe ratio.

        1 - F(SR * sqrt(T))^N, for Student's F with T - 1 degrees of freedom

    Args:
        sharpe: SR, per period.
        trials: N, independent ones.
        observations: T, in periods.

    Source: the law of the largest of N independent draws; exact for independent normal returns.
    NaN: gives NaN.
    """
    one = stdtr(observations - 1.0, -sharpe * np.sqrt(observations))
    return np.asarray(-np.expm1(trials * np.log1p(-one)))


def best_quantile(share: Values, trials: Values, observations: Values) -> Floats:
    """The per-period Sharpe ratio that the best of N trials without skill stays below this often.

        F^-1(share^(1/N)) / sqrt(T), for Student's F with T - 1 degrees of freedom

    Args:
        share: between 0 and 1; 0.5 gives the median.
        trials: N, independent ones.
        observations: T, in periods.

    Source: the law of the largest of N independent draws; exact for independent normal returns.
    NaN: gives NaN.
    """
    return sharpe_at_tail(-np.expm1(np.log(share) / trials), observations)


def sharpe_at_tail(tail: Values, observations: Values) -> Floats:
    """The per-period Sharpe ratio that one trial exceeds with this probability."""
    return np.asarray(0.0 - stdtrit(observations - 1.0, tail) / np.sqrt(observations))


def max_of_normals(trials: float) -> tuple[float, float]:
    """The exact mean and standard deviation of the largest of N standard normals.

        mean = integral of Phi^-1(u^(1/N)) over 0 < u < 1, and the variance likewise

    Args:
        trials: N, independent ones; 1 or more.

    Source: the law of the largest of N independent draws, integrated numerically.
    NaN: gives NaN.
    """
    largest = -ndtri(-np.expm1(_LOG_QUANTILES / trials).clip(-1 + 1e-16))
    mean = float(_WEIGHTS @ largest)
    return mean, float(np.sqrt(_WEIGHTS @ (largest - mean) ** 2))
