"""The matrix on a Dask cluster, in chunks of strategies, so that no worker holds all of it.

Data goes out as tasks that return it, and is not scattered: the scheduler then keeps a copy, and
replaces what a lost worker held.
"""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from distributed import KilledWorker, worker_client
from prefect_dask.task_runners import DaskTaskRunner

from edgesieve.errors import EdgesieveError
from edgesieve.stats.parallel import Item, Panel, Result, single_threaded_blas

logger = logging.getLogger(__name__)

SECONDS_TO_CONNECT = 15
SECONDS_FOR_A_WORKER = 120
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}

warnings.filterwarnings("ignore", "Sending large graph")


@contextmanager
def dask_runner(where: int | str) -> Iterator[DaskTaskRunner]:
    """A runner on so many local worker processes, or on the scheduler at this address."""
    if isinstance(where, int):
        local = {"n_workers": where, "threads_per_worker": 1, "memory_limit": None}
        quiet = {"silence_logs": logging.CRITICAL, "scheduler_kwargs": {"dashboard": False}}
        runner = DaskTaskRunner(cluster_kwargs=local | quiet | LOOPBACK)
    else:
        runner = DaskTaskRunner(address=where, client_kwargs={"timeout": SECONDS_TO_CONNECT})
    logger.info("Connecting to Dask")
    with runner:
        try:
            runner.client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except OSError as error:
            raise EdgesieveError(
                f"No Dask scheduler with a worker answers for `dask` = {where}. Start one, or "
                "give a number of local workers."
            ) from error
        logger.info("Running the tests on Dask")
        try:
            yield runner
        except KilledWorker as error:
            raise EdgesieveError(
                "Dask's workers died again and again. See their logs; they may need more memory."
            ) from error


class ClusterPanel(Panel):
    """For use inside a task on the cluster. Each chunk's work goes to where the chunk is."""

    def __init__(self, panel: Panel, client: Any) -> None:
        self.columns, self.chunks = panel.columns, panel.chunks
        self.periods, self.strategies = panel.periods, panel.strategies
        self.pieces = [client.submit(_chunk, panel.take(c), pure=False) for c in self.chunks]

    def map(self, work: Callable[..., Result], *by_strategy: Any) -> list[Result]:
        cut = ([array[chunk] for chunk in self.chunks] for array in by_strategy)
        return _on_workers(work, self.pieces, *cut)

    def spread(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return _on_workers(work, items)


def _on_workers(work: Callable[..., Result], *arguments: Sequence[Any]) -> list[Result]:
    with worker_client() as client:
        shared = client.submit(lambda: work, pure=False)  # it can hold arrays: send it once
        jobs = zip(*arguments, strict=True)
        return list(client.gather([client.submit(_call, shared, *job, pure=False) for job in jobs]))


def _chunk(values: Item) -> Item:
    return values


def _call(work: Callable[..., Result], *arguments: Any) -> Result:
    with single_threaded_blas():
        return work(*arguments)
