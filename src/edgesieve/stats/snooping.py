"""Does any strategy beat a benchmark, given the search, and which ones?

White's Reality Check (2000), Hansen's test of superior predictive ability (2005) and Romano and
Wolf's stepdown (2005), all from one stationary bootstrap. They see only the strategies that they
are given: survivors of a larger search fool them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.stats.bootstrap import Resamples, resample
from edgesieve.stats.describe import NO_VARIANCE, centre, column_dot, moments
from edgesieve.stats.parallel import CHUNK, Panel, Result, as_panel
from edgesieve.stats.sharpe import sharpe_variance
from edgesieve.stats.shrinkage import pooled_autocorrelation

MIN_OBSERVATIONS = 12
MAX_CELLS = 250_000_000  # samples x strategies

Singles: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class RealityCheck:
    """Not studentised, so the most volatile strategies decide it."""

    p_value: float
    best: int  # the column with the highest mean times the root of its length


@dataclass(frozen=True)
class SuperiorAbility:
    p_value: float  # Hansen's consistent one
    lower: float
    upper: float
    best: int  # the column with the highest t-ratio


@dataclass(frozen=True)
class Stepdown:
    """One value for each strategy. One that cannot be tested has a t-ratio of NaN and p = 1."""

    p_values: Floats = field(repr=False)  # adjusted for the family-wise error rate
    t_ratios: Floats = field(repr=False)
    labels: Any = field(default=None, repr=False)  # of the columns, where a frame was given

    def superior(self, alpha: float = 0.05) -> Any:
        """The labels or numbers of the columns that pass at this level, strongest first."""
        order = np.argsort(-np.asarray(self.t_ratios), kind="stable")
        passed = order[np.asarray(self.p_values)[order] <= alpha]
        return passed if self.labels is None else self.labels[passed]


@dataclass(frozen=True)
class Snooping:
    reality_check: RealityCheck
    spa: SuperiorAbility
    romano_wolf: Stepdown


def snooping_tests(
    matrix: ArrayLike | Panel,
    benchmark: ArrayLike = 0.0,
    *,
    samples: int | Resamples = 1000,
    seed: int = 0,
) -> Snooping:
    """`reality_check`, `spa` and `romano_wolf` from one bootstrap, for the cost of one.

        p = (1 + the samples whose statistic is at least the data's) / (1 + samples)

    Args:
        matrix: periods x strategies, of returns or P&L: every trial, since survivors fool it.
        benchmark: in the same unit: one number a period, or a value for each period.
        samples: of the stationary bootstrap, or the result of `resample`.
        seed: of the bootstrap.

    Source: White (2000); Hansen (2005); Romano and Wolf (2005).
    Departures: a standard error is the deviation of the bootstrap's means. Each sample's t-ratio
    uses its own deviation, without which short or skewed records pass too often. An observed
    statistic is scaled down where the bootstrap's error falls short of what autocorrelation r
    implies, sqrt((1 + r) / (1 - r)) times that of independent returns. A p-value is never zero.
    NaN: no observation. A strategy is judged on the periods that it shares with the benchmark, and
    not at all on fewer than 12.
    """
    panel, level = as_panel(matrix), np.asarray(benchmark, dtype=float).reshape(-1, 1)
    if len(level) not in (1, panel.periods):
        raise InputError(f"Give the benchmark as one number, or as {panel.periods:,} returns.")
    drawn = len(samples.counts) if isinstance(samples, Resamples) else samples
    if drawn < 2 or drawn * panel.strategies > MAX_CELLS:
        raise InputError(f"Give from 2 to {MAX_CELLS // panel.strategies:,} bootstrap samples.")
    if not isinstance(samples, Resamples):
        samples = resample(panel, samples, seed=seed)
    panel = _Excess(panel, level) if level.any() else panel
    parts = panel.map(partial(_studentise, resamples=samples))
    scaled_mean = np.concatenate([part.scaled_mean for part in parts])
    t_ratio = np.concatenate([part.t_ratio for part in parts])
    error = np.concatenate([part.error for part in parts])
    if not (tested := ~np.isnan(t_ratio)).any():
        raise InputError(
            f"No strategy has {MIN_OBSERVATIONS} observations that vary against the benchmark. "
            "Give longer records."
        )
    autocorrelation = pooled_autocorrelation(moments(panel).take(tested))
    least_error = np.sqrt(sharpe_variance(0.0, autocorrelation=autocorrelation))
    for observed in (scaled_mean, t_ratio):
        observed[tested] *= np.minimum(error[tested] / least_error, 1.0)
    white, *hansen = np.max([part.maxima for part in parts], axis=0)
    statistic = max(np.nanmax(t_ratio), 0.0)
    lower, consistent, upper = (_share(np.maximum(best, 0) >= statistic).item() for best in hansen)
    return Snooping(
        RealityCheck(
            _share(white >= np.nanmax(scaled_mean)).item(), int(np.nanargmax(scaled_mean))
        ),
        SuperiorAbility(consistent, lower, upper, int(np.nanargmax(t_ratio))),
        Stepdown(_step_down(t_ratio, [row for part in parts for row in part.null]), t_ratio),
    )


def reality_check(
    matrix: ArrayLike, benchmark: ArrayLike = 0.0, *, samples: int = 1000, seed: int = 0
) -> RealityCheck:
    """White's test that no strategy has a mean above the benchmark's.

        the largest sqrt(T) * d, against each sample's largest sqrt(T) * (d* - d)

    d is a strategy's mean less the benchmark's over its T observations, and d* that of a sample.

    Args:
        matrix: periods x strategies, of returns or P&L: every trial, since survivors fool it.
        benchmark: in the same unit: one number a period, or a value for each period.
        samples: of the stationary bootstrap.
        seed: of the bootstrap.

    Returns:
        The one-sided `p_value`, and the `best` strategy by that statistic.

    Source: White (2000).
    Departures: those of `snooping_tests`.
    NaN: no observation. A strategy is judged on the periods that it shares with the benchmark, and
    not at all on fewer than 12.
    """
    return snooping_tests(matrix, benchmark, samples=samples, seed=seed).reality_check


def spa(
    matrix: ArrayLike, benchmark: ArrayLike = 0.0, *, samples: int = 1000, seed: int = 0
) -> SuperiorAbility:
    """Hansen's test of superior predictive ability: that no strategy's mean beats the benchmark's.

        the largest d / se, against each sample's largest (d* - g(d)) / se*; neither is below 0

    d is a strategy's mean less the benchmark's, se its standard error, and * marks a sample. g(d)
    is d, or 0 where d / se < -sqrt(2 ln ln T), so volatile and hopeless strategies do not blunt it.

    Args:
        matrix: periods x strategies, of returns or P&L: every trial, since survivors fool it.
        benchmark: in the same unit: one number a period, or a value for each period.
        samples: of the stationary bootstrap.
        seed: of the bootstrap.

    Returns:
        The consistent `p_value`; its `lower` bound, from g = max(d, 0), and its `upper`, from
        g = d; and the `best` strategy by t-ratio.

    Source: Hansen (2005).
    Departures: those of `snooping_tests`.
    NaN: no observation. A strategy is judged on the periods that it shares with the benchmark, and
    not at all on fewer than 12.
    """
    return snooping_tests(matrix, benchmark, samples=samples, seed=seed).spa


def romano_wolf(
    matrix: ArrayLike, benchmark: ArrayLike = 0.0, *, samples: int = 1000, seed: int = 0
) -> Stepdown:
    """Which strategies beat the benchmark, holding the chance of any false claim to the level.

        each d / se, against each sample's largest (d* - d) / se* among it and all weaker strategies

    d is a strategy's mean less the benchmark's, se its standard error, and * marks a sample. No
    p-value is left below that of a stronger strategy.

    Args:
        matrix: periods x strategies, of returns or P&L: every trial, since survivors fool it.
        benchmark: in the same unit: one number a period, or a value for each period.
        samples: of the stationary bootstrap.
        seed: of the bootstrap.

    Returns:
        Each strategy's one-sided adjusted `p_values` and `t_ratios`; `superior(alpha)` lists those
        that pass.

    Source: Romano and Wolf (2005), the studentised stepdown.
    Departures: those of `snooping_tests`.
    NaN: no observation. A strategy is judged on the periods that it shares with the benchmark, and
    not at all on fewer than 12.
    """
    return snooping_tests(matrix, benchmark, samples=samples, seed=seed).romano_wolf


class _Excess(Panel):
    """A panel less a benchmark, a chunk at a time, wherever the panel keeps its chunks."""

    def __init__(self, panel: Panel, level: Floats) -> None:
        self.panel, self.level = panel, level

    def map(self, work: Callable[..., Result], *by_strategy: Any) -> list[Result]:
        level = self.level
        return self.panel.map(lambda values, *rest: work(values - level, *rest), *by_strategy)


class _Studentised(NamedTuple):
    """Of one chunk of strategies."""

    scaled_mean: Floats
    t_ratio: Floats
    error: Floats  # of the mean, over that of independent returns
    maxima: Floats  # 4 x samples: White's, then Hansen's lower, consistent and upper
    null: Singles  # strategies x samples: t-ratios about the sample mean


@np.errstate(invalid="ignore", divide="ignore")
def _studentise(values: Floats, *, resamples: Resamples) -> _Studentised:
    centred, observed, mean = centre(values)
    if not np.isfinite(mean).all():
        raise InputError("The returns hold an infinity. Use NaN where there is no observation.")
    length = observed.sum(0)
    deviation = np.sqrt(column_dot(centred, centred) / length)
    testable = (length >= MIN_OBSERVATIONS) & (deviation > NO_VARIANCE * np.abs(mean))
    # In units of its own deviation, a record loses nothing that matters to single precision.
    units = (centred * np.where(testable, 1 / deviation, 0.0)).astype(np.float32)
    drawn = length[:, None].astype(np.float32)
    if not observed.all():
        drawn = np.maximum(resamples.sums(observed.astype(np.float32)).T, 1)
    shift = np.divide(resamples.sums(units).T, drawn, order="C")
    variance = np.divide(resamples.sums(np.square(units, out=units)).T, drawn, order="C") - shift**2
    variance[variance < 1e-5] = 1.0  # a flat sample has no deviation of its own
    shift *= np.sqrt(drawn)
    error = np.sqrt(np.vecdot(shift, shift) / len(resamples.counts))[:, None]
    testable &= error[:, 0] > 0
    scaled_mean = np.where(testable, mean * np.sqrt(length), np.nan)
    t_ratio = scaled_mean / deviation / error[:, 0]

    sample_deviation = np.sqrt(variance, out=variance)
    null = shift / error / sample_deviation
    null[~testable] = shift[~testable] = -np.inf
    white = (shift * np.where(testable, deviation, 1.0)[:, None]).max(0)
    # A loser keeps its negative mean: any loser for the lower bound, else only a hopeless one.
    hopeless = t_ratio < -np.sqrt(2 * np.log(np.log(length)))
    kept = null + np.fmin(t_ratio, 0.0).astype(np.float32)[:, None] / sample_deviation
    consistent = np.where(hopeless[:, None], kept, null)
    maxima = np.array([white, kept.max(0), consistent.max(0), null.max(0)])
    return _Studentised(scaled_mean, t_ratio, error[:, 0], maxima, null)


def _step_down(t_ratio: Floats, null: list[Singles]) -> Floats:
    """Each t-ratio faces the samples' maximum over its own strategy and all weaker ones."""
    order = np.argsort(t_ratio, kind="stable")[: np.count_nonzero(~np.isnan(t_ratio))]
    p_values, weaker = np.ones(len(t_ratio)), np.full_like(null[0], -np.inf)
    for start in range(0, len(order), CHUNK):
        some = order[start : start + CHUNK]
        maxima = np.array([weaker := np.maximum(weaker, null[strategy]) for strategy in some])
        p_values[some] = _share(maxima >= t_ratio[some, None])
    p_values[order[::-1]] = np.maximum.accumulate(p_values[order[::-1]])
    return p_values


def _share(exceeds: NDArray[np.bool_]) -> Floats:
    return np.asarray((np.count_nonzero(exceeds, axis=-1) + 1) / (exceeds.shape[-1] + 1))
