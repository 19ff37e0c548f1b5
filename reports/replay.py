"""The charts of a replay; templates reach them as `draw.replay`."""

import numpy as np
from matplotlib.axes import Axes

from edgesieve.replay import Replay
from edgesieve.reports import charts
from edgesieve.reports.charts import ACCENT, GOOD, GREY, HALF, INK, SOFT, TINT, WARN, Size, chart
from edgesieve.reports.figures import outline

LINES = {
    "edgesieve": ("edgesieve", ACCENT),
    "mix": ("Always deployed", SOFT),
    "equal": ("Equal weights", GREY),
    "top_sharpe": ("Top Sharpes", WARN),
    "dsr_gate": ("DSR gate", GOOD),
}


@chart(Size(504, 150, bottom=16))
def equity(axes: Axes, replay: Replay) -> None:
    for place, (name, rule) in enumerate(replay.rules.items()):
        title, colour = LINES.get(name, (name, INK))
        shown, width = outline(rule.equity, 150), 1.5 if name == "edgesieve" else 0.9
        curve = replay.dates[shown], rule.equity[shown]
        axes.plot(*curve, color=colour, lw=width, label=title, zorder=9 - place)
    charts.growth_axis(axes, [rule.equity for rule in replay.rules.values()])
    charts.date_axis(axes.xaxis)
    axes.margins(x=0)
    charts.legend(axes)


def _held(replay: Replay, field: str) -> tuple[np.ndarray, np.ndarray]:
    """Each decision's figure, as a level line for as long as the decision stood."""
    spans = np.array([(step.as_of, step.until) for step in replay.steps], "datetime64[D]")
    return spans.ravel(), np.repeat([getattr(step, field) for step in replay.steps], 2)


@chart(HALF._replace(bottom=16))
def calibration(axes: Axes, replay: Replay) -> None:
    dates, low = _held(replay, "low")
    axes.plot(*_held(replay, "naive_sharpe"), color=GREY, lw=1, label="Naive")
    axes.plot(*_held(replay, "forecast"), color=ACCENT, lw=1, label="Forecast")
    axes.fill_between(dates, low, _held(replay, "high")[1], color=TINT)
    middles = dates[::2] + (dates[1::2] - dates[::2]) // 2
    outcomes = [step.outcome for step in replay.steps]
    axes.plot(middles, outcomes, "o", ms=3 if len(outcomes) < 60 else 1.6, c=WARN, label="Outcome")
    axes.set_ylabel("Sharpe ratio")
    charts.date_axis(axes.xaxis)
    charts.legend(axes)


@chart(HALF._replace(bottom=16))
def activity(axes: Axes, replay: Replay) -> None:
    axes.fill_between(*_held(replay, "deployed"), color=TINT, label="Deployed")
    axes.plot(*_held(replay, "turnover"), color=ACCENT, lw=1, label="Moved at the decision")
    axes.set_ylim(0, 1.02)
    charts.percent_axis(axes.yaxis)
    charts.date_axis(axes.xaxis)
    charts.legend(axes)
