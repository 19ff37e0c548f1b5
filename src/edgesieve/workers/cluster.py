"""Work on a Dask cluster. Import this late: Dask is an extra.

Data goes out as tasks that return it, and is not scattered: the scheduler then keeps a copy, and
replaces what a lost worker held.
"""

import logging
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import dask.config
import loky  # noqa: F401  # it registers its way of starting a process
from distributed import Client, KilledWorker, LocalCluster

from edgesieve.errors import EdgesieveError
from edgesieve.stats.parallel import single_threaded_blas
from edgesieve.workers.local import safe_path
from edgesieve.workers.order import Item, Result, in_order

logger = logging.getLogger(__name__)

SECONDS_TO_CONNECT = 15
SECONDS_FOR_A_WORKER = 120
# Only holders of a key made for this run may connect, and no web page shows what is going on.
LOCKED = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "security": True}
NO_PAGES = {f"distributed.{node}.http.routes": list[str]() for node in ("scheduler", "worker")}
NO_MAIN = {
    "distributed.worker.multiprocessing-method": "loky"
}  # or workers rerun the user's script

warnings.filterwarnings("ignore", "Sending large graph")


def on_dask(
    work: Callable[[Item], Result], items: Sequence[Item], where: int | str
) -> Generator[Result, None, None]:
    """`work` on each item, in order, on so many local workers or at this scheduler's address."""
    logger.info("Connecting to Dask")
    with ExitStack() as stack:
        address = stack.enter_context(local_cluster(where)) if isinstance(where, int) else where
        with reaching(where):
            client: Any = Client(  # type: ignore[no-untyped-call]
                address, timeout=SECONDS_TO_CONNECT, set_as_default=False
            )
            stack.enter_context(client).wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        stack.enter_context(dying_workers())
        shared, threads = share(client, work), sum(client.nthreads().values())
        yield from in_order(
            lambda item: client.submit(call, shared, item, pure=False), items, threads
        )


@contextmanager
def local_cluster(workers: int) -> Iterator[LocalCluster]:
    """Worker processes that run nobody's work but ours."""
    with (
        dask.config.set(NO_PAGES | NO_MAIN),
        safe_path(),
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


@contextmanager
def reaching(where: int | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EdgesieveError(
            f"No Dask scheduler with a worker answers for `dask` = {where}. Start one, or "
            "give a number of local workers."
        ) from error


@contextmanager
def dying_workers() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise EdgesieveError(
            "Dask's workers died again and again. See their logs; they may need more memory."
        ) from error


def share(client: Any, work: Callable[..., Any]) -> Any:
    """A future for `call`. The work can hold arrays, so it is sent once."""
    return client.submit(lambda: work, pure=False)


def call(work: Callable[..., Result], *arguments: Any) -> Result:
    with single_threaded_blas():
        return work(*arguments)
