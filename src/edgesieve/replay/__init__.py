"""The selection, walked forward through history. `edgesieve.replay(...)` calls `replay`."""

import importlib
import inspect
import sys
from dataclasses import replace
from types import ModuleType
from typing import Any

from edgesieve.api.frames import labels_of
from edgesieve.api.inputs import open_inputs, trial_log
from edgesieve.api.keywords import takes_settings
from edgesieve.api.progress import notebook_progress
from edgesieve.replay.outcome import RULES, Performance, Replay, Step
from edgesieve.replay.walk import replay_from
from edgesieve.settings import Settings

__all__ = ["RULES", "Performance", "Replay", "Step", "replay", "replay_from"]


@takes_settings(Settings)
def replay(
    data: Any = None, *, trials: Any = None, roster: Any = None, config: Any = None, **settings: Any
) -> Replay:
    """Walk the whole selection forward, deciding at each date on what was known then.

    The arguments are those of `edgesieve.select`. `replay_every`, `replay_window`, `replay_start`
    and `switching_cost` set the walk.
    """
    with notebook_progress():
        universe, given = open_inputs(data, roster, config, trials=trials, **settings)
        found = replay_from(universe, given, trial_log(trials))
    return replace(found, column_labels=labels_of(data, universe.names))


class _CallablePackage(ModuleType):
    """This package and its function share one name at the top of `edgesieve`."""

    __call__ = staticmethod(replay)
    __signature__ = inspect.signature(replay)

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, (__name__,)


sys.modules[__name__].__class__ = _CallablePackage
