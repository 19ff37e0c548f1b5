"""Charts of the history section."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from edgesieve.reports.charts.style import (
    ACCENT,
    GREY,
    SOFT,
    TINT,
    date_axis,
    label,
    legend,
)
from edgesieve.runs.history import History


def scores(axes: Axes, history: History, short: Callable[[str], str] = str) -> None:
    dates = np.array(history.dates, "datetime64[D]")
    for name, trail in history.scores.items():
        axes.plot(dates, np.array(trail, float), "o-", markersize=3, label=label(short(name)))
    axes.set_ylim(-0.03, 1.03)
    axes.set_ylabel("Score")
    date_axis(axes.xaxis)
    legend(axes, 3)


def outcomes(axes: Axes, history: History) -> None:
    judged = history.judged
    dates = np.array([past.as_of for past in judged], "datetime64[D]")
    low, high, naive, forecast, outcome = np.array(
        [(past.low, past.high, past.naive, past.forecast, past.sharpe) for past in judged]
    ).T
    axes.vlines(dates, low, high, TINT, linewidth=6, label="80% range")
    axes.plot(dates, naive, "x", color=GREY, markeredgewidth=1, label="Record")
    axes.plot(dates, forecast, "_", color=SOFT, markersize=7, markeredgewidth=1.6, label="Forecast")
    axes.plot(dates, outcome, "o", color=ACCENT, label="Outcome")
    ends = np.array([history.dates[0], history.dates[-1]], "datetime64[D]")
    margin = (ends[1] - ends[0]) // 20 + np.timedelta64(1, "D")
    axes.set_xlim(ends[0] - margin, ends[1] + margin)
    axes.set_ylabel("Sharpe ratio")
    date_axis(axes.xaxis)
    legend(axes)
