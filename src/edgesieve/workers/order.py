"""Results in the order of their items, from workers that finish in any order."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

AHEAD = 4  # items for each worker: none waits for work, and few results wait in memory


def in_order(submit: Callable[[Item], Any], items: Sequence[Item], workers: int) -> Iterator[Any]:
    """`submit` gives a future."""
    futures = deque(map(submit, items[: AHEAD * workers]))
    for item in items[len(futures) :]:
        futures.append(submit(item))
        yield futures.popleft().result()
    while futures:
        yield futures.popleft().result()
