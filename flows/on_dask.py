"""The matrix on a Dask cluster, in chunks of strategies, so that no worker holds all of it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from distributed import worker_client
from prefect.exceptions import CrashedRun
from prefect_dask.task_runners import DaskTaskRunner

from edgesieve.errors import EdgesieveError
from edgesieve.evidence import Field, Tests
from edgesieve.stats.parallel import Item, Panel, Result, single_threaded_blas

logger = logging.getLogger(__name__)

SECONDS_TO_CONNECT = 15
SECONDS_FOR_A_WORKER = 120
ATTEMPTS = 4
CHUNKS_AT_ONCE = 32  # on their way through the scheduler
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@contextmanager
def dask_runner(where: int | str) -> Iterator[Any]:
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
        yield runner


def with_scattered(field: Field, client: Any, run: Callable[[Field], Tests]) -> Tests:
    """`run` on the field as the cluster holds it.

    Chunks die with their worker, and only this process can replace them, so it then runs again.
    """
    for _ in range(ATTEMPTS):
        try:
            return run(replace(field, panel=ScatteredPanel(field.panel, client)))
        except (CancelledError, CrashedRun, OSError):
            logger.warning("A Dask worker was lost: sending the data again")
    raise EdgesieveError(
        f"Dask lost a worker {ATTEMPTS} times. See the workers' logs; they may need more memory."
    )


class ScatteredPanel(Panel):
    """For use inside a task on the cluster. Each chunk's work goes to where the chunk is."""

    def __init__(self, panel: Panel, client: Any) -> None:
        self.columns, self.chunks = panel.columns, panel.chunks
        self.periods, self.strategies = panel.periods, panel.strategies
        self.pieces = []
        for start in range(0, len(self.chunks), CHUNKS_AT_ONCE):
            some = [panel.take(chunk) for chunk in self.chunks[start : start + CHUNKS_AT_ONCE]]
            self.pieces += client.scatter(some, hash=False, timeout=SECONDS_FOR_A_WORKER)

    def map(self, work: Callable[..., Result], *by_strategy: Any) -> list[Result]:
        cut = ([array[chunk] for chunk in self.chunks] for array in by_strategy)
        return _on_workers(work, self.pieces, *cut)

    def spread(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return _on_workers(work, items)


def _on_workers(work: Callable[..., Result], *arguments: Sequence[Any]) -> list[Result]:
    with worker_client() as client:
        shared = client.scatter([work], hash=False)[0]  # it can hold arrays: send it once
        jobs = [
            client.submit(_call, shared, *job, pure=False) for job in zip(*arguments, strict=True)
        ]
        return [job.result() for job in jobs]


def _call(work: Callable[..., Result], *arguments: Any) -> Result:
    with single_threaded_blas():
        return work(*arguments)
