"""Small inputs with round numbers, for tests whose answers are worked out by hand."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from edgesieve.portfolio.candidates import shortlist
from edgesieve.portfolio.constraints import build_constraints
from edgesieve.portfolio.correlations import Correlations
from edgesieve.portfolio.mix import Mix
from edgesieve.schemas.roster import COLUMNS, plain_roster
from edgesieve.settings.limits import Limits
from edgesieve.universe import Universe
from tests.portfolio.books import exact, names

SCORECARD = {
    "volatility": 0.1,
    "smoothing": 1.0,
    "sharpe_error": 0.5,
    "expected_error": 0.3,
    "ended_probability": 0.0,
    "stale": False,
    "eligible": True,
    **dict.fromkeys(("alpha", "beta", "tracking_error"), np.nan),
}


def column(name, given, count):
    """From a value for all, or a list. NaN is null."""
    values = pl.Series(name, given if np.ndim(given) else [given] * count, strict=False)
    return values.fill_nan(None) if values.dtype.is_float() else values


def universe(values, unit="return", per_year=52, backtest=None, **roster):
    count = values.shape[1]
    given = (column(name, cells, count).cast(COLUMNS[name]) for name, cells in roster.items())
    table = plain_roster(tuple(names(count))).with_columns(given)
    dates = np.datetime64("2022-01-07") + np.arange(len(values)) * round(365 / per_year)
    return Universe(dates, tuple(names(count)), values, per_year, unit, table, backtest)


def correlated(rho, count):
    return np.where(np.eye(count), 1.0, rho)


def candidates(edges, limits=None, *, unit="return", rho=0.0, sample=None, **columns):
    """In rank order. `rho` is the shrunk correlation; `columns` are the roster's or scorecard's."""
    count, edges = len(edges), np.array(edges, dtype=float)
    roster = {name: columns.pop(name) for name in COLUMNS if name in columns}
    records = universe(exact(np.nan_to_num(edges), 0.1), unit, **roster)
    filled = SCORECARD | dict.fromkeys(("expected_edge", "expected_sharpe", "sharpe"), edges)
    filled |= dict.fromkeys(("rank", "cluster"), np.arange(count) + 1)
    filled |= {"score": edges / (1 + edges)} | columns
    scorecard = records.roster.select("strategy", "status").with_columns(
        column(name, cells, count) for name, cells in filled.items()
    )
    found = shortlist(scorecard, records, records, limits or Limits())
    kept = len(found.table)
    matrices = (correlated(given, kept) for given in (rho if sample is None else sample, rho))
    known = Correlations(*matrices, overlap=np.full((kept, kept), 1e18))
    return replace(found, correlation=known, own_correlation=known)


def constraints(count, limits=None, **given):
    """`given` is as for `candidates`."""
    limits = limits or Limits(max_weight=1)
    return build_constraints(candidates(np.ones(count), limits, **given), limits)


def mix(*risk):
    """Of the first candidates."""
    return Mix(np.arange(len(risk)), np.array(risk), np.array(risk))


@dataclass
class Judge:
    """Allows one deployed fraction for every mix."""

    fraction: float = 1.0

    def deployed_fraction(self, mix):
        return self.fraction
