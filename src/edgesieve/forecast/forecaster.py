"""What a mix can honestly be expected to earn. Sharpe ratios are annual."""

import logging
from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats, Ints
from edgesieve.forecast import predictive, verdict
from edgesieve.forecast.posterior import DRAWS, Posterior, random_rows
from edgesieve.forecast.priors import LEAST_DOUBT
from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.correlations import with_backtest
from edgesieve.portfolio.mix import Mix
from edgesieve.settings import Settings
from edgesieve.stats.correlation import positive_definite
from edgesieve.text import number

logger = logging.getLogger(__name__)

FADED = 0.25  # the chance that the mix's edges have ended, from which it is worth saying


@dataclass(frozen=True)
class Width:
    """The forecast for a portfolio of so many positions."""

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
    ended_probability: float  # of its holdings' edges, by share of risk
    faded: bool
    edge_probability: float
    volatility: float  # as held
    own_risk: float  # the share of it that is not the benchmark's
    alpha: float | None  # annual, in the record; None without a benchmark
    betas: tuple[float, ...]  # to each benchmark
    year: predictive.Cone
    by_positions: tuple[Width, ...] = ()
    wider: Width | None = None  # a portfolio past `max_positions` that is clearly better


class Forecaster:
    """One set of posterior draws for the candidates, so that all mixes are judged alike."""

    def __init__(
        self, candidates: Candidates, scored_places: Ints, posterior: Posterior, settings: Settings
    ) -> None:
        self.candidates, self.posterior, self.settings = candidates, posterior, settings
        self.places = np.searchsorted(scored_places, candidates.table["index"].to_numpy())
        self.drawn = candidates.table["score"].is_null().to_numpy().copy()  # those stay at zero
        self.true_sharpe = np.zeros((len(self.places), DRAWS))
        self.blur, self.drift = random_rows(np.arange(2), 3)

    def draws(self, mix: Mix) -> Floats:
        """Of the mix's true Sharpe ratio from here on. Its correlations are estimates too."""
        if len(new := mix.members[~self.drawn[mix.members]]):
            added = self.candidates.shared_luck[new]
            self.true_sharpe[new], self.drawn[new] = (
                self.posterior.draw(self.places[new], added),
                True,
            )
        pairs, correlation = np.ix_(mix.members, mix.members), self.candidates.own_correlation
        risk = self._own_risk(mix) / self._own_risk(mix).sum()
        true_sharpe = self.true_sharpe[mix.members].T
        known = predictive.portfolio_sharpe(true_sharpe, risk, correlation.shrunk[pairs])
        periods = max(float(np.median(correlation.overlap[pairs])), 12.0)
        blur = np.exp(self.blur * np.sqrt(max(1 - risk @ risk, 0.0) / (2 * periods)))
        return np.asarray(known * blur + LEAST_DOUBT * self.drift)

    def _own_risk(self, mix: Mix) -> Floats:
        return np.asarray(mix.risk * self.candidates.own_risk[mix.members])

    def edge_probability(self, mix: Mix) -> float:
        """Zero for a mix that has nothing credible in it, whatever the model makes of the rest."""
        credible = self.candidates.credible[mix.members].any()
        return verdict.edge_probability(self.draws(mix)) if credible else 0.0

    def deployed_fraction(self, mix: Mix) -> float:
        return verdict.deployed_fraction(self.edge_probability(mix))

    def width(self, mix: Mix) -> Width:
        """Where an edge is unlikely, its rare large values can lift the mean above the 90% point;
        the interval is then stretched to hold it."""
        draws = self.draws(mix)
        mean, (low, high) = float(draws.mean()), np.quantile(draws, predictive.INTERVAL).tolist()
        return Width(len(mix.members), mean, min(low, mean), max(high, mean))

    def forecast(self, mix: Mix) -> Forecast | None:
        """None for an empty mix: nothing is eligible for money."""
        if not len(mix.members):
            return None
        candidates, table, own = (
            self.candidates,
            self.candidates.table[mix.members],
            self._own_risk(mix),
        )
        pairs, in_money = np.ix_(mix.members, mix.members), candidates.unit == "pnl"
        judged, sizes = candidates.own_correlation, self.unit_sizes(mix)
        volatility = 1.0 if in_money else float(1 / sizes.sum())
        exposures = table.select("alpha", "^beta.*$")
        alpha, *betas = (volatility * sizes @ exposures.fill_null(0.0).to_numpy()).tolist()
        benchmarked = exposures["alpha"].is_not_null().any()
        observed = [
            table["sharpe"].fill_null(0.0).to_numpy(),
            candidates.recent_sharpe(mix.members),
        ]
        naive, recent = predictive.portfolio_sharpe(
            np.array(observed),
            own / table["smoothing"].to_numpy(),
            positive_definite(judged.observed[pairs]),
        ).tolist()
        ended = float(table["ended_probability"].fill_null(0.0).to_numpy() @ own / own.sum())
        width = self.width(mix)
        logger.info(
            "The forecast is %s, where the record shows %s", *map(number, (width.sharpe, naive))
        )
        return Forecast(
            sharpe=width.sharpe,
            low=width.low,
            high=width.high,
            naive_sharpe=naive,
            recent_sharpe=recent,
            ended_probability=ended,
            faded=ended >= FADED,
            edge_probability=self.edge_probability(mix),
            volatility=volatility,
            own_risk=self._own_share(mix),
            alpha=alpha if benchmarked else None,
            betas=tuple(betas) * benchmarked,
            year=self.year(mix, volatility),
        )

    def year(self, mix: Mix, volatility: float) -> predictive.Cone:
        """The coming year at this volatility. The records and backtests give the tail its shape."""
        candidates, universe = self.candidates, self.candidates.universe
        values = with_backtest(universe, candidates.table["index"].to_numpy()[mix.members])
        present = ~np.isnan(values) @ mix.risk
        record = (np.nan_to_num(values) @ mix.risk)[present >= present.max() / 2]
        falls, rate = predictive.crashes(record, universe.periods_per_year)
        return predictive.cone(
            self.draws(mix) * self._own_share(mix),
            volatility,
            np.random.default_rng([self.settings.seed, 3]),
            compound=universe.unit == "return",
            falls=falls,
            falls_per_year=rate,
        )

    def unit_sizes(self, mix: Mix) -> Floats:
        """The sizes at which the mix has a volatility of one, on the larger of two estimates."""
        held, pairs = self.candidates.correlation, np.ix_(mix.members, mix.members)
        variance = max(
            mix.risk @ matrix[pairs] @ mix.risk for matrix in (held.shrunk, held.observed)
        )
        return np.asarray(mix.risk / self.candidates.volatility[mix.members] / np.sqrt(variance))

    def _own_share(self, mix: Mix) -> float:
        candidates, pairs, own = (
            self.candidates,
            np.ix_(mix.members, mix.members),
            self._own_risk(mix),
        )
        held = mix.risk @ candidates.correlation.shrunk[pairs] @ mix.risk
        return float(np.sqrt(own @ candidates.own_correlation.shrunk[pairs] @ own / held))
