"""How long the records should be, and how much longer each needs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy.special import ndtri

from edgesieve.arrays import Floats
from edgesieve.audit.subjects import CHOSEN, estimates_of
from edgesieve.audit.trial_sensitivity import PROVEN
from edgesieve.portfolio.reasons import CORE_DSR
from edgesieve.scoring.deflation import deflate
from edgesieve.scoring.guards import Estimates
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.stats.backtest_length import max_trials, min_backtest_length
from edgesieve.text import count, number

_MOST_DOUBLINGS = 20.0


@dataclass(frozen=True)
class TrackRecords:
    """The first four are for a Sharpe ratio of 1 (Bailey et al. 2014).

    `strategies` has the holdings and the watchlist: `strategy`, `tier`, `sharpe`, and in months
    the `record`, the `min_track_record` for a PSR of 0.95, and the further wait at the present
    pace for a DSR of 0.8 (`to_core`) and of 0.95 (`to_proven`). Null is never.
    """

    years: float  # of the median record
    trials: int  # effective
    trials_supported: int
    min_backtest_years: float
    strategies: pl.DataFrame

    def shown(self, holdings: int, watched: int) -> list[dict[str, Any]]:
        """The first rows of each kind, so that many holdings cannot crowd out the watchlist."""
        watch = pl.col("tier") == "watch"
        parts = (
            self.strategies.filter(~watch).head(holdings),
            self.strategies.filter(watch).head(watched),
        )
        return pl.concat(parts).to_dicts()

    @property
    def in_words(self) -> str:
        many = self.trials_supported > 10**6
        supported = "over a million trials" if many else count(self.trials_supported, "trial")
        return (
            f"The median record of {number(self.years, 1)} years supports {supported} before luck "
            f"is expected to show a Sharpe of 1; the {count(self.trials, 'independent trial')} "
            f"here would need {number(self.min_backtest_years, 1)} years."
        )


def min_track_records(
    scored: ScoredUniverse, table: pl.DataFrame, trials: float, variance: float
) -> TrackRecords:
    """`trials` is the effective count, and `variance` that of their Sharpe ratios per period."""
    per_year = scored.periods_per_year
    listed = table.filter(CHOSEN | (pl.col("tier") == "watch"))
    estimates = estimates_of(scored, listed)

    def months(periods: Floats) -> pl.Series:
        whole = np.ceil((periods * 12 / per_year).round(9))
        return pl.Series(whole).cast(pl.Int64, strict=False)

    def wait(level: float) -> pl.Series:
        needed = observations_for_dsr(estimates, level, trials, variance)
        return months(needed - estimates.observations)

    years = float(np.median(scored.sample.observations)) / per_year
    return TrackRecords(
        years=years,
        trials=round(trials),
        trials_supported=max_trials(years),
        min_backtest_years=float(min_backtest_length(trials)),
        strategies=listed.select("strategy", "tier", "sharpe").with_columns(
            record=pl.Series(np.round(estimates.observations * 12 / per_year)).cast(pl.Int64),
            min_track_record=months(observations_for_psr(estimates, PROVEN)),
            to_core=wait(CORE_DSR),
            to_proven=wait(PROVEN),
        ),
    )


def observations_for_dsr(
    estimates: Estimates, level: float, trials: float, trial_variance: float = 0.0
) -> Floats:
    """The length at which each record's DSR reaches `level` if its moments stay as they are.

    It is the present length where the DSR is there already, and infinite where it never will be.
    Luck's benchmark falls as the record grows, but not below what `trial_variance` sets.
    """
    now = estimates.observations

    def enough(doublings: Floats) -> Floats:
        length = now * 2**doublings
        longer = replace(
            estimates,
            error=estimates.error * np.sqrt((now - 1) / (length - 1)),
            null_error=estimates.null_error * np.sqrt(now / length),
        )
        return np.asarray(deflate(longer, trials, trial_variance).dsr >= level)

    low, high = np.zeros(len(now)), np.full(len(now), _MOST_DOUBLINGS)
    already, ever = enough(low), enough(high)
    for _ in range(48):
        middle = (low + high) / 2
        reached = enough(middle)
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return np.where(already, now, np.where(ever, np.ceil(now * 2**high), np.inf))


def observations_for_psr(estimates: Estimates, level: float) -> Floats:
    """The minimum track record against zero, with guarded errors; infinite for a losing record."""
    with np.errstate(divide="ignore"):
        shortfall = ndtri(level) * estimates.error / np.maximum(estimates.sharpe, 0.0)
    return np.asarray(1 + (estimates.observations - 1) * shortfall**2)
