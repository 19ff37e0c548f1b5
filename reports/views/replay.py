"""The replay, in a run's report and in its own."""

from edgesieve.replay import Replay
from edgesieve.reports.formats import month
from edgesieve.reports.names import ShortNames
from edgesieve.reports.views.report import Fact
from edgesieve.text import count, listing, number, percent


def in_words(replay: Replay) -> str:
    """Of the advice as it was given, with its cash."""
    ratio = replay.basis.a_ratio.removesuffix(" ratio") + " ratio"
    advice, equal = replay.rules["edgesieve"], replay.rules["equal"]
    start = f"Made afresh {count(len(replay.steps), 'time')} since {month(replay.steps[0].as_of)}"
    rival = f"Equal weights in everything earned {number(equal.sharpe)}."
    if not any(step.deployed for step in replay.steps):
        return f"{start}, on what was known then, this advice always stayed in cash. {rival}"
    return (
        f"{start}, on what was known then, this advice went on to earn {ratio} of "
        f"{number(advice.sharpe)}, give or take {number(advice.sharpe_error)}. {rival}"
    )


def calibration_in_words(replay: Replay) -> str:
    figures = replay.calibration
    return (
        f"The forecast is of the mix, always deployed. It averaged {number(figures['forecast'])} "
        f"where the records showed {number(figures['naive_sharpe'])}, and the mix then earned "
        f"{number(figures['outcome'])}. The band is for its true ratio. The cone, which adds a "
        f"short period's luck, held {percent(figures['covered'])} of the results; 80% is the aim."
    )


def facts(replay: Replay) -> list[Fact]:
    figures, rules = replay.calibration, replay.rules
    return [
        Fact("The advice earned", number(rules["edgesieve"].sharpe), "with its cash", "key"),
        Fact("Equal weights earned", number(rules["equal"].sharpe), "in every strategy"),
        Fact("The mix earned", number(figures["outcome"]), "always deployed"),
        Fact("The mix was forecast", number(figures["forecast"]), "on average"),
    ]


def schedule(replay: Replay) -> str:
    settings = replay.settings
    every = count(settings.replay_every, "month").removeprefix("1 ")
    window, cost = settings.replay_window, settings.switching_cost
    return (
        f"A decision every {every}, on "
        f"{f'the trailing {window:g} years' if window else 'all earlier data'}, with "
        f"{f'a switching cost of {percent(cost, 2)}' if cost else 'no switching costs'}"
    )


def names(replay: Replay) -> ShortNames:
    return ShortNames({name for step in replay.steps for name in (*step.added, *step.dropped)})


def moved(strategies: tuple[str, ...], short: ShortNames) -> str:
    return listing([short(name) for name in strategies], 2)
