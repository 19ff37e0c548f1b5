"""Decide on what was known at each date, hold until the next, and stitch the results together."""

import logging
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np

from edgesieve import pipeline
from edgesieve.arrays import Floats
from edgesieve.audit.parameter_stability import parameter_stability
from edgesieve.errors import InputError
from edgesieve.ingest.questions import stop
from edgesieve.pipeline import Decision
from edgesieve.replay import own_rules
from edgesieve.replay.known import Known, known_at, window
from edgesieve.replay.outcome import RULES, Replay, Step
from edgesieve.replay.rules import Book
from edgesieve.scoring.benchmark import benchmark_columns, beyond_benchmarks
from edgesieve.settings import Settings
from edgesieve.stats.parallel import single_threaded_blas
from edgesieve.stats.performance import equity_curve
from edgesieve.universe import Universe

logger = logging.getLogger(__name__)

WARM_UP_YEARS = 1.0  # before the first decision on a growing window
FEWEST_PERIODS = 3  # after it, for a Sharpe ratio


def replay_from(universe: Universe, settings: Settings, log: Any = None) -> Replay:
    """No decision sees data after its date, nor which strategies were later added or retired.

    `log` is a frame that takes the place of the setting `trials`.
    """
    cuts = decision_dates(universe, settings)
    stop(pipeline.open_questions(universe, settings, log))
    futures = {
        cut: future
        for cut, end in pairwise([*cuts, universe.dates[-1].item()])
        if len((future := universe.between(cut, end)).dates)
    }
    with closing(known_at(universe, list(futures), settings, log)) as knowns:
        return _walk(universe, settings, futures, knowns)


@single_threaded_blas()
def _walk(
    universe: Universe,
    settings: Settings,
    futures: dict[date, Universe],
    knowns: Iterable[Known | None],
) -> Replay:
    """Each decision starts from the holdings of the one before, so these go one at a time."""
    cuts, unruled = list(futures), own_rules.without_rules(settings)
    compared = [*RULES, own_rules.WITHOUT] if unruled else [*RULES]
    books = {rule: Book(universe, settings.switching_cost) for rule in compared}
    steps: list[Step] = []
    held, held_without, periods = None, None, []
    for number, ((cut, future), known) in enumerate(zip(futures.items(), knowns, strict=True), 1):
        logger.info("Replaying %s: decision %d of %d", cut, number, len(cuts))
        if not (known or steps):  # it starts with the first real decision
            continue
        weights, decision = dict.fromkeys(books, np.zeros(len(universe.names))), None
        if known:
            decision = known.decide(held)
            weights |= known.rivals | known.weights(decision)
        held = known.sizes(decision) if known and decision else None
        if unruled and known:
            free = known.decide(held_without, **dict.fromkeys(own_rules.OWN_RULES))
            weights[own_rules.WITHOUT], held_without = (
                known.weights(free)["edgesieve"],
                known.sizes(free),
            )
        before, after = _beyond_benchmarks(window(universe, cut, settings), future)
        for rule, book in books.items():
            book.hold(weights[rule], before, after)
        step = _step(cut, future, books, steps[-1].weights if steps else {})
        steps.append(_with_forecast(step, known, decision, future) if known and decision else step)
        periods.append(future.dates)
    if all(np.isnan(step.forecast) for step in steps):
        raise InputError(
            f"No strategy could be scored at any decision up to {cuts[-1]}. Give longer records, "
            "a longer `replay_window` or a later `replay_start`."
        )
    rules = {rule: book.performance() for rule, book in books.items()}
    parameters = parameter_stability(universe, {step.as_of: step.mix for step in steps})
    return Replay(
        np.concatenate(periods), tuple(steps), rules, settings, universe.basis, parameters
    )


def _beyond_benchmarks(past: Universe, future: Universe) -> tuple[Floats, Floats]:
    """Both records, less the exposure that the past alone showed."""
    if not (exposure := beyond_benchmarks(past)[1]):
        return past.values, future.values
    values = np.vstack([past.values, future.values])
    values -= exposure.explained(values[:, benchmark_columns(past)])
    return values[: len(past.dates)], values[len(past.dates) :]


def decision_dates(universe: Universe, settings: Settings) -> list[date]:
    """Month ends, counted from the start so that later data cannot move them."""
    strategies = np.delete(np.isnan(universe.values), benchmark_columns(universe), 1)
    with_evidence = universe.dates[~strategies.all(1)]
    if not len(with_evidence):
        raise InputError("There is nothing to replay. Check `as_of` and `incubation_start`.")
    first, last = with_evidence[0], with_evidence[-1]
    warm_up = round(12 * (settings.replay_window or WARM_UP_YEARS))
    start = np.datetime64(settings.replay_start or first.astype("datetime64[M]") + warm_up, "M")
    months = np.arange(start, last.astype("datetime64[M]") + 1, settings.replay_every)
    if not len(months):
        raise InputError(
            f"The replay would start in {start}, but the data ends on {last}. Give longer "
            "records, a shorter `replay_window` or an earlier `replay_start`."
        )
    ends = months.astype("datetime64[D]") - 1
    ends = ends[ends >= first]
    if not len(ends) or (with_evidence > ends[0]).sum() < FEWEST_PERIODS:
        raise InputError(
            f"The data runs from {first} to {last}, which leaves no outcome to measure after a "
            "decision. Give longer records, another `replay_start` or a smaller `replay_every`."
        )
    cuts: list[date] = ends.tolist()
    return cuts


def _step(cut: date, future: Universe, books: dict[str, Book], before: dict[str, float]) -> Step:
    def named(weights: Floats) -> dict[str, float]:
        return {future.names[place]: float(weights[place]) for place in np.flatnonzero(weights)}

    ours, mix = books["edgesieve"], books["mix"]
    weights = named(ours.weights)
    return Step(
        as_of=cut,
        until=future.dates[-1].item(),
        years=len(future.dates) / future.periods_per_year,
        periods=len(future.dates),
        weights=weights,
        mix=named(mix.weights),
        added=tuple(name for name in weights if name not in before),
        dropped=tuple(name for name in before if name not in weights),
        turnover=ours.moves[-1],
        outcome=mix.sharpe(mix.scaled[-1]),
    )


def _with_forecast(step: Step, known: Known, decision: Decision, future: Universe) -> Step:
    forecaster, mix, advice = decision.forecaster, decision.allocation.mix, decision.advice
    best = known.evidence.table.filter(rank=1)["strategy"][0]
    step = replace(step, verdict=advice.verdict, deployed=advice.deployed, best=best)
    if not (forecast := forecaster.forecast(mix)):
        return step
    values = future.values[: future.periods_per_year, known.places(decision)[mix.members]]
    gains = np.nan_to_num(values) @ (forecast.volatility * forecaster.unit_sizes(mix))
    compound, year = future.unit == "return", forecast.year
    return replace(
        step,
        forecast=forecast.sharpe,
        low=forecast.low,
        high=forecast.high,
        naive_sharpe=forecast.naive_sharpe,
        result=float(equity_curve(gains, compound=compound)[-1] - compound),
        cone_low=float(np.interp(step.years, year.years, year.low)),
        cone_high=float(np.interp(step.years, year.years, year.high)),
    )
