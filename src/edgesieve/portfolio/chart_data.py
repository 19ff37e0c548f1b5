"""The series behind the charts of the mix."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Dates, Floats
from edgesieve.portfolio.candidates import Candidates
from edgesieve.portfolio.mix import Mix
from edgesieve.stats.performance import drawdown, equity_curve
from edgesieve.universe import Universe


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
