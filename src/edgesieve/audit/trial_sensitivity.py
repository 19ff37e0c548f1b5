"""How the verdict changes with the trial count, and the count at which each holding fails."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.audit.subjects import CHOSEN, estimates_of
from edgesieve.forecast.forecaster import Forecaster
from edgesieve.forecast.verdict import Verdict
from edgesieve.ingest.trials import Log, tried_names
from edgesieve.pipeline import Decision, decide, reweigh
from edgesieve.portfolio.allocation import allocate
from edgesieve.result import Selection
from edgesieve.scoring.deflation import deflate
from edgesieve.settings.method import MAX_TRIALS
from edgesieve.text import count

MULTIPLES = (0.1, 3, 10, 100)  # of the stated count; the input's own is tried too
BEATS_LUCK, PROVEN = 0.5, 0.95  # DSR
CURVE_POINTS = 25
PRECISION = 1.03
IN_DOUBT = 3  # times the stated count; a change nearer than that could be the user's miscount
REDECIDED_UP_TO = 2000  # strategies; of more, the same mix is judged again
WORDS = {"strong": "strong", "weak": "weak", "none": "too thin to act on"}


@dataclass(frozen=True)
class Case:
    """The selection as if so many had been tried."""

    trials: int
    verdict: Verdict
    edge_probability: float
    deployed: float
    beat_luck: int  # how many of the chosen strategies have a DSR of 0.5 or more


@dataclass(frozen=True)
class Change:
    """The count at which the verdict becomes another, to within `PRECISION`."""

    trials: int
    verdict: Verdict


@dataclass(frozen=True)
class Holding:
    """The counts are the first at which its DSR is below 0.5 and 0.95, or None past 10^12.

    Neither is ever below `TrialSensitivity.fewest`.
    """

    strategy: str
    dsr: float
    fails_at: int | None
    unproven_at: int | None
    curve: Floats  # its DSR at each of `TrialSensitivity.curve_trials`


@dataclass(frozen=True)
class TrialSensitivity:
    trials: int
    in_input: int
    vanished: int
    fewest: int  # the scored strategies: no count can be lower
    log: Log | None
    cases: tuple[Case, ...]  # ascending; none if no strategy is eligible for money
    changes: tuple[Change, ...]  # the nearest below the stated count, and above it
    holdings: tuple[Holding, ...]  # or the best mix on offer
    curve_trials: Floats

    @property
    def in_words(self) -> str:
        if not self.cases:
            return f"The count is {count(self.trials, 'trial')}, and none is eligible for money."
        stated = next(case for case in self.cases if case.trials == self.trials)
        start = f"At {count(self.trials, 'trial')} the evidence is {WORDS[stated.verdict]}"
        if not self.changes:
            low, high = self.cases[0].trials, self.cases[-1].trials
            return f"{start}, and it stays so from {low:,} to {high:,}."
        changes = " and ".join(
            f"{WORDS[change.verdict]} at {change.trials:,} or "
            f"{'more' if change.trials > self.trials else 'fewer'}"
            for change in self.changes
        )
        near = any(change.trials <= IN_DOUBT * self.trials for change in self.changes)
        settle = " Adding the discarded strategies' records to the input would settle it."
        return f"{start}; it would be {changes}.{settle * (near and self.in_input < self.trials)}"


def trial_sensitivity(
    decision: Decision, selection: Selection, table: pl.DataFrame
) -> TrialSensitivity:
    inputs = decision.evidence.inputs
    scored, chosen = inputs.scored, table.filter(CHOSEN)
    stated, fewest = selection.trials, scored.panel.strategies
    in_input, estimates = len(tried_names(inputs.universe)), estimates_of(scored, chosen)

    def dsr(trials: float) -> Floats:
        effective = selection.effective_trials + trials - stated
        return deflate(estimates, effective, inputs.trial_variance).dsr

    def first_below(level: float, row: int) -> int | None:
        trials = fewest + bisect_left(
            range(fewest, MAX_TRIALS + 1), True, key=lambda trials: dsr(trials)[row] < level
        )
        return trials if trials <= MAX_TRIALS else None

    least = min(in_input, stated)
    grid = sorted({least, stated, *(max(round(stated * times), least) for times in MULTIPLES)})
    curve_trials = np.geomspace(fewest, grid[-1], CURVE_POINTS)
    curves = np.transpose([dsr(trials) for trials in curve_trials])
    holdings = tuple(
        Holding(name, now, first_below(BEATS_LUCK, row), first_below(PROVEN, row), curves[row])
        for row, (name, now) in enumerate(chosen.select("strategy", "dsr").iter_rows())
    )
    judge = cache(partial(_judge, decision))
    passing = {n: int((dsr(n) >= BEATS_LUCK).sum()) for n in grid if selection.forecast}
    cases = tuple(Case(n, *judge(n), beat_luck) for n, beat_luck in passing.items())
    return TrialSensitivity(
        trials=stated,
        in_input=in_input,
        vanished=inputs.trials.vanished,
        fewest=fewest,
        log=inputs.trials.log,
        cases=cases,
        changes=tuple(_changes(judge, cases, stated)),
        holdings=holdings,
        curve_trials=curve_trials,
    )


def _judge(decision: Decision, trials: int) -> tuple[Verdict, float, float]:
    evidence, inputs = decision.evidence, decision.evidence.inputs
    if trials != inputs.trials.count and inputs.scored.panel.strategies <= REDECIDED_UP_TO:
        decision = decide(reweigh(evidence, trials))
    elif trials != inputs.trials.count:
        posterior = evidence.posterior.model.given(trials - inputs.scored.panel.strategies)
        candidates, settings = decision.forecaster.candidates, inputs.settings
        forecaster = Forecaster(candidates, inputs.scored.places, posterior, settings)
        allocation = allocate(candidates, settings, forecaster)
        decision = replace(decision, forecaster=forecaster, allocation=allocation)
    probability = decision.forecaster.edge_probability(decision.allocation.mix)
    return decision.advice.verdict, probability, decision.advice.deployed


def _changes(
    judge: Callable[[int], tuple[Verdict, float, float]], cases: tuple[Case, ...], stated: int
) -> Iterator[Change]:
    """Bisection between the last case with the stated verdict and the first with another."""
    counts = [case.trials for case in cases]
    for side in ([n for n in counts[::-1] if n <= stated], [n for n in counts if n >= stated]):
        for same, other in pairwise(side):
            if judge(other)[0] != judge(stated)[0]:
                while max(same, other) > max(PRECISION * min(same, other), min(same, other) + 1):
                    middle = round(np.sqrt(float(same) * other))
                    unchanged = judge(middle)[0] == judge(stated)[0]
                    same, other = (middle, other) if unchanged else (same, middle)
                yield Change(other, judge(other)[0])
                break
