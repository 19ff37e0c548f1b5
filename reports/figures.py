"""The charts of a selection; templates reach them as `draw.figures`."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from edgesieve.arrays import Floats, Ints
from edgesieve.forecast.forecaster import Forecast
from edgesieve.portfolio.chart_data import MixRecord
from edgesieve.portfolio.reasons import CORE_STABILITY, WATCH_STABILITY
from edgesieve.reports import charts
from edgesieve.reports.charts import (
    ACCENT,
    BAD,
    GREY,
    HALF,
    INK,
    MUTED,
    SOFT,
    THIRD,
    TINT,
    WARN,
    Size,
    chart,
    legend,
)  # fmt: skip
from edgesieve.reports.views import Scale
from edgesieve.scoring.chart_data import CrossValidation

ROW_HEIGHT = 10.5  # as in the stylesheet's `.names`
MARKERS = 400  # in a scatter


@chart(Size(504, 54, left=112, bottom=13, top=2, right=4))
def promise(axes: Axes, forecast: Forecast) -> None:
    """The record's Sharpe ratio above the forecast and its interval."""
    axes.barh([0, 1], [forecast.naive_sharpe, forecast.sharpe], 0.62, color=[GREY, ACCENT])
    axes.plot([forecast.low, forecast.high], [1, 1], "|-", color=WARN, mew=1.3, ms=6)
    _in_rows(axes, 2)
    axes.set_yticks([0, 1], ["Sharpe in the record", "Forecast, with 80% interval"], color=INK)


@chart(HALF)
def cone(axes: Axes, forecast: Forecast, scale: Scale) -> None:
    year = forecast.year
    low, median, high = scale.factor * np.array([year.low, year.median, year.high])
    axes.plot(12 * year.years, median, label="Median")
    axes.fill_between(12 * year.years, low, high, color=TINT, label="80% interval")
    axes.axhline(0, color=MUTED, lw=0.6)
    axes.set(xlim=(0, 12), xticks=[0, 3, 6, 9, 12], xlabel="Months ahead")
    axes.set_ylabel("Annual volatilities" if scale.unit == "vol" else "")
    (charts.percent_axis if scale.unit == "share" else charts.money_axis)(axes.yaxis)
    legend(axes)


@chart(HALF)
def widths(axes: Axes, forecast: Forecast, own: int) -> None:
    rows = [(w.positions, w.sharpe, w.low, w.high) for w in forecast.by_positions]
    positions, sharpe, low, high = np.array(rows).T
    places = np.arange(len(rows))
    axes.plot(places, sharpe, "o-", ms=3, label="Forecast")
    axes.fill_between(places, low, high, color=TINT, label="80% interval")
    mine = positions == own
    axes.plot(places[mine], sharpe[mine], "o", ms=6.5, color=WARN, label="This mix")
    axes.set_xticks(places, [f"{count:g}" for count in positions])
    axes.axhline(0, color=MUTED, lw=0.6)
    axes.set(xlabel="Positions", ylabel="Sharpe ratio")
    legend(axes)


def _by_strategy(table: pl.DataFrame) -> Size:
    """The names stand beside the chart as HTML, which sets any script and cuts what is too long."""
    return Size(190, ROW_HEIGHT * len(table) + 44, left=7, right=12)


def _in_rows(axes: Axes, rows: int) -> None:
    axes.set(yticks=[], ylim=(rows - 0.5, -0.5))
    axes.grid(False, axis="y")
    axes.grid(True, axis="x")


def luck(table: pl.DataFrame) -> str:
    """Observed and haircut Sharpe ratios. The luck line steps, as it depends on record length."""

    def draw(axes: Axes) -> None:
        rows = np.arange(len(table))
        charts.bars(axes, rows, table["sharpe"], color=GREY, label="Observed")
        charts.bars(axes, rows, table["haircut_sharpe"], color=ACCENT, label="Haircut")
        edges = np.column_stack([rows - 0.5, rows + 0.5]).ravel()
        line = np.repeat(table["luck_sharpe"], 2)
        axes.plot(line, edges, color=BAD, lw=1, label="Luck", clip_on=False)
        _in_rows(axes, len(table))
        axes.set_xlabel("Sharpe ratio")
        legend(axes)

    return charts.svg(_by_strategy(table), draw)


def stability(table: pl.DataFrame) -> str:
    def draw(axes: Axes) -> None:
        held, values = (table["weight"] > 0).to_numpy(), table["stability"].to_numpy()
        for rows, colour, name in ((held, ACCENT, "Held"), (~held, SOFT, "Not held")):
            if rows.any():
                charts.bars(axes, np.flatnonzero(rows), values[rows], color=colour, label=name)
        for cut in (WATCH_STABILITY, CORE_STABILITY):
            axes.axvline(cut, color=MUTED, lw=0.7, ls=(0, (3, 2)))
        _in_rows(axes, len(table))
        axes.set(xlim=(0, 1), xticks=[0, WATCH_STABILITY, CORE_STABILITY, 1])
        axes.set_xlabel("Share of resamples")
        charts.percent_axis(axes.xaxis)
        legend(axes)

    return charts.svg(_by_strategy(table), draw)


@chart(Size(504, 125))
def field(axes: Axes, table: pl.DataFrame) -> None:
    """Every scored strategy, from the highest Sharpe ratio down."""
    rows = np.unique(np.geomspace(1, len(table), 250).round().astype(int))
    shown = table.sort("sharpe", descending=True, maintain_order=True)[rows - 1]
    axes.plot(rows, shown["sharpe"], color=GREY, label="Observed")
    axes.plot(rows, shown["expected_sharpe"], color=ACCENT, lw=0.8, label="Expected")
    charts.dots(axes, rows, shown["luck_sharpe"], color=BAD, label="Luck, for its record's length")
    axes.set(xscale="log", xlim=(0.97, 1.03 * len(table)), ylabel="Sharpe ratio")
    axes.set_xlabel("Place by observed Sharpe ratio, on a log scale")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    legend(axes)


@chart(THIRD)
def logits(axes: Axes, splits: CrossValidation) -> None:
    edges, shares = splits.logit_edges, splits.logit_shares
    zero = len(shares) // 2
    axes.stairs(shares[:zero], edges[: zero + 1], fill=True, color=WARN, label="Bottom half")
    axes.stairs(shares[zero:], edges[zero:], fill=True, color=ACCENT, label="Top half")
    axes.set_xlabel("Logit of the later rank")
    charts.percent_axis(axes.yaxis)
    legend(axes)


@chart(THIRD)
def degradation(axes: Axes, splits: CrossValidation) -> None:
    shown = slice(None, None, len(splits.sharpe_in) // MARKERS + 1)
    before, after = splits.sharpe_in[shown], splits.sharpe_out[shown]
    charts.dots(axes, before, after, color=SOFT, label="A split")
    ends = [np.nanmin(before), np.nanmax(before)]
    axes.plot(ends, ends, color=MUTED, lw=0.7, ls=(0, (3, 2)), label="No decay")
    axes.set(xlabel="Sharpe in sample", ylabel="Out of sample")
    legend(axes)


@chart(THIRD)
def dominance(axes: Axes, splits: CrossValidation) -> None:
    test = splits.dominance
    axes.plot(test.sharpe, test.winner_cdf, label="Winner")
    axes.plot(test.sharpe, test.benchmark_cdf, color=GREY, label="Any strategy")
    axes.set_xlabel("Sharpe out of sample")
    charts.percent_axis(axes.yaxis)
    legend(axes)


@chart(Size(504, 110, left=40, bottom=6, top=8))
def equity(axes: Axes, record: MixRecord, unit: str) -> None:
    shown = outline(record.equity)
    axes.plot(record.dates[shown], record.equity[shown], lw=1)
    if unit == "return":
        charts.growth_axis(axes, record.equity)
    else:
        charts.money_axis(axes.yaxis)
    charts.date_axis(axes.xaxis)
    axes.xaxis.set_major_formatter(NullFormatter())
    axes.set_xlim(record.dates[0], record.dates[-1])


@chart(Size(504, 66, left=40, bottom=14, top=6))
def drawdown(axes: Axes, record: MixRecord, unit: str) -> None:
    shown = outline(record.drawdown)
    axes.fill_between(record.dates[shown], record.drawdown[shown], color=BAD, alpha=0.55)
    axes.locator_params("y", nbins=3)
    (charts.percent_axis if unit == "return" else charts.money_axis)(axes.yaxis)
    charts.date_axis(axes.xaxis)
    axes.set_xlim(record.dates[0], record.dates[-1])


def outline(series: Floats, spans: int = 250) -> Ints:
    """The places that keep a long curve's look: its ends, and each span's low and high."""
    parts = np.array_split(np.arange(len(series)), min(spans, len(series)))
    extremes = [part[[series[part].argmin(), series[part].argmax()]] for part in parts]
    return np.unique(np.concatenate([[0, len(series) - 1], *extremes]))
