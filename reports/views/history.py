"""What happened since the last advice."""

from typing import NamedTuple

from edgesieve.reports.formats import day
from edgesieve.reports.views.report import Fact, Report, Tone
from edgesieve.runs.history import History
from edgesieve.runs.realised import RealisedPerformance
from edgesieve.runs.since import Result
from edgesieve.text import count

CAUSES = 8
FEWEST_DATES_TO_DRAW = 4


def worth_drawing(history: History) -> bool:
    return bool(history.scores) and len(history.dates) >= FEWEST_DATES_TO_DRAW


def earlier(history: History) -> list[RealisedPerformance]:
    """Before the last advice, which has its own figures."""
    last = history.result and history.result.since
    return [past for past in history.outcomes if past.as_of != last]


def tone(standing: str) -> Tone:
    return "bad" if "below" in standing else ""


def facts(report: Report, result: Result) -> list[Fact]:
    span = f"{day(result.since)} to {day(result.until)}"
    made = [
        Fact(
            f"The last advice made{report.above_cash}",
            result.show(result.gain),
            span,
            tone(result.standing),
        )
    ]
    if result.standing != "cash":
        interval = f"80% interval: {report.estimate(result.low)} to {report.estimate(result.high)}"
        made += [Fact("It was forecast", report.estimate(result.expected), interval)]
    if result.held_gain is not None and result.show(result.held_gain) != made[0].value:
        made += [Fact("Your book made", result.show(result.held_gain), "as the roster now has it")]
    return made


class Bar(NamedTuple):
    name: str
    gain: str
    left: float  # in percent of the width
    width: float
    tone: Tone


def causes(report: Report, result: Result) -> list[Bar]:
    """The largest movers either way, in the order of the result, and the others as one."""
    ranked = sorted(result.causes, key=lambda cause: -abs(cause.gain))
    most = CAUSES + (len(ranked) == CAUSES + 1)
    gains = [(report.short(c.strategy), c.gain) for c in result.causes if c in ranked[:most]]
    if rest := ranked[most:]:
        gains += [(count(len(rest), "other"), sum(cause.gain for cause in rest))]
    ends = [0.0, *(gain for _, gain in gains)]
    low, reach = min(ends), (max(ends) - min(ends)) / 100 or 1.0
    return [
        Bar(name, report.amount(gain), (min(gain, 0) - low) / reach, abs(gain) / reach, side)
        for name, gain in gains
        for side in [_side(gain)]
    ]


def _side(gain: float) -> Tone:
    return "bad" if gain < 0 else "good"
