"""`edgesieve.select`."""

from dataclasses import replace
from typing import Any

from edgesieve import pipeline
from edgesieve.api.frames import labels_of
from edgesieve.api.inputs import open_inputs, trial_log
from edgesieve.api.keywords import takes_settings
from edgesieve.api.progress import notebook_progress
from edgesieve.ingest.trials import count_trials
from edgesieve.result import Selection
from edgesieve.settings import Settings
from edgesieve.universe import Universe


@takes_settings(Settings)
def select(
    data: Any = None, *, trials: Any = None, roster: Any = None, config: Any = None, **settings: Any
) -> Selection:
    """Say which strategies deserve money, how much, and what to expect.

    It writes no files. Bad data or settings raise `InputError`, which names the remedy.

    Args:
        data: a path or several; a Polars or pandas frame; or a dict of pandas Series, one for each
            strategy. Named levels of a frame's columns are the parameters of a sweep.
        trials: required. How many strategies were tried, the discarded ones included: a number,
            "all", or a trial log as a path or a frame.
        roster: a path or a frame, with a row for each strategy.
        config: a settings file, which the keywords override. `risk_free` and `benchmark` may also
            be Series or frames.
    """
    with notebook_progress():
        universe, given = open_inputs(data, roster, config, trials=trials, **settings)
        in_book = bool(config or settings.get("out"))
        selection = select_and_audit(universe, given, trial_log(trials), in_book=in_book)
    return replace(selection, column_labels=labels_of(data, universe.names))


def select_and_audit(
    universe: Universe, settings: Settings, log: Any = None, *, in_book: bool = False
) -> Selection:
    """The selection, with its audit where the settings ask for one. `log` is a frame of trials.

    With `in_book`, the strategies of the runs in `out` count as trials, as they do in a run.
    """
    gone: tuple[str, ...] = ()
    if in_book and settings.out.is_dir():
        from edgesieve.runs.book import vanished

        gone = vanished(universe, settings)
    inputs = pipeline.admit(universe, count_trials(universe, settings, gone, frame=log), settings)
    selection, decision = pipeline.select(inputs)
    if not settings.audit:
        return selection
    from edgesieve.audit.research import audit

    return replace(selection, audit=audit(decision, selection))
