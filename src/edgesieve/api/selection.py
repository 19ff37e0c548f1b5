"""`edgesieve.select`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from edgesieve import pipeline
from edgesieve.api.inputs import open_inputs
from edgesieve.ingest.trials import count_trials
from edgesieve.result import Selection
from edgesieve.settings import Settings
from edgesieve.universe import Universe


def select(
    data: Any = None,
    *,
    trials: int | str | Path | None = None,
    roster: Any = None,
    config: str | Path | None = None,
    **settings: Any,
) -> Selection:
    """Say which strategies deserve money, how much, and what to expect.

    `data` and `roster` are paths, or Polars or pandas frames. `trials` is required: how many
    strategies were tried, as a number, "all" or a trial log. Keywords are settings, and override
    those in the `config` file. Bad data or settings raise `InputError`.
    """
    return select_and_audit(*open_inputs(data, roster, config, trials=trials, **settings))


def select_and_audit(universe: Universe, settings: Settings) -> Selection:
    """The selection, with its audit where the settings ask for one."""
    inputs = pipeline.admit(universe, count_trials(universe, settings), settings)
    selection, workings = pipeline.select(inputs)
    if not settings.audit:
        return selection
    from edgesieve.audit.research import audit

    return replace(selection, audit=audit(inputs, workings, selection))
