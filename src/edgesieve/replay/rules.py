"""The rules that a replay compares, and the books that it keeps for them."""

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.pipeline import Evidence
from edgesieve.replay.optimiser import optimiser
from edgesieve.replay.outcome import RISK, Performance
from edgesieve.stats.describe import moments
from edgesieve.stats.performance import annual_return, drawdown, equity_curve
from edgesieve.stats.sharpe import sharpe_variance
from edgesieve.universe import Universe

DSR_GATE = 0.95
ENOUGH_PRESENT = 0.75  # of a portfolio's risk, for a past period to say how volatile it is


def rivals(evidence: Evidence) -> dict[str, Floats]:
    """For each strategy that a decision saw: shares of capital or, for money P&L, of risk."""
    inputs, table = evidence.inputs, evidence.table
    scored, positions, in_money = (
        inputs.scored,
        inputs.settings.positions,
        inputs.universe.unit == "pnl",
    )
    eligible = pl.col("score").is_not_null() & ~pl.col("stale")  # rivals know no cut levels
    volatility = pl.col("volatility") / pl.col("smoothing")
    top = pl.when(eligible).then("sharpe").rank("ordinal", descending=True) <= positions
    one_each = volatility if in_money else pl.lit(1.0)
    sizes = {
        "equal": pl.when(eligible).then(one_each),
        "top_sharpe": pl.when(top).then(one_each / volatility),
        "dsr_gate": pl.when(eligible & (pl.col("dsr") >= DSR_GATE)).then(one_each),
    }
    shares = table.select(
        **{name: (size / size.sum()).fill_null(0.0) for name, size in sizes.items()}
    )
    optimised = np.zeros(len(table))
    optimised[scored.places] = optimiser(scored, ~scored.stale, inputs.settings, in_money)
    return {column.name: column.to_numpy() for column in shares} | {"optimiser": optimised}


class Book:
    """One rule's positions and results, period after period."""

    def __init__(self, universe: Universe, switching_cost: float) -> None:
        self.in_money, self.per_year = universe.unit == "pnl", universe.periods_per_year
        self.switching_cost = switching_cost
        self.weights = np.zeros(len(universe.names))
        self.moves: list[float] = []
        self.positions: list[int] = []
        self.scaled: list[Floats] = []
        self.as_weighted: list[Floats] = []

    def hold(self, weights: Floats, past: Floats, future: Floats) -> None:
        """Move to these weights and keep them. A holding is flat where it has no observation."""
        held, change = np.flatnonzero(weights), weights - self.weights
        traded = float(np.abs(change).sum())
        exposure, leverage = weights[held], 1.0
        if len(held):
            deviation = np.nanstd(past[:, held], axis=0, ddof=1) * np.sqrt(self.per_year)
            exposure = exposure * RISK / deviation if self.in_money else exposure
            volatility = self._volatility(past[:, held], exposure, deviation)
            leverage = RISK * weights.sum() / volatility if volatility > 0 else 1.0
        returns = np.nan_to_num(future[:, held]) @ exposure
        returns[0] -= self.switching_cost * traded
        self.scaled.append(leverage * returns)
        self.as_weighted.append(returns)
        self.moves.append((traded + abs(float(change.sum()))) / 2)  # cash is a position too
        self.positions.append(len(held))
        self.weights = weights

    def _volatility(self, past: Floats, exposure: Floats, deviation: Floats) -> float:
        risk = exposure * deviation
        present = ~np.isnan(past) @ risk / risk.sum()
        rows = present >= min(ENOUGH_PRESENT, np.sort(present)[-6:][0])
        series = np.nan_to_num(past[rows]) @ exposure / present[rows]
        return float(series.std(ddof=1) * np.sqrt(self.per_year))

    def sharpe(self, returns: Floats) -> float:
        return float(moments(returns).sharpe[0] * np.sqrt(self.per_year))

    def performance(self) -> Performance:
        returns, as_weighted = np.concatenate(self.scaled), np.concatenate(self.as_weighted)
        years, sharpe = len(returns) / self.per_year, self.sharpe(returns)
        return Performance(
            sharpe=sharpe,
            sharpe_error=float(np.sqrt(sharpe_variance(sharpe / self.per_year**0.5) / years)),
            sharpe_as_weighted=np.nan if self.in_money else self.sharpe(as_weighted),
            annual_return=annual_return(returns, self.per_year),
            volatility=float(returns.std() * np.sqrt(self.per_year)),
            max_drawdown=float(drawdown(returns).min()),
            turnover=sum(self.moves[1:]) / years,
            positions=float(np.mean(self.positions)),
            returns=returns,
            equity=equity_curve(returns),
        )
