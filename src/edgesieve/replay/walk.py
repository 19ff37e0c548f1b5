"""Decide on what was known at each date, hold until the next, and stitch the results together."""

import logging
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from edgesieve import pipeline
from edgesieve.arrays import Floats, spans
from edgesieve.audit.parameter_stability import parameter_stability
from edgesieve.errors import InputError
from edgesieve.ingest.questions import stop
from edgesieve.ingest.trials import count_trials
from edgesieve.replay import own_rules
from edgesieve.replay.outcome import RULES, Replay, Step
from edgesieve.replay.rules import Book, rule_weights
from edgesieve.result import Selection
from edgesieve.scoring.benchmark import benchmark_columns, beyond_benchmarks
from edgesieve.scoring.screen import NothingToScore
from edgesieve.settings import Settings
from edgesieve.universe import Universe, is_stale

logger = logging.getLogger(__name__)

WARM_UP_YEARS = 1.0  # before the first decision on a growing window
FEWEST_PERIODS = 3  # after it, for a Sharpe ratio


def replay_from(universe: Universe, settings: Settings, log: Any = None) -> Replay:
    """No decision sees data after its date, nor which strategies were later added or retired.

    `log` is a frame that takes the place of the setting `trials`.
    """
    cuts = decision_dates(universe, settings)
    stop(pipeline.open_questions(universe, settings, log))
    unruled, free = own_rules.without_rules(settings), None
    compared = [*RULES, own_rules.WITHOUT] if unruled else [*RULES]
    books = {rule: Book(universe, settings.switching_cost) for rule in compared}
    everyone = pl.DataFrame({"strategy": universe.names})
    steps: list[Step] = []
    selection, periods = None, []
    for number, (cut, end) in enumerate(pairwise([*cuts, universe.dates[-1].item()]), 1):
        logger.info("Replaying %s: decision %d of %d", cut, number, len(cuts))
        past = own_rules.seen(universe, _window_start(cut, settings.replay_window), cut, settings)
        future = universe.between(cut, end)
        if not len(future.dates):
            continue
        selection = _decide(universe, past, cut, selection, settings, log)
        if not (selection or steps):  # the record starts once there is something to decide on
            continue
        weights = dict.fromkeys(books, np.zeros(len(everyone)))
        if selection:
            table = everyone.join(selection.strategies, "strategy", "left", maintain_order="left")
            weights = rule_weights(table, settings.max_positions, universe.unit == "pnl")
        if unruled and (free := _decide(universe, past, cut, free, unruled, log)):
            table = everyone.join(free.strategies, "strategy", "left", maintain_order="left")
            weights[own_rules.WITHOUT] = table["weight"].fill_null(0.0).to_numpy()
        before, after = _beyond_benchmarks(past, future)
        for rule, book in books.items():
            book.hold(weights[rule], before, after)
        steps.append(_step(selection, cut, future, books, steps[-1].weights if steps else {}))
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


def _window_start(cut: date, years: float | None) -> date | None:
    if years is None:
        return None
    first_day: date = (np.datetime64(cut, "M") + 1 - round(12 * years)).item()
    return first_day - timedelta(1)


def _decide(
    universe: Universe,
    past: Universe,
    cut: date,
    previous: Selection | None,
    settings: Settings,
    log: Any,
) -> Selection | None:
    """The selection as it would have been; None where nothing could be scored yet."""
    known = np.flatnonzero(~np.isnan(universe.between(None, cut).values).all(0))
    if not len(past.dates) or not len(known):
        return None
    values, roster = past.values[:, known], past.roster[known]
    last_seen = past.dates[spans(~np.isnan(values))[1]]
    ended = is_stale(last_seen, past.dates[-1], past.periods_per_year) | np.isnan(values).all(0)
    held = pl.lit(None, pl.Float64)
    if previous and (past.unit == "return" or previous.strategies["units"].is_not_null().any()):
        sizes = previous.strategies.select(
            "strategy", "weight" if past.unit == "return" else "units"
        )
        held = pl.col("strategy").replace_strict(*sizes, default=0.0).fill_null(0.0)
    # Today's retirements and overrides are hindsight. A record that has ended cannot be held on.
    roster = roster.with_columns(
        status=pl.col("status").replace("retired", "candidate"),
        held=held * pl.Series(~ended),
        pin=pl.lit(None, pl.Float64),
        cap=pl.lit(None, pl.Float64),
        ban=False,
    )
    then = replace(
        past,
        names=tuple(roster["strategy"]),
        values=values,
        roster=roster,
        backtest=None if past.backtest is None else past.backtest[:, known],
        findings=(),
    )
    settings = settings.model_copy(update={"as_of": cut})
    try:
        trials = count_trials(then, settings, frame=log)
        return pipeline.decide(pipeline.admit(then, trials, settings))[0]
    except NothingToScore:
        return None


def _step(
    selection: Selection | None,
    cut: date,
    future: Universe,
    books: dict[str, Book],
    before: dict[str, float],
) -> Step:
    def named(weights: Floats) -> dict[str, float]:
        return {future.names[place]: float(weights[place]) for place in np.flatnonzero(weights)}

    ours, mix = books["edgesieve"], books["mix"]
    weights, forecast = named(ours.weights), selection.forecast if selection else None
    return Step(
        as_of=cut,
        until=future.dates[-1].item(),
        years=len(future.dates) / future.periods_per_year,
        verdict=selection.verdict if selection else "none",
        deployed=selection.deployed if selection else 0.0,
        best=selection.strategies.filter(rank=1)["strategy"][0] if selection else None,
        weights=weights,
        mix=named(mix.weights),
        added=tuple(name for name in weights if name not in before),
        dropped=tuple(name for name in before if name not in weights),
        turnover=ours.moves[-1],
        forecast=forecast.sharpe if forecast else np.nan,
        low=forecast.low if forecast else np.nan,
        high=forecast.high if forecast else np.nan,
        naive_sharpe=forecast.naive_sharpe if forecast else np.nan,
        outcome=mix.sharpe(mix.scaled[-1]),
        periods=len(future.dates),
    )
