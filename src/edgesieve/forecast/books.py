"""The book that is held beside the one advised: what each should earn, and what it could lose.

Amounts are money for P&L and shares of capital for returns. Losses are negative.
"""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl
from scipy.special import ndtri

from edgesieve.arrays import Floats, Ints
from edgesieve.forecast.forecaster import Forecaster
from edgesieve.portfolio.constraints import build_constraints
from edgesieve.portfolio.mix import Mix
from edgesieve.stats.describe import centre
from edgesieve.stats.performance import equity_curve
from edgesieve.text import amount, count, number
from edgesieve.universe import Universe

TAIL = 0.05  # one month in twenty
NORMAL_SHORTFALL = np.exp(-(ndtri(TAIL) ** 2) / 2) / np.sqrt(2 * np.pi) / TAIL  # in deviations
WORST_MONTHS = 3
CLEARLY_BETTER = 1.25  # a multiple of the Sharpe ratio


@dataclass(frozen=True)
class Month:
    month: date  # its first day
    result: float
    backtest: bool  # whether some of it is from a backtest, less that backtest's mean


@dataclass(frozen=True)
class Contribution:
    strategy: str
    size: float
    risk_share: float  # of the book's variance
    profit: float  # expected, a year
    sharpe_added: float  # the book's Sharpe ratio with it, less that without it


@dataclass(frozen=True)
class Book:
    positions: int
    sharpe: float
    low: float  # low to high is an 80% interval
    high: float
    profit: float  # expected, a year
    volatility: float  # annual
    expected_shortfall: float  # the mean of the worst month in twenty
    bad_drawdown: float  # exceeded one year in twenty
    worst_months: tuple[Month, ...]  # of these sizes on the past
    margin: float | None  # None unless it is known for every holding
    capital_needed: float | None  # to post the margin at the bottom of the bad drawdown
    stale: tuple[str, ...]
    unscored: tuple[str, ...]  # these are taken to have no edge
    holdings: tuple[Contribution, ...]  # what adds most comes first


@dataclass(frozen=True)
class Books:
    unit: str
    ratio_name: str
    advised: Book | None  # None for cash, and for P&L that is not sized in contracts
    held: Book | None  # None if the roster holds nothing

    @property
    def in_words(self) -> str | None:
        """What following the advice would change."""
        if not (held := self.held):
            return None
        said = f"What you hold, {self._described(held)}."
        if self.advised is held:
            return f"{said} The advice is to keep it as it is."
        if not (advised := self.advised):
            return said
        said += f" The advice, {self._described(advised)}."
        if held.sharpe > CLEARLY_BETTER * max(advised.sharpe, 0) and held.low > advised.low:
            said += " What you hold is the better mix: check which limits bind before you trade."
        return said

    def _described(self, book: Book) -> str:
        profit = amount(abs(book.profit), self.unit, forecast=True)
        fall = amount(-book.bad_drawdown, self.unit, forecast=True)
        return (
            f"{count(book.positions, 'position')}, should {'lose' if book.profit < 0 else 'earn'} "
            f"{profit} a year ({self.ratio_name} {number(book.sharpe)}), and fall {fall} from its "
            "peak one year in twenty"
        )


def books(universe: Universe, forecaster: Forecaster, positions: pl.DataFrame) -> Books:
    """`positions` is the allocation's, and `universe` has the records as they are held."""
    advised, held = (
        positions[name].fill_null(0.0).to_numpy()
        for name in ("weight" if universe.unit == "return" else "units", "held")
    )
    ours = _book(universe, forecaster, advised)
    same = np.allclose(advised, held, rtol=0, atol=1e-9)
    theirs = ours if same else _book(universe, forecaster, held)
    return Books(universe.unit, universe.basis.ratio_name, ours, theirs)


def _book(universe: Universe, forecaster: Forecaster, sizes: Floats) -> Book | None:
    """`sizes` has a value for each of the forecaster's candidates."""
    members, candidates = np.flatnonzero(sizes), forecaster.candidates
    if not len(members):
        return None
    table, sizes, compound = candidates.table[members], sizes[members], universe.unit == "return"
    risk = candidates.volatility[members]
    pool = replace(build_constraints(candidates, forecaster.settings).take(members), risk=risk)

    def mix_of(kept: Ints) -> Mix:
        at_risk = sizes[kept] * risk[kept]
        shares = sizes[kept] if compound else at_risk
        return Mix(members[kept], at_risk / at_risk.sum(), shares / shares.sum())

    everyone = np.arange(len(members))
    forecast, volatility = forecaster.forecast(mix_of(everyone)), pool.volatility(sizes)
    assert forecast is not None
    covariance = max(pool.covariances, key=lambda matrix: float(sizes @ matrix @ sizes))
    shares, holdings = sizes * (covariance @ sizes) / volatility**2, []
    for place, name in enumerate(table["strategy"]):
        others = np.delete(everyone, place)
        sharpe = float(forecaster.draws(mix_of(others)).mean()) if len(others) else 0.0
        alone = forecaster.draws(mix_of(everyone[[place]])).mean()
        profit = float(alone * sizes[place] * risk[place] * candidates.own_risk[members[place]])
        size, share = float(sizes[place]), float(shares[place])
        holdings.append(Contribution(name, size, share, profit, forecast.sharpe - sharpe))

    year = forecaster.year(mix_of(everyone), volatility)
    months = _months(universe, table["index"].to_numpy(), sizes)
    profit = forecast.sharpe * forecast.own_risk * volatility
    shortfall = profit / 12 - _shortfall(np.array([month.result for month in months]), volatility)
    shortfall = max(shortfall, -1.0) if compound else shortfall
    bad_drawdown = min(float(year.bad_drawdown), shortfall)
    posted = float(table["margin"].to_numpy() @ sizes)
    margin = None if compound or np.isnan(posted) else posted
    return Book(
        positions=len(members),
        sharpe=forecast.sharpe,
        low=forecast.low,
        high=forecast.high,
        profit=profit,
        volatility=volatility,
        expected_shortfall=shortfall,
        bad_drawdown=bad_drawdown,
        worst_months=tuple(sorted(months, key=lambda month: month.result)[:WORST_MONTHS]),
        margin=margin,
        capital_needed=None if margin is None else margin - bad_drawdown,
        stale=tuple(table.filter("stale")["strategy"]),
        unscored=tuple(table.filter(pl.col("score").is_null())["strategy"]),
        holdings=tuple(sorted(holdings, key=lambda holding: -holding.sharpe_added)),
    )


def _months(universe: Universe, places: Ints, sizes: Floats) -> list[Month]:
    """The book's calendar months. A holding is flat where it has neither record nor backtest.

    A backtest shows risk but not edge, so its mean is taken off: its profit would hide bad months.
    """
    values = live = universe.values[:, places]
    if universe.backtest is not None:
        backtest = universe.backtest[:, places]
        values = np.where(np.isnan(live), backtest - centre(backtest)[2], live)
    rows = ~np.isnan(values).all(1)
    if not rows.any():
        return []
    months, starts = np.unique(universe.dates[rows].astype("datetime64[M]"), return_index=True)
    results = np.split(np.nan_to_num(values[rows]) @ sizes, starts[1:])
    simulated = np.split((np.isnan(live) & ~np.isnan(values))[rows], starts[1:])
    compound = universe.unit == "return"
    return [
        Month(month, float(equity_curve(result, compound=compound)[-1] - compound), bool(old.any()))
        for month, result, old in zip(months.tolist(), results, simulated, strict=True)
    ]


def _shortfall(months: Floats, volatility: float) -> float:
    """How far the worst month in twenty falls below the mean, on average.

    It is the record's own figure where that is worse than a normal distribution's.
    """
    normal = float(NORMAL_SHORTFALL * volatility / np.sqrt(12))
    if not len(months):
        return normal
    tail = np.clip(TAIL * len(months) - np.arange(len(months)), 0, 1)
    return max(normal, float(months.mean() - np.average(np.sort(months), weights=tail)))
