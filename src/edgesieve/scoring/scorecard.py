"""The tests' results as one table, with a row for every strategy in the universe."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesieve.arrays import Floats
from edgesieve.scoring.benchmark import Exposure
from edgesieve.scoring.clustering import Clusters
from edgesieve.scoring.composite import composite
from edgesieve.scoring.evidence import Tests
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.universe import Universe


@dataclass(frozen=True)
class Beliefs:
    """What the forecast makes of each scored strategy. Sharpe ratios are annual."""

    edge_probability: Floats  # that it has an edge now
    ended_probability: Floats  # that its edge has ended, if it ever had one
    expected_edge: Floats  # what the score counts on: without costs' drag, and never below zero
    expected_sharpe: Floats  # from here on
    expected_error: Floats  # the deviation of the true ratio around that


def scorecard(
    universe: Universe,
    scored: ScoredUniverse,
    exposure: Exposure | None,
    clusters: Clusters,
    tests: Tests,
    beliefs: Beliefs,
) -> pl.DataFrame:
    """Sharpe ratios and volatility are annual. What is undefined is null."""
    everyone = scored.everyone
    annual, sharpe = np.sqrt(universe.periods_per_year), scored.sample.sharpe
    deflation, haircuts, stability = (
        tests.deflation,
        tests.haircut.sharpe,
        tests.stability.stability,
    )
    pbo = tests.overfitting.pbo if tests.overfitting else None
    # Near-copies share their best stability, so that the bootstrap's luck cannot reorder them.
    of_idea = np.zeros(len(clusters.sizes))
    np.maximum.at(of_idea, clusters.label, stability)
    scores = composite(
        expected_edge=beliefs.expected_edge,
        sharpe=sharpe,
        error=scored.estimates.error,
        dsr=deflation.dsr,
        stability=of_idea[clusters.label],
        haircut_sharpe=haircuts["holm"],
        pbo=pbo,
    )
    # Ties go by DSR and then by name; rounding keeps a change of scale from breaking one.
    order = np.lexsort((-deflation.margin.round(9), -scores.score.round(9)))
    columns: dict[str, NDArray[Any]] = {
        "sharpe": sharpe * annual,
        "sharpe_error": scored.estimates.error * annual,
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
        "cluster": clusters.label + 1,
        **vars(beliefs),
        "stale": scored.stale,
        "eligible": scored.eligible,
        **_exposures(scored, exposure),
    }
    smoothing = np.ones(len(universe.names))
    smoothing[scored.places] = scored.smoothing
    no_date = np.datetime64("NaT", "D")
    described = universe.roster.select("strategy", "status").with_columns(
        observations=everyone.observations,
        first_date=np.where(everyone.observations, universe.dates[everyone.first], no_date),
        last_date=np.where(everyone.observations, universe.dates[everyone.last], no_date),
        volatility=pl.Series(scored.volatility, nan_to_null=True),
        smoothing=smoothing,
    )
    row = pl.repeat(None, len(described), dtype=pl.Int64, eager=True)
    row = row.scatter(scored.places, np.arange(len(sharpe)))
    results = pl.DataFrame(columns, nan_to_null=True).select(pl.all().gather(row))
    return described.hstack(results).with_columns(pl.col("stale", "eligible").fill_null(False))


def _exposures(scored: ScoredUniverse, exposure: Exposure | None) -> dict[str, Floats]:
    """`beta` is to the first benchmark; any further ones are numbered from 2."""
    if not exposure:
        return dict.fromkeys(
            ("alpha", "beta", "tracking_error"), np.full(len(scored.places), np.nan)
        )
    first, *further = exposure.beta[scored.places].T
    return {
        "alpha": exposure.alpha[scored.places] * scored.periods_per_year,
        "beta": first,
        **{f"beta_{number}": beta for number, beta in enumerate(further, 2)},
        "tracking_error": scored.sample.deviation
        * np.sqrt(scored.periods_per_year)
        * scored.smoothing,
    }
