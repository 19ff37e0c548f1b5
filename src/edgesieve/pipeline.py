"""The stages of a selection, in order. Python, the commands, the flow and the replay all run these.

    read_universe, admit:  read, validate, take off the benchmark, screen
    weigh:                 clusters, the four tests side by side, posterior, scores
    decide:                cut levels and rules, shortlist, sizing
    questions, explain:    what only the user can say; forecast, result

`runs/stages.py` goes on from there to a saved run.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ParamSpec, TypeVar

import numpy as np
import polars as pl

from edgesieve import ingest
from edgesieve.errors import InputError
from edgesieve.forecast.books import books
from edgesieve.forecast.concentration import with_widths
from edgesieve.forecast.forecaster import Forecast, Forecaster
from edgesieve.forecast.posterior import Posterior, fit_posterior
from edgesieve.forecast.predictive import reselect
from edgesieve.forecast.questions import Advice, doubted_rate, may_hang_on, question, unearned
from edgesieve.forecast.verdict import verdict
from edgesieve.ingest.questions import also_asking, stop, stops
from edgesieve.ingest.trials import Trials, about_trials, count_trials
from edgesieve.portfolio.allocation import Allocation, allocate, describe
from edgesieve.portfolio.candidates import shortlist
from edgesieve.portfolio.chart_data import mix_record
from edgesieve.portfolio.conflicts import check_limits
from edgesieve.portfolio.rules import Ruling, apply_rules
from edgesieve.portfolio.table import strategies_table
from edgesieve.portfolio.trades import overrides, trades
from edgesieve.result import Selection
from edgesieve.scoring.benchmark import Exposure, beyond_benchmarks
from edgesieve.scoring.clustering import Clusters
from edgesieve.scoring.evidence import (
    Tests,
    find_clusters,
    run_dsr,
    run_haircut,
    run_pbo,
    run_stability,
)
from edgesieve.scoring.scorecard import scorecard
from edgesieve.scoring.screen import ScoredUniverse, hidden_risk_findings, screen
from edgesieve.settings import Settings
from edgesieve.stats import bootstrap
from edgesieve.stats.parallel import Panel, single_threaded_blas
from edgesieve.universe import Finding, Universe

VARIANTS_COUNTED = 5  # of one idea, toward the size of the universe that `max_positions` grows with

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Runner:
    """Runs each stage here and now. The flow's runner makes a Prefect task of each instead."""

    def __call__(
        self,
        stage: Callable[Parameters, Result],
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> Result:
        return stage(*args, **kwargs)

    def submit(
        self,
        stage: Callable[Parameters, Result],
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> Callable[[], Result]:
        """Within `side_by_side`: start a stage, and return the function that waits for it."""
        return partial(stage, *args, **kwargs)

    @contextmanager
    def side_by_side(self, panel: Panel) -> Iterator[Panel]:
        """Gives the panel as submitted stages reach it. Here each already uses every core."""
        yield panel


IN_PROCESS = Runner()


@dataclass(frozen=True)
class Inputs:
    """What a selection starts from, once nothing in it can be refused."""

    universe: Universe  # the records as held
    judged: Universe  # what they earn beyond any benchmark
    exposure: Exposure | None
    scored: ScoredUniverse  # of the judged records
    trials: Trials
    settings: Settings

    @property
    def discarded(self) -> int | None:
        """The stated trials that were not scored; None where it is certain that there are none."""
        discarded = self.trials.count - self.scored.panel.strategies
        return None if self.settings.trials == "all" and not discarded else discarded

    @property
    def trial_variance(self) -> float:
        """Of the trials' Sharpe ratios, per period."""
        return self.trials.variance_annual / self.universe.periods_per_year


@dataclass(frozen=True)
class Evidence:
    """What the records say, whatever is held."""

    inputs: Inputs  # with `max_positions` settled
    clusters: Clusters
    tests: Tests
    posterior: Posterior
    table: pl.DataFrame  # the scorecard


@dataclass(frozen=True)
class Decision:
    """What to hold."""

    evidence: Evidence
    ruling: Ruling
    forecaster: Forecaster
    allocation: Allocation

    @property
    def advice(self) -> Advice:
        probability = self.forecaster.edge_probability(self.allocation.chosen)
        return Advice(verdict(probability), round(math.fsum(self.allocation.weights), 12))


def read_universe(
    settings: Settings, data: Any = None, roster: Any = None, *, trials: Any = None, **series: Any
) -> Universe:
    """A stop names every open question. `series` are frames for `risk_free` and `benchmark`."""
    asked = about_trials(settings) if trials is None else []
    with also_asking(asked):
        universe = ingest.survey(settings, data, roster, **series)
    if asked or stops(universe):
        stop([*asked, *unsettled(universe, settings)])
    return universe


def unsettled(universe: Universe, settings: Settings) -> list[Finding]:
    """Every question about the records that a selection would stop at."""
    found = stops(universe)
    kinds = {finding.kind for finding in found}
    further = [] if "mixed_units" in kinds else open_questions(universe, settings)
    return [*found, *(finding for finding in further if finding.kind not in kinds)]


def admit(universe: Universe, trials: Trials, settings: Settings) -> Inputs:
    """Raises `InputError` for whatever the later stages could not work on."""
    check_limits(universe, settings)
    judged, exposure = beyond_benchmarks(universe)
    scored = screen(judged, universe.values, trials.count)
    bootstrap.check_size(settings.samples, scored.panel.periods)
    return Inputs(universe, judged, exposure, scored, trials, settings)


def select(inputs: Inputs, run: Runner = IN_PROCESS) -> tuple[Selection, Decision]:
    """Every stage from the admitted inputs to the result, unless it hangs on an open question."""
    decision = decide(weigh(inputs, run), run)
    stop(run(questions, decision))
    return explain(decision, run), decision


@single_threaded_blas()
def weigh(inputs: Inputs, run: Runner = IN_PROCESS) -> Evidence:
    scored, settings = inputs.scored, inputs.settings
    clusters = run(find_clusters, scored.panel, scored.estimates, settings.max_correlation)
    ideas = int(np.minimum(clusters.sizes, VARIANTS_COUNTED).sum())
    held = (inputs.universe.roster["held"].fill_null(0.0) > 0).to_numpy()
    frozen = int(held.sum() - held[scored.places][~scored.stale].sum())
    inputs = replace(inputs, settings=settings.for_ideas(ideas, frozen))
    tests = _four_tests(inputs, clusters, run)
    return _score(
        inputs, clusters, tests, run(fit_posterior, scored, clusters, inputs.discarded), run
    )


def reweigh(evidence: Evidence, trials: int) -> Evidence:
    """As if so many had been tried. The bootstrap, which moves little, is not repeated."""
    inputs, clusters = evidence.inputs, evidence.clusters
    settings = inputs.settings.model_copy(update={"trials": trials})
    inputs = replace(inputs, trials=replace(inputs.trials, count=trials), settings=settings)
    tests = replace(
        evidence.tests,
        deflation=run_dsr(inputs.scored.estimates, clusters, trials, inputs.trial_variance),
        haircut=run_haircut(inputs.scored.estimates, trials),
    )
    return _score(
        inputs, clusters, tests, evidence.posterior.model.given(inputs.discarded), IN_PROCESS
    )


def _score(
    inputs: Inputs, clusters: Clusters, tests: Tests, posterior: Posterior, run: Runner
) -> Evidence:
    universe, scored, beliefs = inputs.universe, inputs.scored, posterior.beliefs()
    table = run(scorecard, universe, scored, inputs.exposure, clusters, tests, beliefs)
    return Evidence(inputs, clusters, tests, posterior, table)


def _four_tests(inputs: Inputs, clusters: Clusters, run: Runner) -> Tests:
    scored, settings, trials = inputs.scored, inputs.settings, inputs.trials.count
    with run.side_by_side(scored.panel) as panel:
        pbo = run.submit(run_pbo, panel, settings.blocks, settings.seed)
        haircut = run.submit(run_haircut, scored.estimates, trials)
        dsr = run.submit(run_dsr, scored.estimates, clusters, trials, inputs.trial_variance)
        stability = run.submit(
            run_stability,
            panel,
            scored.estimates,
            clusters,
            trials,
            inputs.trial_variance,
            scored.eligible,
            positions=settings.positions,
            samples=settings.samples,
            seed=settings.seed,
        )
        return Tests(dsr(), haircut(), pbo(), stability())


@single_threaded_blas()
def decide(evidence: Evidence, run: Runner = IN_PROCESS) -> Decision:
    """The positions that the evidence, the roster and the limits allow."""
    inputs, settings = evidence.inputs, evidence.inputs.settings
    ruling = run(apply_rules, evidence.table, inputs.universe, settings)
    candidates = run(shortlist, ruling.open_table, ruling.universe, inputs.judged, settings)
    forecaster = Forecaster(candidates, inputs.scored.places, evidence.posterior, settings)
    return Decision(evidence, ruling, forecaster, run(allocate, candidates, settings, forecaster))


@single_threaded_blas()
def explain(decision: Decision, run: Runner = IN_PROCESS) -> Selection:
    forecaster, mix = decision.forecaster, decision.allocation.mix
    if forecast := run(Forecaster.forecast, forecaster, mix):
        forecast = run(with_widths, forecast, forecaster, mix)
    return run(assemble, decision, forecast)


def assemble(decision: Decision, forecast: Forecast | None) -> Selection:
    """The stages' findings as one result."""
    evidence, ruling, forecaster = decision.evidence, decision.ruling, decision.forecaster
    inputs, candidates = evidence.inputs, forecaster.candidates
    universe, scored, settings = inputs.universe, inputs.scored, inputs.settings
    allocation, notes = decision.allocation, ruling.reasons | scored.excluded
    positions = ruling.explain(describe(allocation))
    units = positions.table["units"].to_numpy()
    strategies = strategies_table(
        ruling.table, universe.roster, notes, allocation, positions.table, universe.basis.ratio_name
    )
    return Selection(
        as_of=scored.dates[-1].item(),
        verdict=decision.advice.verdict,
        trials=inputs.trials.count,
        effective_trials=evidence.clusters.effective_trials(inputs.trials.count),
        periods_per_year=universe.periods_per_year,
        unit=universe.unit,
        strategies=strategies,
        forecast=forecast,
        reselection=reselect(evidence.posterior, np.random.default_rng([settings.seed, 4])),
        overfitting=evidence.tests.overfitting,
        block_length=evidence.tests.stability.block_length,
        sizing=positions.sizing,
        trades=trades(positions, strategies, universe.roster),
        overrides=overrides(universe.roster),
        warnings=(
            *positions.findings,
            *inputs.trials.findings,
            *hidden_risk_findings(scored, universe.names),
            *universe.findings,
        ),
        mix_record=mix_record(universe, candidates, allocation.mix, units) if forecast else None,
        basis=universe.basis,
        settings=settings,
        universe=universe,
        weigh_books=partial(books, universe, forecaster, positions.table),
    )


@single_threaded_blas()
def questions(decision: Decision) -> list[Finding]:
    """The settings that are not given, and whose answer would lower the advice."""
    evidence, given, asked = decision.evidence, decision.advice, []
    if given.verdict == "none":
        return []
    inputs, mix = evidence.inputs, decision.allocation.chosen
    universe, scored, settings = inputs.universe, inputs.scored, inputs.settings
    for setting, mean in unearned(universe, scored, inputs.exposure, settings).items():
        refitted = fit_posterior(scored.less(mean), evidence.clusters, inputs.discarded)
        if may_hang_on(
            Forecaster(decision.forecaster.candidates, scored.places, refitted, settings),
            decision.forecaster,
            mix,
        ):
            values = universe.values.copy(order="F")
            values[:, scored.places] -= mean
            without = decide(
                weigh(admit(replace(universe, values=values), inputs.trials, settings))
            )
            if given.is_lowered_to(without.advice):
                asked.append(question(setting, given, without.advice, doubted_rate(scored)))
    return asked


def open_questions(universe: Universe, settings: Settings, log: Any = None) -> list[Finding]:
    """What a selection would ask about cash and a benchmark, even if `trials` is not set yet."""
    settings = settings.model_copy(update={"trials": settings.trials or "all"})
    try:
        inputs = admit(universe, count_trials(universe, settings, frame=log), settings)
    except InputError:  # the selection will say so itself
        return []
    if not unearned(universe, inputs.scored, inputs.exposure, settings):
        return []
    return questions(decide(weigh(inputs)))
