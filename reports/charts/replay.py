"""The charts of a replay."""

import numpy as np
from matplotlib.axes import Axes

from edgesieve.replay import Replay
from edgesieve.reports.charts import style
from edgesieve.reports.charts.style import (
    ACCENT,
    GOOD,
    GREY,
    INK,
    SERIES,
    SOFT,
    TINT,
    WARN,
)

LINES = {
    "edgesieve": ("The advice", ACCENT),
    "mix": ("Always deployed", SOFT),
    "optimiser": ("Optimiser", SERIES[4]),
    "equal": ("Equal weights", GREY),
    "top_sharpe": ("Top Sharpes", WARN),
    "dsr_gate": ("DSR gate", GOOD),
}


def equity(axes: Axes, replay: Replay) -> None:
    for place, (name, rule) in enumerate(replay.rules.items()):
        title, colour = LINES.get(name, (name, INK))
        shown, width = style.outline(rule.equity, 150), 1.5 if name == "edgesieve" else 0.9
        curve = replay.dates[shown], rule.equity[shown]
        axes.plot(*curve, color=colour, lw=width, label=title, zorder=9 - place)
    style.growth_axis(axes, [rule.equity for rule in replay.rules.values()])
    style.date_axis(axes.xaxis)
    axes.margins(x=0)
    style.legend(axes)


def _held(replay: Replay, field: str) -> tuple[np.ndarray, np.ndarray]:
    """Each decision's figure, as a level line for as long as the decision stood."""
    spans = np.array([(step.as_of, step.until) for step in replay.steps], "datetime64[D]")
    return spans.ravel(), np.repeat([getattr(step, field) for step in replay.steps], 2)


def calibration(axes: Axes, replay: Replay, ratio: str = "Sharpe ratio") -> None:
    dates, low = _held(replay, "low")
    axes.plot(*_held(replay, "naive_sharpe"), color=GREY, lw=1, label="Record")
    axes.plot(*_held(replay, "forecast"), color=ACCENT, lw=1, label="Forecast")
    axes.fill_between(dates, low, _held(replay, "high")[1], color=TINT)
    middles = dates[::2] + (dates[1::2] - dates[::2]) // 2
    outcomes = [step.outcome for step in replay.steps]
    axes.plot(middles, outcomes, "o", ms=3 if len(outcomes) < 60 else 1.6, c=WARN, label="Earned")
    axes.set_ylabel(ratio.capitalize())
    style.date_axis(axes.xaxis)
    style.legend(axes)


def activity(axes: Axes, replay: Replay) -> None:
    axes.fill_between(*_held(replay, "deployed"), color=TINT, label="Deployed")
    axes.plot(*_held(replay, "turnover"), color=ACCENT, lw=1, label="Moved at the decision")
    axes.set_ylim(0, 1.02)
    style.percent_axis(axes.yaxis)
    style.date_axis(axes.xaxis)
    style.legend(axes)
