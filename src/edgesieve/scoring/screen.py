"""Which strategies can be scored, and how far each one's Sharpe ratio can be trusted."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from edgesieve.arrays import Bools, Dates, Floats, Ints
from edgesieve.errors import InputError
from edgesieve.scoring.guards import Estimates, guarded_estimates
from edgesieve.scoring.hidden_risk import hidden_risk
from edgesieve.stats.describe import Moments, moments
from edgesieve.stats.parallel import Panel
from edgesieve.stats.sharpe import annualisation
from edgesieve.text import count, listing
from edgesieve.universe import Finding, Universe, is_stale

logger = logging.getLogger(__name__)

MIN_OBSERVATIONS = 12
MIN_DAYS = 181
WORTH_SAYING = 1.25  # of a factor for hidden risk


class NothingToScore(InputError):
    """Every strategy is excluded."""


@dataclass(frozen=True)
class ScoredUniverse:
    """The strategies that can be scored. Arrays have one value for each of them."""

    places: Ints  # in the universe
    panel: Panel  # without the periods in which none of them has an observation
    dates: Dates
    periods_per_year: int
    sample: Moments
    estimates: Estimates
    stale: Bools
    eligible: Bools  # for new money: not stale, retired or banned
    everyone: Moments  # of every strategy in the universe
    volatility: Floats  # likewise: annual, of the record as held, and allowing for `smoothing`
    excluded: dict[int, str]  # why each of the others is not scored, by place in the universe

    @property
    def smoothing(self) -> Floats:
        """How much autocorrelation and unseen losses understate the volatility."""
        return _smoothing(self.estimates, self.periods_per_year)

    def less(self, mean: Floats) -> "ScoredUniverse":
        """With the Sharpe ratios estimated as if each record had earned so much less a period."""
        sharpe = self.estimates.sharpe - mean / self.sample.deviation
        return replace(self, estimates=replace(self.estimates, sharpe=sharpe))


def _smoothing(estimates: Estimates, periods_per_year: int) -> Floats:
    per_year = max(periods_per_year, 12)
    factor: Floats = np.sqrt(per_year) / annualisation(per_year, estimates.autocorrelation)
    return factor * estimates.hidden_risk


def screen(universe: Universe, as_held: Floats, trials: int) -> ScoredUniverse:
    """Set aside what cannot be scored, so that it changes nothing else.

    `universe` has the records as they are judged, and `as_held` the same before any benchmark.
    """
    logger.info("Describing %s", count(len(universe.names), "strategy", "strategies"))
    everyone = moments(universe.values)
    excluded = _exclusions(universe, everyone)
    places = np.delete(np.arange(len(universe.names)), list(excluded))
    _check(universe, excluded, len(places), trials)

    sample, values, dates = everyone.take(places), universe.values, universe.dates
    if sample.observations.max() < len(dates):
        used = np.any(Panel(values, places).map(lambda chunk: ~np.isnan(chunk).all(1)), axis=0)
        if not used.all():
            values, dates = np.compress(used, values.T, axis=1).T, dates[used]
            sample = moments(Panel(values, places))
    panel, roster = Panel(values, places), universe.roster[places]
    stale = is_stale(dates[sample.last], dates[-1], universe.periods_per_year)
    whole = everyone if as_held is universe.values else moments(as_held)
    held = whole.take(places)
    unseen = hidden_risk(Panel(as_held, places), held)
    estimates = guarded_estimates(sample, unseen)
    volatility = whole.deviation * np.sqrt(universe.periods_per_year)
    volatility[places] *= _smoothing(
        estimates if whole is everyone else guarded_estimates(held, unseen),
        universe.periods_per_year,
    )
    return ScoredUniverse(
        places=places,
        panel=panel,
        dates=dates,
        periods_per_year=universe.periods_per_year,
        sample=sample,
        estimates=estimates,
        stale=stale,
        eligible=((roster["status"] == "candidate") & ~roster["ban"]).to_numpy() & ~stale,
        everyone=everyone,
        volatility=volatility,
        excluded=excluded,
    )


def _exclusions(universe: Universe, sample: Moments) -> dict[int, str]:
    days = 0 * sample.observations
    if len(universe.dates):
        days = (universe.dates[sample.last] - universe.dates[sample.first]).astype(int)
    brief = (days < MIN_DAYS) & (2 * sample.observations < universe.periods_per_year)
    short = brief | (sample.observations < MIN_OBSERVATIONS)
    reasons = dict.fromkeys(
        np.flatnonzero(np.isnan(sample.sharpe)).tolist(),
        "Its record never varies, so it has no Sharpe ratio.",
    )
    for index in np.flatnonzero(short).tolist():
        have = int(sample.observations[index])
        reasons[index] = (
            f"Its record is too short: {count(have, 'observation')}, where scoring needs "
            f"{MIN_OBSERVATIONS} and six months."
            if have
            else "Its record is empty: it has no observation that counts as evidence."
        )
    roster = universe.roster
    reasons |= {i: roster["excluded"][i] for i in roster["excluded"].is_not_null().arg_true()}
    benchmark = "It is a benchmark, which is neither a trial nor a candidate."
    return reasons | dict.fromkeys((roster["status"] == "benchmark").arg_true(), benchmark)


def _check(universe: Universe, excluded: dict[int, str], scored: int, trials: int) -> None:
    place = listing([source.path for source in universe.sources]) or "The data"
    if not scored:
        examples = [f"{universe.names[i]}: {why}" for i, why in sorted(excluded.items())[:5]]
        remedy = "Give longer records, or check `as_of` and `incubation_start`."
        raise NothingToScore(
            "\n".join([f"{place}: no strategy can be scored. {remedy}", *examples])
        )
    if trials < scored:
        raise InputError(
            f"{place}: holds {scored:,} strategies, but `trials` is {trials:,}. Count every "
            "strategy that was tried, these included, or give `all`."
        )


def hidden_risk_findings(scored: ScoredUniverse, names: tuple[str, ...]) -> list[Finding]:
    return [
        Finding(
            "hidden_risk",
            f"{names[place]} may not have had its rare large loss yet, so its volatility is taken "
            f"to be {factor:,.1f} times what its record shows.",
            names[place],
        )
        for place, factor in zip(scored.places, scored.estimates.hidden_risk, strict=True)
        if factor >= WORTH_SAYING
    ]
