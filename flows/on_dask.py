"""The matrix on a Dask cluster, in chunks of strategies, so that no worker holds all of it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from distributed import worker_client
from prefect_dask.task_runners import DaskTaskRunner

from edgesieve.flows.server import drain
from edgesieve.stats.parallel import Item, Panel, Result
from edgesieve.workers.cluster import (
    SECONDS_FOR_A_WORKER,
    SECONDS_TO_CONNECT,
    call,
    dying_workers,
    local_cluster,
    reaching,
    share,
)

logger = logging.getLogger(__name__)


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
        with reaching(where):
            runner.client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        logger.info("Running the tests on Dask")
        with dying_workers():
            yield runner
            runner.client.run(drain, on_error="ignore")  # the tasks' logs are still on the workers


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
        shared, jobs = share(client, work), zip(*arguments, strict=True)
        return list(client.gather([client.submit(call, shared, *job, pure=False) for job in jobs]))


def _chunk(values: Item) -> Item:
    return values
