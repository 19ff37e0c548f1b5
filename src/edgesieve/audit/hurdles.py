"""Harvey and Liu's haircut and profit hurdle for the chosen strategies."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.audit.subjects import CHOSEN, estimates_of, evenly
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.stats.correlation import dependence
from edgesieve.stats.haircut_simulation import MAX_TRIALS, profit_hurdle, simulated_haircut

MOST_COMPARED = 200
HIGHEST_CORRELATION = 0.8  # that their model was fitted for
HURDLE = "Harvey and Liu's profit hurdle"


@dataclass(frozen=True)
class Hurdles:
    """`strategies` has `strategy`, `sharpe`, what is left of it by `bonferroni`, `holm`, `bhy` and
    their `average`, and the mean `monthly` return or P&L with the `hurdle` that it must clear."""

    mean_correlation: float
    strategies: pl.DataFrame

    @property
    def in_words(self) -> str:
        cleared = len(self.strategies.filter(pl.col("monthly") >= pl.col("hurdle")))
        total = len(self.strategies)
        if total == 1:
            return f"The one chosen {'clears' if cleared else 'misses'} {HURDLE}."
        return f"{HURDLE} is cleared by {cleared or 'none'} of the {total:,} chosen."


def hurdles(scored: ScoredUniverse, table: pl.DataFrame, trials: int, seed: int) -> Hurdles | None:
    """The tests use the guarded errors, which deepen the haircuts and raise the hurdles."""
    chosen, per_year = table.filter(CHOSEN), scored.periods_per_year
    if chosen.is_empty() or trials > MAX_TRIALS:
        return None
    places, estimates = chosen["place"].to_numpy(), estimates_of(scored, chosen)
    some = scored.panel.take(evenly(scored.panel.strategies, MOST_COMPARED))
    correlation = min(dependence(some).mean, HIGHEST_CORRELATION)
    months, wider = estimates.observations * 12 // per_year, estimates.widening
    sharpe = chosen["sharpe"].to_numpy() / wider
    volatility = scored.sample.deviation[places] * np.sqrt(per_year) * wider
    left = simulated_haircut(sharpe, months, trials, mean_correlation=correlation, seed=seed)
    hurdle = profit_hurdle(trials, months, volatility, mean_correlation=correlation, seed=seed)
    strategies = chosen.select("strategy", "sharpe").with_columns(
        **{name: ratio * wider for name, ratio in left.sharpe.items()},
        monthly=scored.sample.mean[places] * per_year / 12,
        hurdle=hurdle["average"],
    )
    return Hurdles(correlation, strategies)
