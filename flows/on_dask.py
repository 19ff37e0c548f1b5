"""The matrix on a Dask cluster, in chunks of strategies, so that no worker holds all of it.

Data goes out as tasks that return it, and is not scattered: the scheduler then keeps a copy, and
replaces what a lost worker held.
"""

import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import dask.config
from distributed import KilledWorker, LocalCluster, worker_client
from prefect_dask.task_runners import DaskTaskRunner

from edgesieve.errors import EdgesieveError
from edgesieve.flows.server import drain
from edgesieve.stats.parallel import Item, Panel, Result, single_threaded_blas

logger = logging.getLogger(__name__)

SECONDS_TO_CONNECT = 15
SECONDS_FOR_A_WORKER = 120
# Only holders of a key made for this run may connect, and no web page shows what is going on.
LOCKED = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "security": True}
NO_PAGES = {f"distributed.{node}.http.routes": list[str]() for node in ("scheduler", "worker")}

warnings.filterwarnings("ignore", "Sending large graph")


@contextmanager
def dask_runner(where: int | str) -> Iterator[DaskTaskRunner]:
    """A runner on so many local worker processes, or on the scheduler at this address."""
    logger.info("Connecting to Dask")
    with ExitStack() as stack:
        if isinstance(where, int):
            runner = DaskTaskRunner(cluster=stack.enter_context(local_cluster(where)))
        else:
            runner = DaskTaskRunner(address=where, client_kwargs={"timeout": SECONDS_TO_CONNECT})
        stack.enter_context(runner)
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
            runner.client.run(drain, on_error="ignore")  # the tasks' logs are still on the workers
        except KilledWorker as error:
            raise EdgesieveError(
                "Dask's workers died again and again. See their logs; they may need more memory."
            ) from error


@contextmanager
def local_cluster(workers: int) -> Iterator[LocalCluster]:
    """Worker processes that run nobody's work but ours."""
    with (
        dask.config.set(NO_PAGES),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private,
        LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=None,
            local_directory=private,  # workers import from it
            silence_logs=logging.CRITICAL,
            scheduler_kwargs={"dashboard": False},
            **LOCKED,
        ) as cluster,
    ):
        yield cluster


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
