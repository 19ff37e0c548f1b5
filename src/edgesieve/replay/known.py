"""What was known at one date of a replay. No date's evidence depends on another's."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from edgesieve import pipeline
from edgesieve.arrays import Bools, Floats, Ints, spans
from edgesieve.ingest.trials import count_trials
from edgesieve.pipeline import Decision, Evidence
from edgesieve.replay.remembered import Remembering
from edgesieve.replay.rules import rivals
from edgesieve.scoring.benchmark import beyond_benchmarks
from edgesieve.scoring.screen import NothingToScore
from edgesieve.settings import Settings
from edgesieve.stats.parallel import Panel, single_threaded_blas
from edgesieve.universe import Universe, is_stale
from edgesieve.workers.local import on_local_cores

COPIES_OF_THE_RECORDS = 6  # that a worker may need room for


@dataclass(frozen=True)
class Known:
    """Arrays have a value for each strategy of the whole replay."""

    evidence: Evidence
    started: Bools  # the strategies that the evidence is of
    ended: Bools
    rivals: dict[str, Floats]
    run: Remembering

    def with_records(self, universe: Universe, judged: Universe) -> "Known":
        """The records stay behind when a worker answers. Deciding needs no panel of them."""
        inputs = self.evidence.inputs
        scored = replace(inputs.scored, panel=Panel(judged.values[:0], inputs.scored.places))
        inputs = replace(inputs, universe=universe, judged=judged, scored=scored)
        return replace(self, evidence=replace(self.evidence, inputs=inputs))

    def decide(self, held: Floats | None, **changed: Any) -> Decision:
        """From these holdings, perhaps with other settings. What has ended cannot be held on."""
        inputs = self.evidence.inputs
        roster = inputs.universe.roster
        if held is not None:
            roster = roster.with_columns(held=(held * ~self.ended)[self.started])
        universe = replace(inputs.universe, roster=roster)
        inputs = replace(
            inputs,
            universe=universe,
            judged=inputs.judged if inputs.exposure else universe,
            settings=inputs.settings.model_copy(update=changed),
        )
        return pipeline.decide(replace(self.evidence, inputs=inputs), self.run)

    def places(self, decision: Decision) -> Ints:
        """Of the decision's candidates."""
        among_started = decision.forecaster.candidates.table["index"].to_numpy()
        return np.flatnonzero(self.started).take(among_started)

    def weights(self, decision: Decision) -> dict[str, Floats]:
        places, allocation = self.places(decision), decision.allocation
        advised, mix = np.zeros((2, len(self.started)))
        advised[places], mix[places[allocation.mix.members]] = (
            allocation.weights,
            allocation.mix.shares,
        )
        return {"edgesieve": advised, "mix": mix}

    def sizes(self, decision: Decision) -> Floats | None:
        """What the next decision finds held; None for money P&L that is not sized in contracts."""
        if decision.allocation.plan.pool.terms == "risk":
            return None
        sizes = np.zeros(len(self.started))
        sizes[self.places(decision)] = decision.allocation.sizes
        return sizes


def window(universe: Universe, cut: date, settings: Settings) -> Universe:
    """What a decision sees. A window hides old evidence, but no backtest."""
    if settings.replay_window is None:
        return universe.between(None, cut)
    first_day = (np.datetime64(cut, "M") + 1 - round(12 * settings.replay_window)).item()
    if universe.backtest is None:
        return universe.between(first_day - timedelta(1), cut)
    whole = universe.between(None, cut)
    hidden = whole.dates < np.datetime64(first_day)
    return replace(whole, values=np.asfortranarray(np.where(hidden[:, None], np.nan, whole.values)))


def known_at(
    universe: Universe, cuts: Sequence[date], settings: Settings, log: Any
) -> Generator[Known | None, None, None]:
    """For each date in turn, while other cores or Dask's workers go on to the later ones."""
    work = partial(_look_back, universe, settings, log)
    if settings.dask is None:
        found = on_local_cores(work, cuts, COPIES_OF_THE_RECORDS * universe.values.nbytes)
    else:
        from edgesieve.workers.cluster import on_dask

        found = on_dask(work, cuts, settings.dask)
    with closing(found):
        for cut, known in zip(cuts, found, strict=True):
            if known:
                then = _as_it_was(window(universe, cut, settings), known.started)
                known = known.with_records(then, beyond_benchmarks(then)[0])
            yield known


def _as_it_was(past: Universe, started: Bools) -> Universe:
    """Today's retirements and overrides are hindsight."""
    unknown = pl.lit(None, pl.Float64)
    roster = past.roster.filter(started).with_columns(
        status=pl.col("status").replace("retired", "candidate"),
        held=unknown,
        pin=unknown,
        cap=unknown,
        ban=False,
    )
    return replace(
        past,
        names=tuple(roster["strategy"]),
        values=past.values[:, started],
        roster=roster,
        backtest=None if past.backtest is None else past.backtest[:, started],
        findings=(),
    )


@single_threaded_blas()
def _look_back(universe: Universe, settings: Settings, log: Any, cut: date) -> Known | None:
    """None where nothing could be scored yet."""
    past = window(universe, cut, settings)
    started = np.asarray(~np.isnan(universe.between(None, cut).values).all(0))
    if not len(past.dates) or not started.any():
        return None
    then, settings = _as_it_was(past, started), settings.model_copy(update={"as_of": cut})
    try:
        inputs = pipeline.admit(then, count_trials(then, settings, frame=log), settings)
    except NothingToScore:
        return None
    evidence, observed, weights = pipeline.weigh(inputs), ~np.isnan(past.values), {}
    for rule, shares in rivals(evidence).items():
        weights[rule] = np.zeros(len(started))
        weights[rule][started] = shares
    last_seen = past.dates[spans(observed)[1]]
    ended = is_stale(last_seen, past.dates[-1], past.periods_per_year) | ~observed.any(0)
    known, nothing = (
        Known(evidence, started, ended, weights, Remembering(evidence)),
        then.between(cut, cut),
    )
    return known.with_records(nothing, nothing)
