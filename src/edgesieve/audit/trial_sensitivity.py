"""How the verdict changes with the trial count, and the count at which each holding fails."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.audit.subjects import CHOSEN, estimates_of
from edgesieve.forecast.posterior import fit_posterior
from edgesieve.forecast.verdict import Verdict, verdict
from edgesieve.ingest.trials import Log, tried_names
from edgesieve.pipeline import Inputs, Workings, size
from edgesieve.result import Selection
from edgesieve.scoring.deflation import deflate
from edgesieve.settings.method import MAX_TRIALS
from edgesieve.text import count

MULTIPLES = (0.1, 3, 10, 100)  # of the stated count; the input's own is tried too
BEATS_LUCK, PROVEN = 0.5, 0.95  # DSR
CURVE_POINTS = 25
WORDS = {"strong": "strong", "weak": "weak", "none": "too thin to act on"}


@dataclass(frozen=True)
class Case:
    """The same ranking, judged as if so many had been tried."""

    trials: int
    verdict: Verdict
    edge_probability: float
    deployed: float
    beat_luck: int  # how many of the chosen strategies have a DSR of 0.5 or more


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
    holdings: tuple[Holding, ...]  # or the best mix on offer
    curve_trials: Floats

    @property
    def in_words(self) -> str:
        if not self.cases:
            return f"The count is {count(self.trials, 'trial')}, and none is eligible for money."
        stated = next(case for case in self.cases if case.trials == self.trials)
        others = [case for case in self.cases if case.verdict != stated.verdict]
        nearest = [case for case in others if case.trials < self.trials][-1:]
        nearest += [case for case in others if case.trials > self.trials][:1]
        start = f"At {count(self.trials, 'trial')} the evidence is {WORDS[stated.verdict]}"
        if not nearest:
            low, high = self.cases[0].trials, self.cases[-1].trials
            return f"{start}, and it stays so from {low:,} to {high:,}."
        changes = " and ".join(f"{WORDS[case.verdict]} at {case.trials:,}" for case in nearest)
        return f"{start}; it would be {changes}."


def trial_sensitivity(
    inputs: Inputs, workings: Workings, selection: Selection, table: pl.DataFrame
) -> TrialSensitivity:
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
    return TrialSensitivity(
        trials=stated,
        in_input=in_input,
        vanished=inputs.trials.vanished,
        fewest=fewest,
        log=inputs.trials.log,
        cases=_cases(
            inputs, workings, selection, {n: int((dsr(n) >= BEATS_LUCK).sum()) for n in grid}
        ),
        holdings=holdings,
        curve_trials=curve_trials,
    )


def _cases(
    inputs: Inputs, workings: Workings, selection: Selection, beat_luck: dict[int, int]
) -> tuple[Case, ...]:
    if not (forecast := selection.forecast):
        return ()
    stated = selection.verdict, forecast.edge_probability, selection.deployed
    return tuple(
        Case(n, *(stated if n == selection.trials else _judge(inputs, workings, n)), passing)
        for n, passing in beat_luck.items()
    )


def _judge(inputs: Inputs, workings: Workings, trials: int) -> tuple[Verdict, float, float]:
    """The ranking stays, since the four tests cost too much to repeat; all after it is redone."""
    posterior = fit_posterior(inputs.scored, workings.clusters, trials, inputs.settings.seed)
    forecaster, allocation = size(inputs, workings.candidates, posterior)
    evidence, probability = map(forecaster.edge_probability, (allocation.chosen, allocation.mix))
    return verdict(evidence), probability, float(allocation.positions["weight"].sum())
