"""Each backtest against its incubation, and what the backtests foretold across the universe."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtri

from edgesieve.arrays import Floats
from edgesieve.audit.decay import MIN_STRATEGIES, Decay, Prediction, compare, predictiveness
from edgesieve.audit.subjects import HELD, estimates_of, evenly
from edgesieve.scoring.guards import guarded_estimates
from edgesieve.scoring.screen import MIN_OBSERVATIONS, ScoredUniverse
from edgesieve.stats.describe import moments
from edgesieve.stats.parallel import Panel
from edgesieve.text import count, number, percent
from edgesieve.universe import Universe

LEVEL = 0.05  # of the test that the two agree; the intervals are 95% ones
MOST_COMPARED, MOST_DRAWN = 2000, 250


@dataclass(frozen=True)
class Backtests:
    """`strategies` has a row for each split record, holdings first: `strategy`, `held`, the Sharpe
    ratios `backtest` and `incubation`, each with `_low` and `_high`, `decay`, `p_value`, and
    `agreement`: worse, better, agrees, or undecided while a Sharpe of zero would fit as well."""

    strategies: pl.DataFrame
    backtest: float  # the mean Sharpe ratio
    incubation: float
    worse: int
    predictions: dict[str, Prediction]  # empty with too few strategies
    points: Floats  # some of the pairs of Sharpe ratios, to draw

    @property
    def decay(self) -> float | None:
        return 1 - self.incubation / self.backtest if self.backtest > 0 else None

    @property
    def held_and_worse(self) -> list[str]:
        return self.strategies.filter(held=True, agreement="worse")["strategy"].to_list()

    @property
    def in_words(self) -> str:
        decay = f", a decay of {percent(self.decay)}" if 0 < (self.decay or 0) <= 1 else ""
        return (
            f"Over {count(len(self.strategies), 'split record')}, the mean Sharpe went from "
            f"{number(self.backtest)} in the backtest to {number(self.incubation)} in incubation"
            f"{decay}; {self.worse or 'none'} fell by more than chance explains."
        )


def compare_backtests(
    universe: Universe, scored: ScoredUniverse, table: pl.DataFrame
) -> Backtests | None:
    if universe.backtest is None:
        return None
    earlier = moments(Panel(universe.backtest, scored.places))
    split = (earlier.observations >= MIN_OBSERVATIONS) & ~np.isnan(earlier.sharpe)
    table = table.filter(split[table["place"].to_numpy()])
    if table.is_empty():
        return None
    places = table["place"].to_numpy()
    decay = compare(guarded_estimates(earlier.take(places)), estimates_of(scored, table))
    rows = _rows(table, decay, np.sqrt(scored.periods_per_year))
    # In order of name, since a sample in order of rank would be chosen by its outcome.
    columns = np.sort(scored.places[places])[evenly(len(places), MOST_COMPARED)]
    predictions = {}
    if len(columns) >= MIN_STRATEGIES:
        before, after = universe.backtest[:, columns], universe.values[:, columns]
        compound = universe.unit == "return"
        predictions = predictiveness(before, after, scored.periods_per_year, compound=compound)
    pairs = rows.select("backtest", "incubation").to_numpy()
    return Backtests(
        strategies=rows,
        backtest=float(pairs[:, 0].mean()),
        incubation=float(pairs[:, 1].mean()),
        worse=len(rows.filter(agreement="worse")),
        predictions=predictions,
        points=pairs[evenly(len(pairs), MOST_DRAWN)],
    )


def _rows(table: pl.DataFrame, decay: Decay, annual: float) -> pl.DataFrame:
    columns: dict[str, Floats] = {}
    for name, part in {"backtest": decay.before, "incubation": decay.after}.items():
        sharpe, reach = part.sharpe * annual, ndtri(1 - LEVEL / 2) * part.error * annual
        columns |= {name: sharpe, f"{name}_low": sharpe - reach, f"{name}_high": sharpe + reach}
    differs, fell = decay.p_value < LEVEL, decay.after.sharpe < decay.before.sharpe
    may_be_zero = (columns["incubation_low"] <= 0) & (columns["incubation_high"] >= 0)
    agreement = np.select(
        [differs & fell, differs, may_be_zero], ["worse", "better", "undecided"], "agrees"
    )
    return table.select("strategy", held=HELD).with_columns(
        **columns,
        decay=pl.Series(decay.decay, nan_to_null=True),
        p_value=decay.p_value,
        agreement=pl.Series(agreement),
    )
