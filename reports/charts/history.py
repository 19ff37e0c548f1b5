"""Charts of the history section."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from edgesieve.reports.charts.style import (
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
