"""The Reality Check, SPA and Romano-Wolf, where the input holds every trial."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.trials import tried_names
from edgesieve.pipeline import Inputs
from edgesieve.stats.bootstrap import resample
from edgesieve.stats.snooping import snooping_tests
from edgesieve.text import count, listing, number

LEVEL = 0.05
MOST_BENCHMARKS = 3
MOST_CELLS, FEWEST_SAMPLES = 20_000_000, 200  # samples x strategies; past it, fewer samples


@dataclass(frozen=True)
class Search:
    """The p-values that no strategy's mean is above the benchmark's."""

    benchmark: str | None  # None for zero
    samples: int
    reality_check: float
    spa: float
    superior: tuple[str, ...]  # by Romano and Wolf at 5%, strongest first

    @property
    def in_words(self) -> str:
        against, winners = self.benchmark or "zero", self.superior
        if winners:
            finding = f"{count(len(winners), 'strategy beats', 'strategies beat')} {against}"
            finding += f" ({listing(winners)})"
        elif self.spa <= LEVEL:
            finding = f"some strategy beats {against}, but none can be named"
        else:
            finding = f"no strategy is shown to beat {against}"
        return (
            f"Allowing for the whole search, {finding}; the SPA p-value is {number(self.spa, 3)}."
        )


def search_tests(inputs: Inputs, table: pl.DataFrame) -> tuple[Search, ...]:
    """Against zero and the roster's benchmarks. Survivors would fool all three tests."""
    universe, scored, settings = inputs.universe, inputs.scored, inputs.settings
    status = universe.roster["status"].to_numpy()
    unrecorded = (status == "retired") & (scored.everyone.observations == 0)
    if inputs.trials.count > len(tried_names(universe)) or unrecorded.any():
        return ()
    samples = min(settings.samples, max(MOST_CELLS // scored.panel.strategies, FEWEST_SAMPLES))
    shared = resample(scored.panel, samples, seed=settings.seed)
    rows, names = np.searchsorted(universe.dates, scored.dates), table.sort("place")["strategy"]
    benchmarks = {None: np.zeros(1)} | {
        universe.names[column]: universe.values[rows, column]
        for column in np.flatnonzero(status == "benchmark")[:MOST_BENCHMARKS]
    }
    searches = []
    for name, level in benchmarks.items():
        try:
            result = snooping_tests(scored.panel, level, samples=shared)
        except InputError:  # it shares too few periods with the strategies
            continue
        superior = tuple(names.gather(result.romano_wolf.superior(LEVEL)))
        p_values = result.reality_check.p_value, result.spa.p_value
        searches.append(Search(name, samples, *p_values, superior))
    return tuple(searches)
