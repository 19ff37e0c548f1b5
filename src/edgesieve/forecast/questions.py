"""What only the user can say: whether the records hold interest, and what they should beat.

Each question is asked only where its answer would change the advice.
"""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.forecast.forecaster import Forecaster
from edgesieve.forecast.verdict import VERDICTS, Verdict, deployed_fraction, verdict
from edgesieve.portfolio.mix import Mix
from edgesieve.scoring.benchmark import Exposure
from edgesieve.scoring.screen import ScoredUniverse
from edgesieve.scoring.shared_bet import few_best, shared_premium
from edgesieve.settings import Settings
from edgesieve.text import percent
from edgesieve.universe import Finding, Universe

USUAL_CASH_RATE, HIGH_CASH_RATE = 0.04, 0.07
MATERIAL = 0.2  # a fall in the deployed fraction
WORDS = {
    "risk_free": (
        "Do these returns include interest on cash? As they stand the verdict is {given}; with "
        "{rate:.0%} a year taken off, it is {without}. Set `risk_free` to the annual "
        "rate, such as 0.04, or to a column or file of returns on cash. For futures and long-short "
        "returns, and any others that are above cash already, 0 is right."
    ),
    "benchmark": (
        "The verdict rests on one bet that the records share, such as being long the market. With "
        "it the verdict is {given}; without what it paid, {without}. Set `benchmark` to the column "
        "or file of what they should beat, or to cash if that bet is what you want to buy."
    ),
}


@dataclass(frozen=True)
class Advice:
    verdict: Verdict
    deployed: float

    def is_lowered_to(self, other: "Advice", by: float = MATERIAL) -> bool:
        lower = VERDICTS.index(other.verdict) < VERDICTS.index(self.verdict)
        return lower or self.deployed - other.deployed >= by - 1e-9

    def __str__(self) -> str:
        return f"{self.verdict}, with {percent(self.deployed)} deployed"


def unearned(
    universe: Universe, scored: ScoredUniverse, exposure: Exposure | None, settings: Settings
) -> dict[str, Floats]:
    """By the setting that settles it: the part of each scored record's mean that is in doubt."""
    doubts = {}
    if settings.risk_free is None and universe.basis.cash_rate is None:
        in_cash = np.full(len(scored.places), float(universe.unit == "return"))
        if exposure:  # the part of a record that is the benchmark has had its interest taken off
            with_interest = np.isin(exposure.benchmarks, universe.basis.less_cash)
            in_cash -= exposure.beta[scored.places] @ with_interest
        if (in_cash > 0).any():
            doubts["risk_free"] = in_cash * doubted_rate(scored) / universe.periods_per_year
    if not (exposure or settings.benchmark) and (premium := shared_premium(scored)) is not None:
        doubts["benchmark"] = premium
    return doubts


def doubted_rate(scored: ScoredUniverse) -> float:
    """The usual rate on cash, or a higher one that is all that the best records earn."""
    earned = float(np.median(scored.sample.mean[few_best(scored)])) * scored.periods_per_year
    return round(earned, 2) if USUAL_CASH_RATE < earned <= HIGH_CASH_RATE else USUAL_CASH_RATE


def question(setting: str, given: Advice, without: Advice, rate: float) -> Finding:
    return Finding(setting, WORDS[setting].format(given=given, without=without, rate=rate))


def may_hang_on(lowered: Forecaster, forecaster: Forecaster, mix: Mix) -> bool:
    """A quick look that spares most second selections: the same mix, judged with lower means."""
    chances = (judge.edge_probability(mix) for judge in (forecaster, lowered))
    given, without = (Advice(verdict(chance), deployed_fraction(chance)) for chance in chances)
    return given.is_lowered_to(without, by=MATERIAL / 2)
