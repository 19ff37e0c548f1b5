"""What earlier advice has earned since, against what was forecast, and who caused it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import numpy as np
import polars as pl
from scipy.special import ndtri

from edgesieve.arrays import Floats
from edgesieve.result import plain
from edgesieve.runs.advice import in_force, records
from edgesieve.runs.files import read_json
from edgesieve.runs.folder import DAMAGE, RESULT, Run
from edgesieve.stats.performance import equity_curve
from edgesieve.text import amount, listing
from edgesieve.universe import Universe

Z_80, FAR = float(ndtri(0.9)), float(ndtri(0.99))  # in deviations
CAUSES_NAMED = 2
MINOR = 0.1  # of a result: a smaller part of it is not worth a word
Standing = Literal["far below", "below", "within", "above", "cash"]


@dataclass(frozen=True)
class Cause:
    strategy: str
    gain: float


@dataclass(frozen=True)
class Result:
    """Advice, held unchanged. Amounts are shares of capital, or money."""

    run: str
    since: date
    until: date
    unit: str
    gain: float
    expected: float
    low: float  # to `high`: where 80% of results over this stretch should fall
    high: float
    standing: Standing  # "far below" should happen one time in a hundred
    causes: tuple[Cause, ...]  # they sum to the gain; those that made it come first
    missing: tuple[str, ...]  # holdings without any later data, which count as flat
    held_gain: float | None  # of what the roster holds now, over the same days
    notional: bool  # the advice gave no contracts, so each holding has the risk of about one
    replaced: bool = False  # by later advice

    def show(self, gain: float) -> str:
        return amount(gain, self.unit)

    @property
    def in_words(self) -> str:
        subject = f"The advice of {self.since}"
        if self.replaced:
            subject = f"The earlier advice of {self.since}, which a later run replaced,"
        if self.standing == "cash":
            said = [f"{subject} was to hold cash."]
        elif len(self.missing) == len(self.causes):
            said = [f"{subject} cannot be judged: none of its holdings has data since."]
        else:
            size = ", at about one contract of each" * self.notional
            low, expected, high = (
                amount(figure, self.unit, forecast=True)
                for figure in (self.low, self.expected, self.high)
            )
            said = [
                f"{subject} {self._made(self.gain)} by {self.until}{size}: {self.standing} its "
                f"80% interval of {low} to {high}, where {expected} was forecast.",
                self._causes(),
                f"No new data for {listing(self.missing)}, counted as flat." * bool(self.missing),
            ]
        if self.held_gain is not None and self.show(self.held_gain) != self.show(self.gain):
            said += [f"What the roster holds now {self._made(self.held_gain)} in that time."]
        return " ".join(filter(None, said))

    def _made(self, gain: float) -> str:
        return f"{'lost' if gain < 0 else 'made'} {self.show(abs(gain))}"

    def _causes(self) -> str:
        first = self.causes[0].gain
        main = [c for c in self.causes[:CAUSES_NAMED] if c.gain * first > MINOR * first**2]
        named = [f"{cause.strategy} {self._made(cause.gain)}" for cause in main]
        rest = sum(cause.gain for cause in self.causes[len(main) :])
        named += [f"the rest {self._made(rest)}"] * (self.show(rest) != self.show(0.0))
        return f"{listing(named)}." * bool(main)

    def to_dict(self) -> dict[str, Any]:
        return {"in_words": self.in_words} | dict(plain(self))


def results(earlier: Sequence[Run], universe: Universe, until: date) -> list[Result]:
    """Of the last advice before this date and, if that replaced other advice, of one of those.

    The other is the one that fell furthest below its range, or else the nearest to a month old.
    """
    past = [run for run in earlier if run.as_of < until and run.summary.unit == universe.unit]
    if not (advice := in_force(past, until)):
        return []
    newest = max(run.as_of for run in advice)
    last = max(
        advice, key=lambda run: (run.as_of == newest, run.manifest.email, run.manifest.number)
    )
    found = result(last, universe, until)
    others = [result(run, universe, until, replaced=True) for run in advice if run is not last]
    others = [other for other in others if not _alike(other, found)]
    order = {"far below": 0, "below": 1}
    others.sort(key=lambda each: (order.get(each.standing, 2), abs((until - each.since).days - 30)))
    return [found, *others[:1]]


def _alike(one: Result, other: Result) -> bool:
    return one.standing == other.standing and math.isclose(one.gain, other.gain, rel_tol=MINOR)


def result(run: Run, universe: Universe, until: date, *, replaced: bool = False) -> Result:
    later, names = universe.between(run.as_of, until), [row.strategy for row in run.holdings]
    values, (sizes, notional) = records(later, names), _sizes(run)
    gains, years = _gains(values, sizes, universe.unit), len(later.dates) / later.periods_per_year
    profit, volatility, doubt = _forecast(run, universe, sizes)
    gain, expected = float(gains.sum()), profit * years
    deviation = math.hypot(volatility * math.sqrt(years), doubt * years)
    reach = {"far below": -FAR, "below": -Z_80, "within": Z_80}
    standing: Any = next((n for n, z in reach.items() if gain <= expected + z * deviation), "above")
    held, held_gain = universe.roster.filter(pl.col("held") > 0), None
    if len(held) and not replaced:
        theirs = records(later, held["strategy"].to_list())
        held_gain = float(_gains(theirs, held["held"].to_numpy(), universe.unit).sum())
    missing = np.asarray(np.isnan(values).all(0))
    return Result(
        run=run.id,
        since=run.as_of,
        until=until,
        unit=universe.unit,
        gain=gain,
        expected=expected,
        low=expected - Z_80 * deviation,
        high=expected + Z_80 * deviation,
        standing=("within" if missing.all() else standing) if names else "cash",
        causes=tuple(
            Cause(names[i], float(gains[i])) for i in np.argsort(-gains * math.copysign(1, gain))
        ),
        missing=tuple(name for name, gone in zip(names, missing, strict=True) if gone),
        held_gain=held_gain,
        notional=notional,
        replaced=replaced,
    )


def _sizes(run: Run) -> tuple[Floats, bool]:
    """Shares of capital or units, and whether the units are only notional."""
    weights, units, volatility = (
        np.array([getattr(row, name) or 0.0 for row in run.holdings])
        for name in ("weight", "units", "volatility")
    )
    if run.summary.unit == "return" or units.any() or not volatility.any():
        return (weights if run.summary.unit == "return" else units), False
    risk = weights / weights.mean() * np.median(volatility[volatility > 0])
    return np.divide(risk, volatility, out=0 * risk, where=volatility > 0), True


def _gains(values: Floats, sizes: Floats, unit: str) -> Floats:
    """Each holding's part of the result. Returns are earned on what the book has grown to."""
    earned = np.nan_to_num(values) * sizes
    if unit == "return":
        earned[1:] *= equity_curve(earned.sum(1))[:-1, None]
    return np.asarray(earned.sum(0))


def _forecast(run: Run, universe: Universe, sizes: Floats) -> tuple[float, float, float]:
    """The annual profit that was expected, the volatility, and the profit's standard error."""
    with suppress(*DAMAGE):
        book = read_json(run.folder / RESULT)["books"]["advised"]
        doubt = (book["high"] - book["low"]) / (2 * Z_80) * book["volatility"]
        return book["profit"], book["volatility"], doubt
    # Advice without sizes, or from 0.1.0, states only Sharpe ratios: its record gives the risk.
    before = records(universe.between(None, run.as_of), [row.strategy for row in run.holdings])
    present = (~np.isnan(before)).sum(1)
    series = np.nan_to_num(before[2 * present > present.max(initial=0)]) @ sizes
    volatility = float(series.std()) if len(series) else 0.0
    volatility *= math.sqrt(universe.periods_per_year)
    stated = run.summary.forecast
    doubt = ((stated.high or 0.0) - (stated.low or 0.0)) / (2 * Z_80)
    return (stated.sharpe or 0.0) * volatility, volatility, doubt * volatility
