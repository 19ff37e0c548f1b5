"""What each record earns beyond its exposure to the benchmarks (Jensen 1968; Dimson 1979).

    record[t] = alpha + (the sum of beta[lag, k] x benchmark[t - lag, k]) + residual[t]

Least squares on each record's own dates. Smoothed records show their exposure late, so each takes
as many lags as Akaike's criterion finds in it. The judged record is alpha plus the residuals, which
are widened until its t-ratio is the regression's own for alpha: every later stage then allows for
the error in the betas.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Floats, Ints, spans
from edgesieve.errors import InputError
from edgesieve.scoring.screen import MIN_OBSERVATIONS
from edgesieve.stats.describe import NO_VARIANCE, column_dot, moments
from edgesieve.stats.parallel import Panel
from edgesieve.text import printable
from edgesieve.universe import Universe

MOST_LAGS = 4
OBSERVATIONS_PER_TERM = 4  # that a regression with lags needs
FEWEST_SPARE = 6  # observations beyond the number of terms
ALL_EXPLAINED = 1e-6  # of the variance; what is left is rounding
CASH_LIKE_SHARPE = 5.0
UNJUDGED = "Nothing is left of its record to judge beyond the benchmark."


@dataclass(frozen=True)
class Exposure:
    """Arrays have a row for each strategy in the universe; zero where nothing could be fitted."""

    benchmarks: tuple[str, ...]
    alpha: Floats  # per period
    lagged_betas: Floats  # strategies x lags x benchmarks

    @property
    def beta(self) -> Floats:
        """Strategies x benchmarks, summed over the lags."""
        return np.asarray(self.lagged_betas.sum(1))

    def explained(self, benchmarks: Floats) -> Floats:
        """Periods x strategies: what these exposures make of periods x benchmarks."""
        return _lagged(benchmarks) @ self.lagged_betas.reshape(len(self.alpha), -1).T


def benchmark_columns(universe: Universe) -> Ints:
    return (universe.roster["status"] == "benchmark").arg_true().to_numpy()


def beyond_benchmarks(universe: Universe) -> tuple[Universe, Exposure | None]:
    """The universe of judged records; without a benchmark, the universe as it is."""
    columns = benchmark_columns(universe)
    if not len(columns) or not len(universe.dates):
        return universe, None
    names, series = tuple(universe.names[c] for c in columns), universe.values[:, columns]
    _check(names, series, universe.periods_per_year)
    values, terms, unjudged = _regress(universe.values, series)
    backtest = universe.backtest
    if backtest is not None:
        first, last = spans(~np.isnan(series))
        row = np.arange(len(series))[:, None]
        covered = (row >= first.max()) & (row <= last.min())
        backtest = _regress(np.where(covered, backtest, np.nan), series)[0]
    why = pl.coalesce("excluded", pl.when(pl.Series(unjudged)).then(pl.lit(UNJUDGED)))
    roster = universe.roster.with_columns(excluded=why)
    exposure = Exposure(names, terms[:, 0], terms[:, 1:].reshape(len(terms), -1, len(names)))
    return replace(universe, values=values, backtest=backtest, roster=roster), exposure


def _check(names: tuple[str, ...], series: Floats, periods_per_year: int) -> None:
    sample = moments(series)
    steady = ~(np.abs(sample.sharpe) * np.sqrt(periods_per_year) < CASH_LIKE_SHARPE)
    if (steady := steady & (sample.observations >= 2 * periods_per_year)).any():
        raise InputError(
            f"The benchmark {printable(names[steady.argmax()])} earns as steadily as cash, so no "
            "exposure to it can be measured. Give it as `risk_free` instead."
        )


def _lagged(series: Floats) -> Floats:
    """Periods x (lags x benchmarks). A period without an observation is flat."""
    padded = np.pad(np.nan_to_num(series), ((MOST_LAGS, 0), (0, 0)))
    return np.hstack([padded[MOST_LAGS - lag :][: len(series)] for lag in range(MOST_LAGS + 1)])


def _regress(values: Floats, series: Floats) -> tuple[Floats, Floats, Bools]:
    design = np.column_stack([np.ones(len(series)), _lagged(series)])
    scale = np.sqrt(np.maximum((design**2).mean(0), 1e-300))
    judged, panel = np.empty_like(values, order="F"), Panel(values)
    work = partial(_fit, design=design / scale, benchmarks=series.shape[1])
    terms, unjudged = map(np.concatenate, zip(*panel.map(work, judged.T), strict=True))
    return judged, terms / scale, unjudged


@np.errstate(invalid="ignore", divide="ignore")
def _fit(
    values: Floats, judged: Floats, *, design: Floats, benchmarks: int
) -> tuple[Floats, Bools]:
    """Writes the judged records, as rows. One Cholesky factor gives the fit at every lag."""
    observed, y, size = ~np.isnan(values), np.nan_to_num(values), design.shape[1]
    count, total = observed.sum(0), column_dot(y, y)
    if observed.all():
        gram = (design.T @ design)[None]
    else:
        products = (design[:, :, None] * design[:, None]).reshape(len(design), -1)
        gram = (observed.T @ products).reshape(-1, size, size)
    whiten = np.linalg.inv(np.linalg.cholesky(gram + 1e-11 * len(design) * np.eye(size)))
    scores = np.einsum("...ij,...j->...i", whiten, y.T @ design)

    options = np.arange(1 + benchmarks, size + 1, benchmarks)
    left = np.maximum(total[:, None] - (scores**2).cumsum(1)[:, options - 1], 1e-300)
    akaike = count[:, None] * np.log(left) + 2 * options
    akaike[:, 1:][OBSERVATIONS_PER_TERM * options[1:] > count[:, None]] = np.inf
    used = options[akaike.argmin(1)]
    kept = np.arange(size) < used[:, None]
    terms = np.einsum("...ij,...i->...j", whiten, scores * kept)

    residuals = (y - design @ terms.T) * observed
    spread = total - y.sum(0) ** 2 / count
    fitted = count - used >= FEWEST_SPARE
    left_over = column_dot(residuals, residuals) > ALL_EXPLAINED * spread
    left_over &= fitted & (spread > NO_VARIANCE * total)
    widening = (whiten[:, :, 0] ** 2 * kept).sum(1) * count * (count - 1) / (count - used)
    judged[:] = np.where(
        observed & left_over, terms[:, 0] + residuals * np.sqrt(widening), values
    ).T
    return terms * fitted[:, None], ~left_over & (count >= MIN_OBSERVATIONS)
