"""How long the records should be, and how much longer each needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.audit.counts import PROVEN
from edgesieve.audit.subjects import CHOSEN, estimates_of
from edgesieve.evidence import Field
from edgesieve.portfolio.reasons import CORE_DSR
from edgesieve.stats.lengths import (
    max_trials,
    min_backtest_length,
    observations_for_dsr,
    observations_for_psr,
)
from edgesieve.text import count, number


@dataclass(frozen=True)
class Waiting:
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


def waiting_times(field: Field, table: pl.DataFrame) -> Waiting:
    per_year, trials = field.periods_per_year, field.effective_trials
    listed = table.filter(CHOSEN | (pl.col("tier") == "watch"))
    estimates, variance = estimates_of(field, listed), field.trials.variance_annual / per_year

    def months(periods: Floats) -> pl.Series:
        whole = np.ceil((periods * 12 / per_year).round(9))
        return pl.Series(whole).cast(pl.Int64, strict=False)

    def wait(level: float) -> pl.Series:
        needed = observations_for_dsr(estimates, level, trials, variance)
        return months(needed - estimates.observations)

    years = float(np.median(field.sample.observations)) / per_year
    return Waiting(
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
