"""The Reality Check, SPA and Romano-Wolf, where the input holds every trial."""

from dataclasses import dataclass

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.trials import tried_names
from edgesieve.pipeline import Inputs
from edgesieve.stats.bootstrap import resample
from edgesieve.stats.snooping import snooping_tests
from edgesieve.text import count, listing, number

LEVEL = 0.05
MOST_CELLS, FEWEST_SAMPLES = 20_000_000, 200  # samples x strategies; past it, fewer samples


@dataclass(frozen=True)
class Search:
    """The p-values that no strategy earns anything beyond its exposure to the benchmark."""

    benchmark: str | None  # None for zero
    samples: int
    reality_check: float
    spa: float
    superior: tuple[str, ...]  # by Romano and Wolf at 5%, strongest first

    @property
    def in_words(self) -> str:
        winners = self.superior
        against = f"an equal exposure to {self.benchmark}" if self.benchmark else "zero"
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
    """On the records as they are judged. Survivors would fool all three tests."""
    universe, scored, settings = inputs.universe, inputs.scored, inputs.settings
    status = universe.roster["status"].to_numpy()
    unrecorded = (status == "retired") & (scored.everyone.observations == 0)
    if inputs.trials.count > len(tried_names(universe)) or unrecorded.any():
        return ()
    samples = min(settings.samples, max(MOST_CELLS // scored.panel.strategies, FEWEST_SAMPLES))
    shared = resample(scored.panel, samples, seed=settings.seed)
    try:
        result = snooping_tests(scored.panel, samples=shared)
    except InputError:  # no record varies in enough of the samples
        return ()
    superior = table.sort("place")["strategy"].gather(result.romano_wolf.superior(LEVEL))
    against = listing(inputs.exposure.benchmarks) if inputs.exposure else None
    p_values = result.reality_check.p_value, result.spa.p_value
    return (Search(against, samples, *p_values, tuple(superior)),)
