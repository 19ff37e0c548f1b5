"""The series behind the report's charts, small whatever the size of the universe."""

from dataclasses import dataclass, replace

import numpy as np

from edgesieve.arrays import Dates, Floats
from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.mix import Mix
from edgesieve.stats.cscv import Dominance, Overfitting
from edgesieve.stats.performance import drawdown, equity_curve
from edgesieve.universe import Universe

SPLITS_SHOWN = 1500


@dataclass(frozen=True)
class CrossValidation:
    """Sharpe ratios are annual."""

    logit_edges: Floats  # of a histogram; zero, the median rank, is one of them
    logit_shares: Floats  # each bin includes its right edge, so those left of zero sum to PBO
    sharpe_in: Floats  # the winners of some evenly spaced splits
    sharpe_out: Floats
    dominance: Dominance  # against all strategies pooled


@dataclass(frozen=True)
class MixRecord:
    """The mix, fully deployed and in-sample. A holding is cash where it has no observation.

    For returns, `equity` is the growth of 1 and `drawdown` a share. For money P&L both are money,
    for the sized units or, without those, for as much risk as one median unit of each.
    """

    names: tuple[str, ...]
    correlation: Floats  # sample; NaN where a pair overlaps too little
    shrunk_correlation: Floats
    dates: Dates
    equity: Floats
    drawdown: Floats


def cross_validation(result: Overfitting, periods_per_year: int) -> CrossValidation:
    annual, pooled = np.sqrt(periods_per_year), result.dominance["pooled"]
    reach = max(float(np.abs(result.logits).max()), 1.0) * 1.001
    shares = np.histogram(-result.logits, np.arange(-10, 11) * reach / 10)[0][::-1] / len(
        result.logits
    )
    shown = slice(None, None, -(-len(result.logits) // SPLITS_SHOWN))
    return CrossValidation(
        np.arange(-10, 11) * reach / 10,
        shares,
        result.sharpe_in[shown] * annual,
        result.sharpe_out[shown] * annual,
        replace(pooled, sharpe=pooled.sharpe * annual),
    )


def mix_record(universe: Universe, candidates: Candidates, mix: Mix, units: Floats) -> MixRecord:
    """`units` has a value for each candidate, NaN where there was no sizing."""
    table, pairs = candidates.table[mix.members], np.ix_(mix.members, mix.members)
    values, sizes = universe.values[:, table["index"].to_numpy()], mix.shares
    if universe.unit == "pnl":
        volatility, sized = candidates.volatility[mix.members], np.nan_to_num(units[mix.members])
        sizes = sized if sized.any() else mix.risk / volatility * np.median(volatility) * len(sized)
    rows, compound = ~np.isnan(values).all(1), universe.unit == "return"
    series = np.nan_to_num(values[rows]) @ sizes
    return MixRecord(
        names=tuple(table["strategy"]),
        correlation=candidates.correlation.sample[pairs],
        shrunk_correlation=candidates.correlation.shrunk[pairs],
        dates=universe.dates[rows],
        equity=equity_curve(series, compound=compound),
        drawdown=drawdown(series, compound=compound),
    )
