"""What was understood of each strategy, and what looks wrong."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.ingest.assemble import assemble
from edgesieve.ingest.block import Block
from edgesieve.ingest.gather import gather
from edgesieve.ingest.normalise.periods import FREQUENCIES
from edgesieve.ingest.normalise.profile import by_column, zeroed
from edgesieve.ingest.questions import STOPS
from edgesieve.settings.reading import Reading
from edgesieve.universe import Universe


def overview(settings: Reading) -> tuple[dict[str, Any], Universe]:
    """What `edgesieve check` shows of the data, and the universe as far as it is settled.

    A strategy's figures cover its whole record, at its own frequency and after its costs.
    `evidence` counts the periods that a selection would use.
    """
    gathered = gather(settings)
    blocks = [*gathered.records.blocks, *gathered.yardsticks.benchmarks]
    read = {row["strategy"]: row for block in blocks for row in _describe(block)}
    universe = assemble(gathered, settings)
    evidence = by_column(universe.values, lambda chunk: (~np.isnan(chunk)).sum(0)).tolist()
    blank = dict.fromkeys(next(iter(read.values()))) | {"observations": 0}
    listed = universe.roster.select("strategy", "status", "incubation_start").rows()
    strategies = [
        read.get(name, blank | {"strategy": name})
        | {"status": status, "incubation_start": start and str(start), "evidence": periods}
        for (name, status, start), periods in zip(listed, evidence, strict=True)
    ]
    findings = [asdict(found) | {"stops": found.kind in STOPS} for found in universe.findings]
    document = {
        "format": 1,
        "unit": universe.unit,
        "periods_per_year": universe.periods_per_year,
        "strategies": strategies,
        "findings": findings,
    }
    return document, universe


def _describe(block: Block) -> Iterator[dict[str, Any]]:
    def total(chunk: Floats) -> Any:
        return (1 + zeroed(chunk)).prod(0) - 1 if block.compounds else zeroed(chunk).sum(0)

    profile = block.profile()
    with np.errstate(over="ignore", invalid="ignore"):
        totals = by_column(block.values, total)
    for column, name in enumerate(block.names):
        observations = int(profile.count[column])
        known = observations and np.isfinite(totals[column])
        yield {
            "strategy": name,
            "file": block.origin,
            "format": block.format,
            "unit": block.unit,
            "frequency": FREQUENCIES[block.per_year],
            "first": str(profile.dates[profile.first[column]]) if observations else None,
            "last": str(profile.dates[profile.last[column]]) if observations else None,
            "observations": observations,
            "total": round(float(totals[column]), 10) if known else None,
        }
