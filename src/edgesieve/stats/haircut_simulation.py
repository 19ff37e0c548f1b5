"""Harvey and Liu's (2015) haircut and profit hurdle, with the other trials simulated.

Their model of the unseen trials was fitted to published factors, more than half of which it takes
for real. It is therefore milder than counting the unseen trials as failures. As in the paper, these
functions work in months, with annual Sharpe ratios and volatilities.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.stats.harvey_liu import implied_sharpe, sharpe_pvalue
from edgesieve.stats.sharpe import Values, annualisation

REPETITIONS, FEWEST_REPETITIONS = 2000, 25
MAX_CELLS = 1_000_000  # repetitions x trials; past this there are fewer repetitions
MAX_TRIALS = 200_000
# The constants of the authors' program, by mean correlation.
_CORRELATIONS = (0.0, 0.2, 0.4, 0.6, 0.8)
_NULL_SHARES = (0.39660, 0.44589, 0.48604, 0.59902, 0.83901)
_MONTHLY_MEANS = (0.0054995, 0.0055508, 0.0055413, 0.0055512, 0.0055956)
_STANDARD_ERROR = 0.15 / np.sqrt(12 * 240)  # of a monthly mean: 15% a year, for 20 years


@dataclass(frozen=True)
class SimulatedHaircut:
    """One value for each strategy. The entries are `bonferroni`, `holm`, `bhy` and `average`."""

    corrected_sharpe: Floats  # annual, allowing for autocorrelation
    p_value: Floats
    adjusted: dict[str, Floats]
    sharpe: dict[str, Floats]  # annual


def unseen_parameters(mean_correlation: float) -> tuple[float, float]:
    """The share p0 of trials without an edge, and the mean monthly return lambda of the others.

        correlation   0        0.2      0.4      0.6      0.8
        p0            0.39660  0.44589  0.48604  0.59902  0.83901
        lambda, %     0.54995  0.55508  0.55413  0.55512  0.55956

    Both are linear in between, and continue the last line past 0.8. Both come back as decimals.

    Args:
        mean_correlation: among the trials, from 0 to below 1.

    Source: Harvey and Liu (2015): their program's constants, within 0.002 of the printed p0.
    Departures: p0 stops at 1, which it reaches at a correlation of 0.934.
    NaN: refused.
    """
    if not 0 <= mean_correlation < 1:
        raise InputError(f"`mean_correlation` is {mean_correlation}: give one from 0 to below 1.")
    knots = (*_CORRELATIONS, 1.0)
    share, mean = (
        float(np.interp(mean_correlation, knots, (*column, 2 * column[-1] - column[-2])))
        for column in (_NULL_SHARES, _MONTHLY_MEANS)
    )
    return min(share, 1.0), mean


def unseen_pvalues(trials: int, mean_correlation: float = 0.2, seed: int = 0) -> Floats:
    """Repetitions x trials of two-sided p-values, each row ascending.

    The shock that a repetition's trials share is spread evenly over its distribution, so that few
    repetitions still give a steady median.
    """
    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"{trials:,} trials cannot be simulated: give 1 to {MAX_TRIALS:,}.")
    null_share, mean = unseen_parameters(mean_correlation)
    rng, repetitions = np.random.default_rng([seed, 11]), min(REPETITIONS, MAX_CELLS // trials)
    repetitions = max(repetitions, FEWEST_REPETITIONS)
    shape = (repetitions, trials)
    t_ratio = rng.exponential(mean / _STANDARD_ERROR, shape) * (rng.random(shape) >= null_share)
    t_ratio += rng.normal(0, np.sqrt(1 - mean_correlation), shape)
    shock = ndtri((np.arange(repetitions) + 0.5) / repetitions)
    t_ratio += np.sqrt(mean_correlation) * shock[:, None]
    return np.asarray(2 * ndtr(np.sort(-np.abs(t_ratio))))


def simulated_haircut(
    sharpe_annual: ArrayLike,
    months: Values,
    trials: int,
    *,
    autocorrelation: Values = 0.0,
    mean_correlation: float = 0.2,
    seed: int = 0,
) -> SimulatedHaircut:
    """The haircut of each strategy on its own among M simulated trials.

        a trial's t = |mu / se + sqrt(rho) * Z + sqrt(1 - rho) * e|,  se = 0.15 / sqrt(12 * 240)

    Z, which the trials share, and e are standard normal. mu is 0 with probability p0, and otherwise
    exponential with mean lambda (`unseen_parameters`). The strategy's `sharpe_pvalue` joins their
    two-sided normal p-values. Holm and BHY adjust it among the M + 1, and the median over the
    repetitions is kept; Bonferroni is M * p. `implied_sharpe` turns each back into a ratio.

    Args:
        sharpe_annual: the monthly ratio times sqrt(12), of one strategy or several.
        months: the length of the record.
        trials: M, up to 200,000.
        autocorrelation: at lag one, of monthly returns; see `annualisation`.
        mean_correlation: rho, among the trials.
        seed: of the simulation.

    Returns:
        The `corrected_sharpe` and its `p_value`; by method, the `adjusted` p-value and the annual
        `sharpe` that is left. The `average` is of the three p-values.

    Source: Harvey and Liu (2015), Exhibit 5, and their program.
    Departures: a ratio of zero or less gets p = 1. Z is spread evenly over its distribution. Past
    500 trials the 2,000 repetitions fall to 10^6 / M, but not below 25.
    NaN: gives NaN.
    """
    monthly = np.atleast_1d(sharpe_annual) * annualisation(12, autocorrelation) / 12
    p_value = sharpe_pvalue(monthly, months)
    holm, bhy = _adjust_among(p_value, unseen_pvalues(trials, mean_correlation, seed))
    adjusted = {
        "bonferroni": np.minimum(trials * p_value, 1.0),
        "holm": np.median(holm, axis=0),
        "bhy": np.median(bhy, axis=0),
    }
    adjusted["average"] = np.mean(list(adjusted.values()), axis=0)
    left = {
        method: np.sqrt(12) * np.fmin(implied_sharpe(p, months), np.maximum(monthly, 0.0))
        for method, p in adjusted.items()
    }
    return SimulatedHaircut(np.sqrt(12) * monthly, p_value, adjusted, left)


def _adjust_among(p_value: Floats, others: Floats) -> tuple[Floats, Floats]:
    """What `adjust_pvalues` gives each p-value as one more in each row, without sorting again."""
    tests = others.shape[1] + 1
    rank = np.arange(1, tests + 1)
    scale = np.where(rank == tests, 1.0, tests * (1 / rank).sum() / rank)
    ahead = np.array([np.searchsorted(row, p_value) for row in others])
    # Holm looks back over the smaller p-values; BHY looks on over the larger, which move up a rank.
    back = np.pad(np.maximum.accumulate(others * rank[:0:-1], 1), ((0, 0), (1, 0)))
    on = np.minimum.accumulate((others * scale[1:])[:, ::-1], 1)[:, ::-1]
    on = np.pad(on, ((0, 0), (0, 1)), constant_values=1.0)
    holm = np.maximum((tests - ahead) * p_value, np.take_along_axis(back, ahead, 1))
    bhy = np.minimum(scale[ahead] * p_value, np.take_along_axis(on, ahead, 1))
    return np.minimum(holm, 1.0), np.minimum(bhy, 1.0)


def profit_hurdle(
    trials: int,
    months: Values,
    volatility_annual: Values,
    *,
    alpha: float = 0.05,
    mean_correlation: float = 0.2,
    seed: int = 0,
) -> dict[str, Floats]:
    """The mean monthly return, as a decimal, that a strategy needs to be significant.

        Phi^-1(1 - p / 2) * volatility / sqrt(12 * months)

    p is alpha for a `single` test and alpha / M for `bonferroni`. Among the M trials of
    `simulated_haircut`, it is the first p-value that fails for `holm`, and the midpoint of the last
    that passes and the next for `bhy`; each hurdle is the median over the repetitions.

    Args:
        trials: M, up to 200,000.
        months: the length of the record.
        volatility_annual: as a decimal, such as 0.1.
        alpha: the two-sided level.
        mean_correlation: among the trials.
        seed: of the simulation.

    Returns:
        A hurdle for each of those four, and the `average` of the last three.

    Source: Harvey and Liu (2015), Exhibits 4 and 6, and their program.
    Departures: with few trials the program can ask for less than a single test does; here p never
    exceeds alpha. The repetitions are those of `simulated_haircut`.
    NaN: in `months` or `volatility_annual`, gives NaN.
    """
    p = unseen_pvalues(trials, mean_correlation, seed)
    rank, rows = np.arange(1, trials + 1), np.arange(len(p))
    fails = p > alpha / rank[::-1]
    holm = np.where(fails.any(1), p[rows, fails.argmax(1)], alpha)
    passes = p <= alpha * rank / (trials * (1 / rank).sum())
    last = trials - 1 - passes[:, ::-1].argmax(1)
    midpoint = (p[rows, last] + p[rows, np.minimum(last + 1, trials - 1)]) / 2
    bhy = np.where(passes.any(1), midpoint, alpha)
    levels: dict[str, Values] = {
        "single": alpha,
        "bonferroni": alpha / trials,
        "holm": holm,
        "bhy": bhy,
    }
    error = volatility_annual / np.sqrt(12 * months)
    hurdle = {
        method: np.median(-ndtri(np.minimum(level, alpha) / 2)) * error
        for method, level in levels.items()
    }
    return hurdle | {"average": (hurdle["bonferroni"] + hurdle["holm"] + hurdle["bhy"]) / 3}
