"""Work on a process for each core, once there is enough of it to pay for starting them.

Workers are fresh interpreters that never import the user's script. This module imports little, so
that a new worker reads its work at once and the next can start.
"""

import logging
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe, current_process
from typing import Any

from edgesieve.workers.order import Item, Result, in_order

logger = logging.getLogger(__name__)

SECONDS_FOR_A_WORKER = 2.0  # of work, which is about twice what its start costs
WORKER_BYTES = 250e6  # before any work
ALL_WORKERS_BYTES = 6e9
ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Or glibc hands each of NumPy's temporary arrays back to the system, and asks for it again.
    "MALLOC_MMAP_THRESHOLD_": "30000000",
    "MALLOC_TRIM_THRESHOLD_": "100000000",
}

_work: Callable[[Any], Any]  # in a worker


def on_local_cores(
    work: Callable[[Item], Result], items: Sequence[Item], needs_bytes: float = 0
) -> Generator[Result, None, None]:
    """`work` on each item, in order. What a lost worker leaves undone is done in this process."""
    from loky import cpu_count

    most = min(cpu_count(), int(ALL_WORKERS_BYTES // (WORKER_BYTES + needs_bytes)))
    done, spent, may_spread = 0, 0.0, not current_process().daemon
    while done < len(items):
        left = items[done:]
        worth = int(spent / max(done, 1) * len(left) / SECONDS_FOR_A_WORKER)
        if may_spread and (workers := min(most, worth, len(left))) > 1:
            may_spread = False
            try:
                with _pool(work, workers) as pool:
                    for result in in_order(lambda item: pool.submit(_do, item), left, workers):
                        done += 1
                        yield result
            except (BrokenExecutor, OSError, NotImplementedError) as fault:
                logger.info("Going on without workers (%s)", type(fault).__name__)
        else:
            start = time.perf_counter()
            result = work(left[0])
            done, spent = done + 1, spent + time.perf_counter() - start
            yield result


@contextmanager
def _pool(work: Callable[[Any], Any], workers: int) -> Iterator[Any]:
    from loky import ProcessPoolExecutor
    from loky.backend.reduction import dumps

    logger.info("Starting %d workers", workers)
    lifeline, held = Pipe(duplex=False)
    with lifeline, held, ExitStack() as stack:
        with safe_path():
            start = {"initializer": _start, "initargs": (bytes(dumps(work)), lifeline)}
            pool = ProcessPoolExecutor(workers, env=ENVIRONMENT, **start)
            stack.callback(pool.shutdown, kill_workers=True)
            pool.submit(int)  # which starts them all
        yield pool


@contextmanager
def safe_path() -> Iterator[None]:
    """Interpreters that start meanwhile import nothing, such as a signal.py, from this folder."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop("PYTHONSAFEPATH", None)
        else:
            os.environ["PYTHONSAFEPATH"] = before


def _start(work: bytes, lifeline: Any) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    from edgesieve.stats import parallel

    parallel.CORES = 1  # the other workers have the rest
    _work = pickle.loads(work)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()


def _end_with_parent(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)


def _do(item: Any) -> Any:
    return _work(item)
