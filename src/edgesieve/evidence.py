"""The stages that weigh the evidence: `prepare`, then four tests that can run side by side."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from edgesieve.arrays import Bools, Dates, Floats, Ints
from edgesieve.errors import InputError
from edgesieve.portfolio.conflicts import check_limits
from edgesieve.settings import Settings
from edgesieve.stats import bootstrap, cscv, deflation, harvey_liu, mixture, resampled
from edgesieve.stats.clustering import THRESHOLD, Clusters, cluster
from edgesieve.stats.correlation import dependence
from edgesieve.stats.describe import Moments, moments
from edgesieve.stats.guards import Estimates, guarded_estimates
from edgesieve.stats.hidden_risk import hidden_risk
from edgesieve.stats.parallel import Panel, single_threaded_blas
from edgesieve.stats.sharpe import annualisation
from edgesieve.text import count, listing
from edgesieve.trials import Trials
from edgesieve.universe import Finding, Universe, is_stale

logger = logging.getLogger(__name__)

MIN_OBSERVATIONS = 12
MIN_DAYS = 181
MIN_STRATEGIES_FOR_PBO = 4
WORTH_SAYING = 1.25  # of a factor for hidden risk
ALWAYS_A_COPY = 0.95  # correlation; `max_correlation` cannot make two ideas of such a pair


class NothingToScore(InputError):
    """Every strategy is excluded."""


@dataclass(frozen=True)
class Field:
    """The strategies that can be scored. Arrays have one value for each of them."""

    panel: Panel  # without the periods in which none of them has an observation
    dates: Dates
    periods_per_year: int
    trials: Trials
    effective_trials: float
    sample: Moments
    estimates: Estimates
    clusters: Clusters
    stale: Bools
    eligible: Bools  # for new money: not stale, retired or banned
    settings: Settings

    @property
    def smoothing(self) -> Floats:
        """How much autocorrelation and unseen losses understate the volatility."""
        per_year = max(self.periods_per_year, 12)
        factor: Floats = np.sqrt(per_year) / annualisation(per_year, self.estimates.autocorrelation)
        return factor * self.estimates.hidden_risk


@dataclass(frozen=True)
class Prepared:
    """A universe, sorted into what can be scored and what cannot."""

    universe: Universe
    sample: Moments  # of every strategy in the universe
    excluded: dict[int, str]  # the reason, by place in the universe
    field: Field

    @property
    def scored(self) -> Ints:
        """The place in the universe of each of the field's strategies."""
        return self.field.panel.columns


def prepare(universe: Universe, settings: Settings, trials: Trials) -> Prepared:
    """Set aside what cannot be scored, so that it changes nothing else, and cluster the rest."""
    check_limits(universe, settings)
    logger.info("Describing %s", count(len(universe.names), "strategy", "strategies"))
    everyone = moments(universe.values)
    excluded = _exclusions(universe, everyone)
    scored = np.delete(np.arange(len(universe.names)), list(excluded))
    _check(universe, excluded, len(scored), trials)

    sample, values, dates = everyone.take(scored), universe.values, universe.dates
    if sample.observations.max() < len(dates):
        used = np.any(Panel(values, scored).map(lambda chunk: ~np.isnan(chunk).all(1)), axis=0)
        if not used.all():
            values, dates = np.compress(used, values.T, axis=1).T, dates[used]
            sample = moments(Panel(values, scored))
    panel = Panel(values, scored)
    estimates = guarded_estimates(sample, hidden_risk(panel, sample))
    bootstrap.check_size(settings.samples, panel.periods)

    logger.info("Looking for near-copies")
    threshold = min(max(settings.max_correlation, THRESHOLD), ALWAYS_A_COPY)
    clusters = cluster(panel, estimates.sharpe / estimates.error, threshold)
    roster = universe.roster[scored]
    stale = is_stale(dates[sample.last], dates[-1], universe.periods_per_year)
    field = Field(
        panel=panel,
        dates=dates,
        periods_per_year=universe.periods_per_year,
        trials=trials,
        effective_trials=clusters.effective_trials(trials.count),
        sample=sample,
        estimates=estimates,
        clusters=clusters,
        stale=stale,
        eligible=((roster["status"] == "candidate") & ~roster["ban"]).to_numpy() & ~stale,
        settings=settings,
    )
    return Prepared(universe, everyone, excluded, field)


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


def _check(universe: Universe, excluded: dict[int, str], scored: int, trials: Trials) -> None:
    place = listing([source.path for source in universe.sources]) or "The data"
    if not scored:
        examples = [f"{universe.names[i]}: {why}" for i, why in sorted(excluded.items())[:5]]
        remedy = "Give longer records, or check `as_of` and `incubation_start`."
        raise NothingToScore(
            "\n".join([f"{place}: no strategy can be scored. {remedy}", *examples])
        )
    if trials.count < scored:
        raise InputError(
            f"{place}: holds {scored:,} strategies, but `trials` is {trials.count:,}. Count every "
            "strategy that was tried, these included, or give `all`."
        )


def hidden_risk_findings(prepared: Prepared) -> list[Finding]:
    factors, names = prepared.field.estimates.hidden_risk, prepared.universe.names
    return [
        Finding(
            "hidden_risk",
            f"{names[place]} may not have had its rare large loss yet, so its volatility is taken "
            f"to be {factor:,.1f} times what its record shows.",
            names[place],
        )
        for place, factor in zip(prepared.scored, factors, strict=True)
        if factor >= WORTH_SAYING
    ]


def run_dsr(field: Field) -> deflation.Deflation:
    variance = field.trials.variance_annual / field.periods_per_year
    return deflation.deflate(field.estimates, field.effective_trials, variance)


def run_haircut(field: Field) -> harvey_liu.Haircut:
    """The p-values come from the guarded errors, and what is left is on the observed scale."""
    estimates = field.estimates
    wider = estimates.widening
    found = harvey_liu.haircut(estimates.sharpe / wider, estimates.observations, field.trials.count)
    return replace(found, sharpe={name: left * wider for name, left in found.sharpe.items()})


def run_pbo(field: Field) -> cscv.Overfitting | None:
    """None where there are too few strategies or periods for the ranks to mean anything."""
    if field.panel.strategies < MIN_STRATEGIES_FOR_PBO:
        return None
    logger.info("Cross-validating the ranking")
    try:
        return cscv.pbo(field.panel, field.settings.blocks, seed=field.settings.seed)
    except InputError:
        return None


def run_stability(field: Field) -> resampled.Stability:
    settings = field.settings
    logger.info("Rerunning the selection on %s", count(settings.samples, "bootstrap sample"))
    return resampled.rerun(
        field.panel,
        bootstrap.resample(field.panel, settings.samples, seed=settings.seed),
        field.estimates,
        run_dsr(field).benchmark,
        field.clusters.label,
        field.eligible,
        settings.max_positions,
    )


@dataclass(frozen=True)
class Tests:
    """The results of the four tests."""

    __test__ = False  # not for pytest to collect

    deflation: deflation.Deflation
    haircut: harvey_liu.Haircut
    overfitting: cscv.Overfitting | None
    stability: resampled.Stability


def run_tests(field: Field) -> Tests:
    """One after another: each of the slow ones already uses every core."""
    return Tests(run_dsr(field), run_haircut(field), run_pbo(field), run_stability(field))


def believe(field: Field) -> mixture.Posterior:
    """The posterior of the true annual Sharpe ratios, with the effect of smoothing removed."""
    logger.info("Forecasting")
    to_annual = np.sqrt(field.periods_per_year) / field.smoothing
    estimates, clusters = field.estimates, field.clusters
    ideas = mixture.pool(estimates.sharpe * to_annual, estimates.error * to_annual, clusters)
    leaders = np.unique(clusters.leader)
    some = leaders[:: -(-len(leaders) // mixture.MOST_IDEAS)]
    with single_threaded_blas():
        shared = dependence(field.panel.take(some))
        discarded = field.trials.count - field.panel.strategies
        return mixture.posterior(ideas, discarded, shared, seed=field.settings.seed)
