"""The dear parts of a decision that holdings seldom change, so that a worker can do them ahead."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from edgesieve.arrays import Ints
from edgesieve.pipeline import Evidence, Runner
from edgesieve.portfolio.candidates import shortlist
from edgesieve.portfolio.correlations import Correlations, correlations
from edgesieve.portfolio.cut_levels import cut_levels
from edgesieve.portfolio.rules import apply_rules
from edgesieve.universe import Universe


class Remembering(Runner):
    """Works out one date's cut levels and correlations once for each set of strategies."""

    def __init__(self, evidence: Evidence) -> None:
        """Starts with those of a decision without holdings."""
        self.levels: dict[tuple[bytes, float | None], pl.DataFrame] = {}
        self.correlations: dict[tuple[bytes, bool], Correlations] = {}
        inputs = evidence.inputs
        ruling = self(apply_rules, evidence.table, inputs.universe, inputs.settings)
        self(shortlist, ruling.open_table, ruling.universe, inputs.judged, inputs.settings)

    def __call__(self, stage: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if stage is apply_rules:
            kwargs["levels_of"] = self._levels
        if stage is shortlist:
            judged = args[2]
            kwargs["correlations_of"] = lambda universe, columns: self._correlations(
                universe, columns, universe.values is judged.values
            )
        return stage(*args, **kwargs)

    def _levels(
        self, universe: Universe, places: Ints, quit_drawdown: float | None
    ) -> pl.DataFrame:
        if (key := (places.tobytes(), quit_drawdown)) not in self.levels:
            self.levels[key] = cut_levels(universe, places, quit_drawdown)
        return self.levels[key]

    def _correlations(self, universe: Universe, columns: Ints, judged: bool) -> Correlations:
        """Holdings move up the shortlist, so each set is kept in the universe's order."""
        ordered, rows = np.unique(columns, return_inverse=True)
        if (key := (ordered.tobytes(), judged)) not in self.correlations:
            self.correlations[key] = correlations(universe, ordered)
        return Correlations(*(m[rows][:, rows] for m in vars(self.correlations[key]).values()))
