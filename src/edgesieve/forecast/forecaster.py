"""What the mix can honestly be expected to earn. Sharpe ratios are annual."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats, Ints
from edgesieve.forecast import fading, predictive, verdict
from edgesieve.forecast.posterior import Posterior
from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.mix import Mix, pick, weigh
from edgesieve.settings import Settings
from edgesieve.stats.correlation import positive_definite
from edgesieve.universe import Universe

DRAWS_PER_POPULATION = 16
LEAST_DOUBT = 0.1  # of any Sharpe ratio: outside the model, "no edge" is never exactly zero
WIDTHS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100)
# A wider portfolio is clearly better if it adds this much, and does so this surely.
CLEAR_GAIN, CLEAR_ODDS = 0.15, 0.75


@dataclass(frozen=True)
class Width:
    """The forecast for the best portfolio of so many positions."""

    positions: int
    sharpe: float
    low: float
    high: float


@dataclass(frozen=True)
class Forecast:
    """Of the mix, fully deployed. For money P&L, amounts are in annual volatilities of the mix."""

    sharpe: float
    low: float  # low to high is an 80% interval
    high: float
    naive_sharpe: float  # what the record itself shows
    recent_sharpe: float  # what its latest part shows
    faded: bool  # whether that part was poor enough to lower the forecast
    edge_probability: float
    volatility: float  # as held
    own_risk: float  # the share of it that is not the benchmark's
    alpha: float | None  # annual, in the record; None without a benchmark
    betas: tuple[float, ...]  # to each benchmark
    year: predictive.Cone
    by_positions: tuple[Width, ...]
    wider: Width | None  # a portfolio past `max_positions` that is clearly better


class Forecaster:
    """One set of posterior draws for the candidates, so that all mixes are judged alike."""

    def __init__(
        self,
        universe: Universe,
        scored_places: Ints,
        candidates: Candidates,
        posterior: Posterior,
        settings: Settings,
    ) -> None:
        self.candidates, self.settings = candidates, settings
        self.rng = np.random.default_rng([self.settings.seed, 3])
        places = np.searchsorted(scored_places, candidates.table["index"].to_numpy())
        scored = candidates.table["score"].is_not_null().to_numpy()
        draws = posterior.draw(places[scored], DRAWS_PER_POPULATION, self.rng)
        self.true_sharpe = np.zeros((len(draws), len(scored)), order="F")
        self.true_sharpe[:, scored] = draws
        self.unit_normal, self.recent_normal, self.drift = self.rng.standard_normal((3, len(draws)))
        self.recent = fading.recent(
            universe.values[:, candidates.table["index"].to_numpy()],
            universe.periods_per_year,
            candidates.table["smoothing"].to_numpy(),
        )

    def draws(self, mix: Mix) -> Floats:
        """Of the mix's true Sharpe ratio from here on."""
        steady, (lately, error) = self._steady(mix), self._lately(mix)
        credence = fading.credence(steady.mean(), lately, error)
        if not credence:
            return steady
        doubt = np.sqrt(credence) * error * self.recent_normal
        return np.asarray(steady + credence * (lately - steady) + doubt)

    def _own(self, mix: Mix) -> Mix:
        risk = mix.risk * self.candidates.own_risk[mix.members]
        return Mix(mix.members, risk / risk.sum(), mix.shares)

    def _lately(self, mix: Mix) -> tuple[float, float]:
        """The mix's Sharpe ratio in the latest part of the records, and its standard error."""
        correlation = self.candidates.own_correlation.shrunk[np.ix_(mix.members, mix.members)]
        mix = self._own(mix)
        sharpe = predictive.portfolio_sharpe(self.recent.sharpe[mix.members], mix.risk, correlation)
        errors = mix.risk * self.recent.error[mix.members]
        variance = errors @ correlation @ errors / (mix.risk @ correlation @ mix.risk)
        return float(sharpe), float(np.sqrt(variance))

    def _steady(self, mix: Mix) -> Floats:
        """If its edges do not change. Its correlations are estimates too, which widens them."""
        pairs, correlation = np.ix_(mix.members, mix.members), self.candidates.own_correlation
        mix = self._own(mix)
        known = predictive.portfolio_sharpe(
            self.true_sharpe[:, mix.members], mix.risk, correlation.shrunk[pairs]
        )
        periods = max(float(np.median(correlation.overlap[pairs])), 12.0)
        blur: Floats = np.exp(self.unit_normal * np.sqrt((1 - mix.risk @ mix.risk) / (2 * periods)))
        return np.asarray(known * blur + LEAST_DOUBT * self.drift)

    def edge_probability(self, mix: Mix) -> float:
        """Zero for a mix that has nothing credible in it, whatever the model makes of the rest."""
        credible = self.candidates.credible[mix.members].any()
        return verdict.edge_probability(self.draws(mix)) if credible else 0.0

    def deployed_fraction(self, mix: Mix) -> float:
        return verdict.deployed_fraction(self.edge_probability(mix))

    def forecast(self, mix: Mix) -> Forecast | None:
        """None for an empty mix: nothing is eligible for money."""
        if not len(mix.members):
            return None
        candidates, draws = self.candidates, self.draws(mix)
        pairs, correlation = np.ix_(mix.members, mix.members), candidates.correlation
        sample, shrunk = correlation.sample[pairs], correlation.shrunk[pairs]
        sample = positive_definite(np.where(np.isnan(sample), shrunk, sample))
        observed = candidates.table["sharpe"].fill_null(0.0).to_numpy()[mix.members]
        in_money = candidates.unit == "pnl"
        exposure = mix.shares * candidates.volatility[mix.members]
        variance = max(exposure @ sample @ exposure, exposure @ shrunk @ exposure)
        volatility = 1.0 if in_money else float(np.sqrt(variance))
        judged, own_risk = candidates.own_correlation, mix.risk * candidates.own_risk[mix.members]
        own_share = np.sqrt(
            own_risk @ judged.shrunk[pairs] @ own_risk / (mix.risk @ shrunk @ mix.risk)
        )
        sample = positive_definite(
            np.where(np.isnan(judged.sample), judged.shrunk, judged.sample)[pairs]
        )
        sizes = (
            mix.shares / candidates.volatility[mix.members] / np.sqrt(mix.risk @ shrunk @ mix.risk)
            if in_money
            else mix.shares
        )
        exposures = candidates.table[mix.members].select("alpha", "^beta.*$")
        alpha, *betas = (sizes @ exposures.fill_null(0.0).to_numpy()).tolist()
        benchmarked = exposures["alpha"].is_not_null().any()
        plain_risk = own_risk / candidates.table["smoothing"].to_numpy()[mix.members]
        own, (widths, wider) = _width(mix, draws), self._widths(mix, draws)
        lately, error = self._lately(mix)
        return Forecast(
            sharpe=own.sharpe,
            low=own.low,
            high=own.high,
            naive_sharpe=float(predictive.portfolio_sharpe(observed, plain_risk, sample)),
            recent_sharpe=lately,
            faded=fading.credence(float(self._steady(mix).mean()), lately, error) > 0,
            edge_probability=self.edge_probability(mix),
            volatility=volatility,
            own_risk=float(own_share),
            alpha=alpha if benchmarked else None,
            betas=tuple(betas) * benchmarked,
            year=predictive.cone(draws * own_share, volatility, self.rng, compound=not in_money),
            by_positions=widths,
            wider=wider,
        )

    def _widths(self, mix: Mix, own: Floats) -> tuple[tuple[Width, ...], Width | None]:
        """The price of concentration. Only the limit on positions is lifted."""
        candidates = self.candidates
        unlimited = self.settings.model_copy(update={"max_positions": max(WIDTHS)})
        order = pick(candidates, candidates.eligible & (candidates.conviction > 0), unlimited)
        widths, better = {len(mix.members): _width(mix, own)}, []
        for positions in sorted({min(width, len(order)) for width in WIDTHS} - {0}):
            other = weigh(candidates, order[:positions], unlimited)
            draws = self.draws(other)
            width = widths.setdefault(len(other.members), _width(other, draws))
            if (
                width.positions > self.settings.max_positions
                and self.deployed_fraction(other) > 0
                and draws.mean() > (1 + CLEAR_GAIN) * own.mean()
                and np.mean((draws > own)[draws != own]) >= CLEAR_ODDS
            ):
                better.append(width)
        best = max((width.sharpe for width in better), default=0.0)
        wider = next((width for width in better if width.sharpe >= 0.95 * best), None)
        return tuple(widths[positions] for positions in sorted(widths)), wider


def _width(mix: Mix, draws: Floats) -> Width:
    """Where an edge is unlikely, its rare large values can lift the mean above the 90% point; the
    interval is then stretched to hold it."""
    mean, (low, high) = float(draws.mean()), np.quantile(draws, predictive.INTERVAL).tolist()
    return Width(len(mix.members), mean, min(low, mean), max(high, mean))
