"""The charts of a selection."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from edgesieve.forecast.forecaster import Forecast
from edgesieve.portfolio.chart_data import MixRecord
from edgesieve.portfolio.reasons import CORE_DSR, CORE_STABILITY, WATCH_STABILITY
from edgesieve.reports.charts import style
from edgesieve.reports.charts.style import (
    ACCENT,
    BAD,
    GREY,
    INK,
    MUTED,
    SOFT,
    TINT,
    WARN,
    legend,
)
from edgesieve.reports.views.risk import Scale
from edgesieve.scoring.chart_data import CrossValidation

MARKERS = 400  # in a scatter
DASHED = (0, (3, 2))


def promise(axes: Axes, forecast: Forecast) -> None:
    """The record's Sharpe ratio above the forecast and its interval."""
    axes.barh([0, 1], [forecast.naive_sharpe, forecast.sharpe], 0.62, color=[GREY, ACCENT])
    axes.plot([forecast.low, forecast.high], [1, 1], "|-", color=WARN, mew=1.3, ms=6)
    _in_rows(axes, 2)
    axes.set_yticks([0, 1], ["In the record", "Forecast, with 80% interval"], color=INK)


def cone(axes: Axes, forecast: Forecast, scale: Scale) -> None:
    year = forecast.year
    low, median, high = scale.factor * np.array([year.low, year.median, year.high])
    axes.plot(12 * year.years, median, label="Median")
    axes.fill_between(12 * year.years, low, high, color=TINT, label="80% interval")
    axes.axhline(0, color=MUTED, lw=0.6)
    axes.set(xlim=(0, 12), xticks=[0, 3, 6, 9, 12], xlabel="Months ahead")
    axes.set_ylabel("Annual volatilities" if scale.unit == "vol" else "")
    (style.percent_axis if scale.unit == "share" else style.money_axis)(axes.yaxis)
    legend(axes)


def widths(axes: Axes, forecast: Forecast, own: int, ratio: str = "Sharpe ratio") -> None:
    rows = [(w.positions, w.sharpe, w.low, w.high) for w in forecast.by_positions]
    positions, sharpe, low, high = np.array(rows).T
    places = np.arange(len(rows))
    mine = positions == own
    line = ~mine | np.isin(places, (0, places[-1]))  # the limits may put this mix off the curve
    axes.plot(places[line], sharpe[line], "o-", ms=3, label="Forecast")
    axes.fill_between(places[line], low[line], high[line], color=TINT, label="80% interval")
    axes.plot(places[mine], sharpe[mine], "o", ms=6.5, color=WARN, label="This mix")
    axes.set_xticks(places, [f"{count:g}" for count in positions])
    axes.axhline(0, color=MUTED, lw=0.6)
    axes.set(xlabel="Positions", ylabel=ratio.capitalize())
    legend(axes)


def _in_rows(axes: Axes, rows: int) -> None:
    axes.set(yticks=[], ylim=(rows - 0.5, -0.5))
    axes.grid(False, axis="y")
    axes.grid(True, axis="x")


def luck(axes: Axes, table: pl.DataFrame) -> None:
    """Observed and haircut Sharpe ratios. The luck line steps, as it depends on record length."""
    rows = np.arange(len(table))
    style.bars(axes, rows, table["sharpe"], color=GREY, label="Record")
    style.bars(axes, rows, table["haircut_sharpe"], color=ACCENT, label="Haircut")
    edges = np.column_stack([rows - 0.5, rows + 0.5]).ravel()
    line = np.repeat(table["luck_sharpe"], 2)
    axes.plot(line, edges, color=BAD, lw=1, label="Luck", clip_on=False)
    _in_rows(axes, len(table))
    axes.set_xlabel("Sharpe ratio")
    legend(axes)


def stability(axes: Axes, table: pl.DataFrame) -> None:
    held, values = (table["weight"] > 0).to_numpy(), table["stability"].to_numpy()
    for rows, colour, name in ((held, ACCENT, "Advised"), (~held, SOFT, "Not advised")):
        if rows.any():
            style.bars(axes, np.flatnonzero(rows), values[rows], color=colour, label=name)
    for cut in (WATCH_STABILITY, CORE_STABILITY):
        axes.axvline(cut, color=MUTED, lw=0.7, ls=DASHED)
    _in_rows(axes, len(table))
    axes.set(xlim=(0, 1), xticks=[0, WATCH_STABILITY, CORE_STABILITY, 1])
    axes.set_xlabel("Share of resamples")
    style.percent_axis(axes.xaxis)
    legend(axes)


def field(axes: Axes, table: pl.DataFrame, ratio: str = "Sharpe ratio") -> None:
    """Every scored strategy, from the best record down."""
    rows = np.unique(np.geomspace(1, len(table), 250).round().astype(int))
    shown = table.sort("sharpe", descending=True, maintain_order=True)[rows - 1]
    axes.plot(rows, shown["sharpe"], color=GREY, label="Record")
    size = 3.2 if len(rows) < 50 else 1.9
    style.dots(axes, rows, shown["luck_sharpe"], size, color=BAD, label="Best of luck")
    style.dots(axes, rows, shown["expected_sharpe"], size, color=ACCENT, label="Expected")
    axes.set(xscale="log", xlim=(0.95, 1.05 * len(table)), ylabel=ratio.capitalize())
    axes.set_xlabel("Strategies, from the best record down")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if len(table) < 200 else (1,)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    legend(axes)


def haircuts(axes: Axes, table: pl.DataFrame) -> None:
    """What the haircut leaves of each record."""
    _strategies(axes, table, "sharpe", "haircut_sharpe")
    best = max(table["sharpe"].to_numpy().max(), 0.1)
    axes.plot([0, best], [0, best], color=MUTED, lw=0.7, ls=DASHED, label="No haircut")
    axes.set(xlabel="In the record", ylabel="After the haircut")
    legend(axes)


def tiers(axes: Axes, table: pl.DataFrame) -> None:
    """Stability against the DSR, with the corner in which a holding is core."""
    corner = [CORE_DSR, 1.03, 1.03, CORE_DSR], [CORE_STABILITY, CORE_STABILITY, 1.03, 1.03]
    axes.fill(*corner, color=TINT, label="Core, if advised")
    _strategies(axes, table, "dsr", "stability")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="DSR", ylabel="Stability")
    legend(axes)


def _strategies(axes: Axes, table: pl.DataFrame, x: str, y: str) -> None:
    """The holdings, and the best ranked of the others."""
    held = pl.col("weight") > 0
    others, advised = table.filter(~held).head(MARKERS), table.filter(held)
    if len(others):
        style.dots(axes, others[x], others[y], color=SOFT, label="Others", lw=2.6)
    if len(advised):
        style.dots(axes, advised[x], advised[y], color=ACCENT, label="Advised", lw=4)


def logits(axes: Axes, splits: CrossValidation) -> None:
    edges, shares = splits.logit_edges, splits.logit_shares
    zero = len(shares) // 2
    axes.stairs(shares[:zero], edges[: zero + 1], fill=True, color=WARN, label="Bottom half")
    axes.stairs(shares[zero:], edges[zero:], fill=True, color=ACCENT, label="Top half")
    axes.set_xlabel("Logit of the later rank")
    style.percent_axis(axes.yaxis)
    legend(axes)


def degradation(axes: Axes, splits: CrossValidation) -> None:
    shown = slice(None, None, len(splits.sharpe_in) // MARKERS + 1)
    before, after = splits.sharpe_in[shown], splits.sharpe_out[shown]
    style.dots(axes, before, after, color=SOFT, label="A split")
    ends = [np.nanmin(before), np.nanmax(before)]
    axes.plot(ends, ends, color=MUTED, lw=0.7, ls=DASHED, label="No decay")
    axes.set(xlabel="In sample", ylabel="Out of sample")
    legend(axes)


def dominance(axes: Axes, splits: CrossValidation) -> None:
    test = splits.dominance
    axes.plot(test.sharpe, test.winner_cdf, label="Winner")
    axes.plot(test.sharpe, test.benchmark_cdf, color=GREY, label="Any strategy")
    axes.set_xlabel("Out of sample")
    style.percent_axis(axes.yaxis)
    legend(axes)


def equity(axes: Axes, record: MixRecord, unit: str) -> None:
    shown = style.outline(record.equity)
    axes.plot(record.dates[shown], record.equity[shown], lw=1)
    if unit == "return":
        style.growth_axis(axes, record.equity)
    else:
        style.money_axis(axes.yaxis)
    style.date_axis(axes.xaxis)
    axes.set_xlim(record.dates[0], record.dates[-1])
