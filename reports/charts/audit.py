"""Charts of the audit's sections."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap

from edgesieve.arrays import Floats
from edgesieve.audit.backtests import Backtests
from edgesieve.audit.null_distribution import Best
from edgesieve.audit.parameter_stability import ParameterStability
from edgesieve.audit.surfaces import Surface
from edgesieve.audit.trial_sensitivity import BEATS_LUCK, TrialSensitivity
from edgesieve.reports.charts import style
from edgesieve.reports.charts.style import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    SOFT,
    WARN,
    label,
    legend,
)
from edgesieve.text import number

MOST_CURVES = 15
SHADES = LinearSegmentedColormap.from_list("shades", ["#f4f8fb", SOFT])


def counts(axes: Axes, counts: TrialSensitivity) -> None:
    for row, holding in enumerate(counts.holdings[:MOST_CURVES]):
        name = None if row else "Each chosen strategy"
        axes.plot(counts.curve_trials, holding.curve, color=ACCENT, lw=0.9, label=name)
    axes.axhline(BEATS_LUCK, color=MUTED, lw=0.7, ls="--", label="Luck's best")
    axes.axvline(counts.trials, color=WARN, label="Stated")
    axes.set(xscale="log", ylim=(-0.02, 1.02), xlabel="Trials", ylabel="DSR")
    axes.minorticks_off()
    style.money_axis(axes.xaxis)
    legend(axes)


def luck(axes: Axes, best: Best, ratio: str = "Sharpe ratio") -> None:
    name = "Best of as many without skill"
    axes.fill_between(best.curve_sharpe, best.curve_density, color=SOFT, label=name)
    axes.axvline(best.sharpe, color=WARN, label="This record")
    axes.set(yticks=[], ylim=(0, None), xlabel=ratio.capitalize())
    legend(axes)


def backtests(axes: Axes, backtests: Backtests) -> None:
    style.dots(axes, *backtests.points.T, color=SOFT, label="Strategies")
    held = backtests.strategies.filter(held=True).head(MOST_CURVES)
    if len(held):
        axes.plot(held["backtest"], held["incubation"], "o", color=WARN, label="Advised")
    ends = [min(backtests.points[:, 0].min(), 0), max(backtests.points[:, 0].max(), 0)]
    axes.plot(ends, ends, color=MUTED, lw=0.7, ls="--", label="No decay")
    axes.axhline(0, color=MUTED, lw=0.6)
    axes.set(xlabel="In the backtest", ylabel="In incubation")
    legend(axes)


def surface(axes: Axes, surface: Surface) -> None:
    """A line over one parameter, or shaded cells over two."""
    picture, flat = surface.picture, len(surface.levels) == 1
    if flat:
        axes.plot(picture, "o-", ms=3)
        axes.set_ylabel("Sharpe ratio")
    else:
        _cells(axes, picture.T)
        _levels(axes.yaxis, surface.levels[1], surface.parameters[1])
    _levels(axes.xaxis, surface.levels[0], surface.parameters[0])
    marks = (
        (surface.peak, "Best", BAD if surface.peak.isolated else WARN, 0.46),
        (surface.middle, "Middle of the plateau", GOOD, 0.38),
    )
    for variant, name, colour, reach in marks:
        if variant and flat:
            axes.plot(variant.cell, picture[variant.cell], "o", ms=7, color=colour, label=name)
        elif variant:
            corners = variant.cell + reach * np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
            axes.fill(*corners.T, fill=False, edgecolor=colour, lw=1.6, label=name)
    legend(axes)


def _cells(axes: Axes, picture: Floats) -> None:
    """Only the highest cell of each column bears its figure: text is slow to set."""
    rows, columns = map(np.arange, picture.shape)
    axes.pcolormesh(columns, rows, picture, cmap=SHADES)
    highest = np.ravel_multi_index((np.nanargmax(picture, 0), columns), picture.shape)
    cells = np.union1d(highest, np.nanargmin(picture))
    for y, x in zip(*np.unravel_index(cells, picture.shape), strict=True):
        axes.text(x, y, number(picture[y, x]), ha="center", va="center", size=6)
    axes.grid(False)


def _levels(axis: Axis, levels: Floats, name: str) -> None:
    axis.set_ticks(range(len(levels)), [f"{level:.5g}" for level in levels])
    axis.set_label_text(label(name, 30))


def path(axes: Axes, steadiness: ParameterStability) -> None:
    dates = np.array(steadiness.dates, "datetime64[D]")
    for name, values in zip(steadiness.parameters[:4], steadiness.values.T, strict=False):
        axes.plot(dates, values, "o-", ms=3, drawstyle="steps-post", label=label(name))
    style.date_axis(axes.xaxis)
    legend(axes)
