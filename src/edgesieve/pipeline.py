"""The stages of a selection, in order. Python, the commands, the flow and the replay all run these.

    read_universe -> admit -> clusters -> the four tests, side by side
    -> posterior -> scorecard -> rules -> shortlist -> sizing -> forecast -> result -> questions

`runs/stages.py` goes on from there to a saved run.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ParamSpec, TypeVar

import numpy as np
import polars as pl

from edgesieve import ingest
from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.forecast.books import books
from edgesieve.forecast.forecaster import Forecast, Forecaster
from edgesieve.forecast.posterior import Posterior, fit_posterior
from edgesieve.forecast.predictive import reselect
from edgesieve.forecast.questions import MATERIAL, Advice, question, unearned
from edgesieve.forecast.verdict import deployed_fraction, verdict
from edgesieve.ingest.questions import also_asking, stop, stops
from edgesieve.ingest.trials import Trials, about_trials, count_trials
from edgesieve.portfolio.allocation import Allocation, allocate
from edgesieve.portfolio.candidates import Candidates, shortlist
from edgesieve.portfolio.chart_data import mix_record
from edgesieve.portfolio.conflicts import check_limits
from edgesieve.portfolio.rules import Ruling, apply_rules
from edgesieve.portfolio.table import strategies_table
from edgesieve.portfolio.trades import overrides, trades
from edgesieve.result import Selection
from edgesieve.scoring import evidence
from edgesieve.scoring.benchmark import Exposure, beyond_benchmarks
from edgesieve.scoring.clustering import Clusters
from edgesieve.scoring.scorecard import scorecard
from edgesieve.scoring.screen import ScoredUniverse, hidden_risk_findings, screen
from edgesieve.settings import Settings
from edgesieve.stats import bootstrap
from edgesieve.stats.parallel import Panel, single_threaded_blas
from edgesieve.universe import Finding, Universe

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
    def trial_variance(self) -> float:
        """Of the trials' Sharpe ratios, per period."""
        return self.trials.variance_annual / self.universe.periods_per_year


@dataclass(frozen=True)
class Workings:
    """What the stages found on the way, for the audit to go on from."""

    clusters: Clusters
    tests: evidence.Tests
    posterior: Posterior
    table: pl.DataFrame  # the scorecard
    ruling: Ruling
    candidates: Candidates
    allocation: Allocation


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


def select(inputs: Inputs, run: Runner = IN_PROCESS) -> tuple[Selection, Workings]:
    """The decision, unless it hangs on a question that the settings leave open."""
    selection, workings = decide(inputs, run)
    stop(run(questions, inputs, workings, selection))
    return selection, workings


def decide(inputs: Inputs, run: Runner = IN_PROCESS) -> tuple[Selection, Workings]:
    """Every stage from the admitted inputs to the result."""
    universe, scored, settings = inputs.universe, inputs.scored, inputs.settings
    with single_threaded_blas():
        clusters = run(
            evidence.find_clusters, scored.panel, scored.estimates, settings.max_correlation
        )
        tests = _four_tests(inputs, clusters, run)
        posterior = run(fit_posterior, scored, clusters, inputs.trials.count, settings.seed)
        table = run(
            scorecard, universe, scored, inputs.exposure, clusters, tests, *posterior.strategies()
        )
        ruling = run(apply_rules, table, universe, settings)
        candidates = run(shortlist, ruling.open_table, ruling.universe, inputs.judged, settings)
        forecaster, allocation = size(inputs, candidates, posterior, run)
        forecast = run(Forecaster.forecast, forecaster, allocation.mix)
        workings = Workings(clusters, tests, posterior, table, ruling, candidates, allocation)
        probability = forecaster.edge_probability(allocation.chosen)
        return run(assemble, inputs, workings, forecaster, forecast, probability), workings


def _four_tests(inputs: Inputs, clusters: Clusters, run: Runner) -> evidence.Tests:
    scored, settings, trials = inputs.scored, inputs.settings, inputs.trials.count
    with run.side_by_side(scored.panel) as panel:
        pbo = run.submit(evidence.run_pbo, panel, settings.blocks, settings.seed)
        haircut = run.submit(evidence.run_haircut, scored.estimates, trials)
        dsr = run.submit(
            evidence.run_dsr, scored.estimates, clusters, trials, inputs.trial_variance
        )
        stability = run.submit(
            evidence.run_stability,
            panel,
            scored.estimates,
            clusters,
            trials,
            inputs.trial_variance,
            scored.eligible,
            positions=settings.max_positions,
            samples=settings.samples,
            seed=settings.seed,
        )
        return evidence.Tests(dsr(), haircut(), pbo(), stability())


def size(
    inputs: Inputs, candidates: Candidates, posterior: Posterior, run: Runner = IN_PROCESS
) -> tuple[Forecaster, Allocation]:
    """The positions that the evidence and the limits allow, and the judge of any mix."""
    settings = inputs.settings
    forecaster = Forecaster(inputs.judged, inputs.scored.places, candidates, posterior, settings)
    return forecaster, run(allocate, candidates, settings, forecaster.deployed_fraction)


def assemble(
    inputs: Inputs,
    workings: Workings,
    forecaster: Forecaster,
    forecast: Forecast | None,
    edge_probability: float,
) -> Selection:
    """The stages' findings as one result."""
    universe, scored, settings = inputs.universe, inputs.scored, inputs.settings
    candidates, ruling = workings.candidates, workings.ruling
    allocation, notes = ruling.explain(workings.allocation), ruling.reasons | scored.excluded
    units = allocation.positions["units"].to_numpy()
    strategies = strategies_table(
        ruling.table, universe.roster, notes, candidates, allocation, settings
    )
    return Selection(
        as_of=scored.dates[-1].item(),
        verdict=verdict(edge_probability),
        trials=inputs.trials.count,
        effective_trials=workings.clusters.effective_trials(inputs.trials.count),
        periods_per_year=universe.periods_per_year,
        unit=universe.unit,
        strategies=strategies,
        forecast=forecast,
        reselection=reselect(workings.posterior, np.random.default_rng([settings.seed, 4])),
        overfitting=workings.tests.overfitting,
        block_length=workings.tests.stability.block_length,
        sizing=allocation.sizing,
        trades=trades(allocation, strategies, universe.roster),
        overrides=overrides(universe.roster),
        warnings=(
            *allocation.findings,
            *inputs.trials.findings,
            *hidden_risk_findings(scored, universe.names),
            *universe.findings,
        ),
        mix_record=mix_record(universe, candidates, allocation.mix, units) if forecast else None,
        basis=universe.basis,
        settings=settings,
        universe=universe,
        weigh_books=partial(books, universe, forecaster, allocation.positions),
    )


def questions(inputs: Inputs, workings: Workings, selection: Selection) -> list[Finding]:
    """The settings that are not given, and whose answer would lower the advice."""
    if selection.verdict == "none":
        return []
    universe, scored, settings = inputs.universe, inputs.scored, inputs.settings
    given, asked = Advice(selection.verdict, selection.deployed), []
    for setting, mean in unearned(universe, scored, inputs.exposure, settings).items():
        if _may_hang_on(mean, inputs, workings):
            values = universe.values.copy(order="F")
            values[:, scored.places] -= mean
            other, _ = decide(admit(replace(universe, values=values), inputs.trials, settings))
            if given.is_lowered_to(without := Advice(other.verdict, other.deployed)):
                asked.append(question(setting, given, without))
    return asked


def _may_hang_on(mean: Floats, inputs: Inputs, workings: Workings) -> bool:
    """A quick look that spares most second selections: the same mix, with lower means."""
    scored, settings, advice = inputs.scored, inputs.settings, []
    sharpe = scored.estimates.sharpe - mean / scored.sample.deviation
    lowered = replace(scored, estimates=replace(scored.estimates, sharpe=sharpe))
    with single_threaded_blas():
        refitted = fit_posterior(lowered, workings.clusters, inputs.trials.count, settings.seed)
        for posterior in (workings.posterior, refitted):
            judge = Forecaster(
                inputs.judged, scored.places, workings.candidates, posterior, settings
            )
            chance = judge.edge_probability(workings.allocation.chosen)
            advice.append(Advice(verdict(chance), deployed_fraction(chance)))
    return advice[0].is_lowered_to(advice[1], by=MATERIAL / 2)


def open_questions(universe: Universe, settings: Settings, log: Any = None) -> list[Finding]:
    """What a selection would ask about cash and a benchmark, even if `trials` is not set yet."""
    settings = settings.model_copy(update={"trials": settings.trials or "all"})
    try:
        inputs = admit(universe, count_trials(universe, settings, frame=log), settings)
    except InputError:  # the selection will say so itself
        return []
    if not unearned(universe, inputs.scored, inputs.exposure, settings):
        return []
    selection, workings = decide(inputs)
    return questions(inputs, workings, selection)
