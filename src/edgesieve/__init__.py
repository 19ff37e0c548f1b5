"""Tells which trading strategies deserve money, how much, and what to honestly expect.

selection = edgesieve.select(returns, trials=75)    the decision; see `weights` and `plot()`
edgesieve.replay(returns, trials=75)                how its advice would have done
edgesieve.write_report(selection, "report")         the PDF
edgesieve.read("exports/")                          the records, as they are read
edgesieve.stats                                     the published statistics on their own
"""

import importlib
from typing import TYPE_CHECKING, Any

from edgesieve.errors import EdgesieveError, InputError

if TYPE_CHECKING:
    from edgesieve import stats
    from edgesieve.api.signatures import read, replay, select
    from edgesieve.replay import Replay
    from edgesieve.reports import write_replay_report, write_report
    from edgesieve.result import Selection

__version__ = "0.2.0"
__all__ = [
    "EdgesieveError", "InputError", "Replay", "Selection", "read", "replay", "select", "stats",
    "write_replay_report", "write_report",
]  # fmt: skip

# Imported on first use, so that a command loads only what it needs.
_PACKAGES = ("flows", "replay", "reports", "stats")
_HOMES = {
    "Replay": "replay",
    "Selection": "result",
    "read": "api.reading",
    "select": "api.selection",
    "write_replay_report": "reports",
    "write_report": "reports",
}


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f"edgesieve.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"edgesieve.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'edgesieve' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
