"""From the best mix on offer to positions that keep every limit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.mix import Mix, best_mix
from edgesieve.settings.limits import Limits
from edgesieve.universe import Finding, Universe


@dataclass(frozen=True)
class Allocation:
    mix: Mix  # what the forecast is of; not empty while any candidate is eligible
    # A row for each candidate: `strategy`, `weight`, `units`, and `note`, which replaces the usual
    # reason where it is not null. Further columns join the result's table of strategies.
    positions: pl.DataFrame
    summary: dict[str, Any] = field(default_factory=dict)  # the result's `sizing`; plain JSON
    findings: tuple[Finding, ...] = ()


def allocate(
    candidates: Candidates, universe: Universe, limits: Limits, appetite: Callable[[Mix], float]
) -> Allocation:
    """`appetite` gives the share of capital that the evidence for a mix justifies."""
    mix = best_mix(candidates, limits)
    weight = np.zeros(len(candidates.table))
    if len(mix.members):
        weight[mix.members] = mix.shares * min(appetite(mix), limits.max_weight / mix.shares.max())
    positions = candidates.table.select(
        "strategy",
        weight=np.minimum(weight, limits.max_weight),
        units=pl.lit(None, pl.Float64),
        note=pl.lit(None, pl.String),
    )
    return Allocation(mix, positions)
