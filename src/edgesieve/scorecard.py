"""The tests' results as one table, with a row for every strategy in the universe."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesieve.evidence import Prepared, Tests
from edgesieve.portfolio.score import composite
from edgesieve.stats.mixture import Posterior


def scorecard(prepared: Prepared, tests: Tests, belief: Posterior) -> pl.DataFrame:
    """Sharpe ratios and volatility are annual. What is undefined is null."""
    universe, field, everyone = prepared.universe, prepared.field, prepared.sample
    annual, sharpe = np.sqrt(universe.periods_per_year), field.sample.sharpe
    deflation, haircuts, stability = (
        tests.deflation,
        tests.haircut.sharpe,
        tests.stability.stability,
    )
    pbo = tests.overfitting.pbo if tests.overfitting else None
    scores = composite(sharpe, deflation.dsr, stability, haircuts["holm"], pbo)
    # Ties go by DSR and then by name; rounding keeps a change of scale from breaking one.
    order = np.lexsort((-deflation.margin.round(9), -scores.score.round(9)))
    edge_probability, expected_sharpe = belief.strategies()
    scored: dict[str, NDArray[Any]] = {
        "sharpe": sharpe * annual,
        "sharpe_error": field.estimates.error * annual,
        "luck_sharpe": deflation.benchmark * annual,
        "psr": deflation.psr,
        "dsr": deflation.dsr,
        "haircut_sharpe": haircuts["holm"] * annual,
        **{f"haircut_{name}": haircuts[name] * annual for name in haircuts if name != "holm"},
        "stability": stability,
        "haircut_factor": scores.haircut_factor,
        "pbo_factor": np.full(len(sharpe), scores.pbo_factor),
        "score": scores.score,
        "rank": order.argsort() + 1,
        "cluster": field.clusters.label + 1,
        "edge_probability": edge_probability,
        "expected_sharpe": expected_sharpe,
        "stale": field.stale,
        "eligible": field.eligible,
    }
    smoothing = np.ones(len(universe.names))
    smoothing[prepared.scored] = field.smoothing
    no_date = np.datetime64("NaT", "D")
    described = universe.roster.select("strategy", "status").with_columns(
        observations=everyone.observations,
        first_date=np.where(everyone.observations, universe.dates[everyone.first], no_date),
        last_date=np.where(everyone.observations, universe.dates[everyone.last], no_date),
        volatility=pl.Series(everyone.deviation * annual * smoothing, nan_to_null=True),
        smoothing=smoothing,
    )
    row = pl.repeat(None, len(described), dtype=pl.Int64, eager=True)
    row = row.scatter(prepared.scored, np.arange(len(sharpe)))
    results = pl.DataFrame(scored).select(pl.all().gather(row))
    return described.hstack(results).with_columns(pl.col("stale", "eligible").fill_null(False))
