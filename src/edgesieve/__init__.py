"""Tells which trading strategies deserve money, how much, and what to honestly expect."""

import importlib
from typing import TYPE_CHECKING, Any

from edgesieve.errors import EdgesieveError, InputError

if TYPE_CHECKING:
    from edgesieve import stats
    from edgesieve.api.selection import select
    from edgesieve.ingest import read
    from edgesieve.result import Selection

__version__ = "0.2.0"
__all__ = ["EdgesieveError", "InputError", "Selection", "read", "select", "stats"]

# Imported on first use, so that a command loads only what it needs.
_HOMES = {"read": "ingest", "Selection": "result", "select": "api.selection"}


def __getattr__(name: str) -> Any:
    if name == "stats":
        return importlib.import_module("edgesieve.stats")
    if name in _HOMES:
        return getattr(importlib.import_module(f"edgesieve.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'edgesieve' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
