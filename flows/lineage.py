"""Which task made each object, so that a run's graph shows where the data really goes.

Prefect finds such edges only where a whole result is passed on, and searches every row of a large
universe to do so. The stages pass parts of results, and results wrapped in other objects.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl


class Lineage:
    """Tasks are known by their number, in the order in which they started."""

    def __init__(self) -> None:
        self.makers: dict[int, tuple[int, Any]] = {}  # by `id`; holding the object keeps it unique
        self.ancestors: list[set[int]] = []

    def start(self, arguments: Iterable[Any], after: Iterable[int] = ()) -> tuple[int, set[int]]:
        """A new task's number and the tasks that it follows, less those that others imply."""
        sources = {*after, *(maker for value in arguments for maker in self._sources(value))}
        implied = set[int]().union(*(self.ancestors[source] for source in sources))
        self.ancestors.append(sources | implied)
        return len(self.ancestors) - 1, sources - implied

    def made(self, task: int, result: Any) -> None:
        if id(result) not in self.makers and _traceable(result):
            self.makers[id(result)] = task, result
            for part in _parts(result):
                self.made(task, part)

    def _sources(self, value: Any) -> Iterator[int]:
        if id(value) in self.makers:
            yield self.makers[id(value)][0]
        else:
            for part in _parts(value):
                yield from self._sources(part)


def _traceable(value: Any) -> bool:
    return isinstance(value, np.ndarray | pl.DataFrame) or _ours(value)


def _ours(value: Any) -> bool:
    return type(value).__module__.startswith("edgesieve.")


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return getattr(value, "__dict__", {}).values() if _ours(value) else ()
