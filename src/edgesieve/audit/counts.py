"""How the verdict changes with the trial count, and the count at which each holding fails."""

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.audit.subjects import CHOSEN, estimates_of
from edgesieve.evidence import Prepared, believe
from edgesieve.forecast import Forecaster
from edgesieve.portfolio.allocation import allocate
from edgesieve.portfolio.candidates import Candidates, shortlist
from edgesieve.portfolio.verdict import Verdict, verdict
from edgesieve.result import Selection
from edgesieve.schemas.roster import COLUMNS
from edgesieve.settings.method import MAX_TRIALS
from edgesieve.stats.deflation import deflate
from edgesieve.text import count
from edgesieve.trials import Log, tried_names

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

    Neither is ever below `Counts.fewest`.
    """

    strategy: str
    dsr: float
    fails_at: int | None
    unproven_at: int | None
    curve: Floats  # its DSR at each of `Counts.curve_trials`


@dataclass(frozen=True)
class Counts:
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


def vary_count(prepared: Prepared, selection: Selection, table: pl.DataFrame) -> Counts:
    field, chosen = prepared.field, table.filter(CHOSEN)
    stated, fewest = field.trials.count, field.panel.strategies
    in_input, estimates = len(tried_names(prepared.universe)), estimates_of(field, chosen)

    def dsr(trials: float) -> Floats:
        variance = field.trials.variance_annual / field.periods_per_year
        return deflate(estimates, field.effective_trials + trials - stated, variance).dsr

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
    return Counts(
        trials=stated,
        in_input=in_input,
        vanished=field.trials.vanished,
        fewest=fewest,
        log=field.trials.log,
        cases=_cases(prepared, selection, {n: int((dsr(n) >= BEATS_LUCK).sum()) for n in grid}),
        holdings=holdings,
        curve_trials=curve_trials,
    )


def _cases(prepared: Prepared, selection: Selection, beat_luck: dict[int, int]) -> tuple[Case, ...]:
    if not (forecast := selection.forecast):
        return ()
    candidates, cases = _candidates(prepared, selection), []
    for trials, passing in beat_luck.items():
        judged = selection.verdict, forecast.edge_probability, selection.deployed
        if trials != selection.trials:
            judged = _judge(prepared, candidates, trials)
        cases.append(Case(trials, *judged, passing))
    return tuple(cases)


def _judge(prepared: Prepared, candidates: Candidates, trials: int) -> tuple[Verdict, float, float]:
    """The ranking stays, since the four tests cost too much to repeat; all after it is redone."""
    field = replace(
        prepared.field,
        trials=replace(prepared.field.trials, count=trials),
        effective_trials=prepared.field.clusters.effective_trials(trials),
    )
    forecaster = Forecaster(replace(prepared, field=field), candidates, believe(field))
    allocation = allocate(candidates, field.settings, forecaster.appetite)
    evidence, probability = map(forecaster.edge_probability, (allocation.chosen, allocation.mix))
    return verdict(evidence), probability, float(allocation.positions["weight"].sum())


def _candidates(prepared: Prepared, selection: Selection) -> Candidates:
    universe = prepared.universe
    results = selection.strategies.select(pl.exclude(COLUMNS.keys() - {"strategy", "status"}))
    scorecard = universe.roster.select("strategy").join(results, "strategy", maintain_order="left")
    return shortlist(scorecard, universe, selection.settings)
