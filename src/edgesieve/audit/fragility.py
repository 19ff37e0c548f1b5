"""Records that are too smooth, or whose result hangs on their start or their few best periods."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from edgesieve.errors import InputError
from edgesieve.stats.describe import NO_VARIANCE

MIN_OBSERVATIONS = 12
SMOOTH_AUTOCORRELATION, SMOOTH_T_RATIO = 0.2, 3.0
FEW_LOSSES, PERIODS_TO_SHOW_IT = 0.1, 24  # a share of the periods that are not flat
WORTH_CHECKING = 0.5  # t-ratio; below it there is no result to hang on anything
KEPT_SHARE = 0.5  # of the Sharpe ratio
LATER_STARTS = (0.05, 0.1, 0.15, 0.2, 0.25)  # shares of the record
UNUSUAL_START = 2.0  # standard errors by which the start beats the rest
MOST_BEST, PERIODS_PER_BEST = 5, 25
UNUSUAL_BEST = 1.5  # times what the best periods of a normal record add up to
OUTWEIGH_WORST = 1.25  # times what as many of its own worst periods do


@dataclass(frozen=True)
class Fragility:
    """Sharpe ratios are per period.

    Any weak result halves without its start or its best periods, so a record is flagged only where
    those also stand out from the rest of it.
    """

    sharpe: float
    autocorrelation: float  # lag one
    losing_share: float  # of the periods that are not flat
    skipped: int  # the periods before the worst of the later starts
    later_sharpe: float
    best_periods: int
    sharpe_without_best: float
    autocorrelated: bool
    rarely_loses: bool
    hangs_on_start: bool
    hangs_on_best: bool

    @property
    def too_smooth(self) -> bool:
        return self.autocorrelated or self.rarely_loses


def record_checks(series: ArrayLike) -> Fragility:
    """Whether a record is too smooth, or hangs on its start or on its few best periods.

        autocorrelated  at lag one, above both 0.2 and 3 / sqrt(T)
        rarely_loses    under 10% of 24 or more periods that are not flat
        hangs_on_start  the worst of skipping 5%, 10% .. 25% halves the Sharpe ratio, and the
                        skipped part's mean beats the rest's by 2 standard errors
        hangs_on_best   dropping the best periods (1 in 25 that are not flat; from 1 to 5) halves
                        it, and they exceed the mean by 1.5 times what a normal record's would,
                        and by 1.25 times what as many of its worst fall short

    The last two need a result to hang on: SR * sqrt(T) of 0.5 or more.

    Args:
        series: T returns or P&L, in order of time; 12 or more, and not constant.

    Returns:
        Those flags, and the figures behind them. Sharpe ratios are per period.

    Source: edgesieve's own rules of thumb.
    NaN: dropped, and the gap closed.
    """
    values = np.asarray(series, dtype=float).ravel()
    values = values[~np.isnan(values)]
    count = len(values)
    if count < MIN_OBSERVATIONS or not np.ptp(values) > 0:
        raise InputError(f"Give a record of at least {MIN_OBSERVATIONS} observations that vary.")
    centred, deviation = values - values.mean(), values.std(ddof=1)
    sharpe = float(values.mean() / deviation)
    autocorrelation = float(centred[1:] @ centred[:-1] / (centred @ centred))
    active, has_result = int(np.count_nonzero(values)), sharpe * math.sqrt(count) >= WORTH_CHECKING
    losing_share = np.count_nonzero(values < 0) / active

    def ratio(part: np.ndarray) -> float:
        return float(part.mean() / max(part.std(ddof=1), NO_VARIANCE * deviation))

    starts = {math.ceil(share * count) for share in LATER_STARTS}
    later_sharpe, skipped = min((ratio(values[start:]), start) for start in starts)
    lead = values[:skipped].mean() - values[skipped:].mean()
    lead_error = values[skipped:].std(ddof=1) * math.sqrt(1 / skipped + 1 / (count - skipped))

    few = min(max(active // PERIODS_PER_BEST, 1), MOST_BEST)
    rest, best = np.split(np.sort(values), [-few])
    return Fragility(
        sharpe=sharpe,
        autocorrelation=autocorrelation,
        losing_share=float(losing_share),
        skipped=skipped,
        later_sharpe=later_sharpe,
        best_periods=few,
        sharpe_without_best=ratio(rest),
        autocorrelated=autocorrelation
        > max(SMOOTH_AUTOCORRELATION, SMOOTH_T_RATIO / math.sqrt(count)),
        rarely_loses=bool(active >= PERIODS_TO_SHOW_IT and losing_share < FEW_LOSSES),
        hangs_on_start=bool(
            has_result and later_sharpe < KEPT_SHARE * sharpe and lead > UNUSUAL_START * lead_error
        ),
        hangs_on_best=bool(
            has_result and ratio(rest) < KEPT_SHARE * sharpe and _stand_out(best, rest)
        ),
    )


def _stand_out(best: np.ndarray, rest: np.ndarray) -> bool:
    """Flat periods are left out, or every trade of a rare trader would. `rest` is ascending."""
    few, active = len(best), rest[rest != 0]
    if len(active) <= few:
        return True
    normal = -ndtri((np.arange(few) + 0.5) / (len(active) + few)).sum() * active.std(ddof=1)
    worst = (active.mean() - active[:few]).sum()
    return bool((best - active.mean()).sum() > max(UNUSUAL_BEST * normal, OUTWEIGH_WORST * worst))
