"""Work split by strategies, on as many threads as there are cores and no more."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from edgesieve.arrays import Floats, Ints
from edgesieve.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CHUNK = 256  # strategies; fixed, so that no result depends on the number of cores or workers

_free_cores = threading.BoundedSemaphore(CORES)  # shared by the tasks that run side by side
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []
_blas = cache(ThreadpoolController)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS from starting threads of its own, until the last caller in the process leaves."""
    with _blas_lock:
        _blas_limits.append(_blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, in order. The work must not itself call this function."""

    def on_a_free_core(item: Item) -> Result:
        with _free_cores:
            return work(item)

    with single_threaded_blas():
        if len(items) < 2 or CORES < 2:
            return [on_a_free_core(item) for item in items]
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(on_a_free_core, items))


class Panel:
    """Some columns of a periods x strategies matrix, worked on a chunk at a time.

    The four tests reach the data only through `map` and spread other work through `spread`, so a
    subclass that keeps the chunks on a cluster gives the same results.
    """

    def __init__(self, matrix: Floats, columns: Ints | None = None) -> None:
        self.matrix = matrix
        self.columns = np.arange(matrix.shape[1]) if columns is None else columns
        self.periods, self.strategies = len(matrix), len(self.columns)
        self.chunks = [slice(start, start + CHUNK) for start in range(0, self.strategies, CHUNK)]

    def take(self, which: slice | Ints) -> Floats:
        """The values of some strategies. Do not write to them: they may be a view."""
        columns = self.columns[which]
        if len(columns) and (np.diff(columns) == 1).all():
            return self.matrix[:, columns[0] : columns[-1] + 1]
        return self.matrix[:, columns]

    def map(self, work: Callable[..., Result], *by_strategy: Any) -> list[Result]:
        """`work(values, *arrays)` for each chunk, with the arrays cut to the same strategies."""
        return on_all_cores(
            lambda chunk: work(self.take(chunk), *(array[chunk] for array in by_strategy)),
            self.chunks,
        )

    def spread(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`work` on each item, for work that needs summaries and not the matrix."""
        return on_all_cores(work, items)


def as_panel(data: ArrayLike | Panel) -> Panel:
    """A series or a periods x strategies matrix, with NaN for no observation."""
    if isinstance(data, Panel):
        return data
    kinds = map(str, getattr(data, "dtypes", ())) if hasattr(data, "columns") else ()
    if any(kind.lower().startswith("date") for kind in kinds):  # Polars would make them numbers
        raise InputError("The returns must be numbers only. Drop the column of dates.")
    try:
        matrix = np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The returns must be numbers only, without dates: {error}.") from None
    if matrix.ndim not in (1, 2) or not matrix.size:
        raise InputError(f"Give periods x strategies, not an array of shape {matrix.shape}.")
    if np.isinf([np.fmin.reduce(matrix, None), np.fmax.reduce(matrix, None)]).any():
        raise InputError("The returns hold an infinity. Correct it, or give NaN for no value.")
    return Panel(matrix.reshape(len(matrix), -1))
