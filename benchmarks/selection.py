"""`select` and `replay` in Python, after the imports: `python -m benchmarks.selection`.

To compare two versions, run this with each one's Python. What a version lacks is left out.
"""

import time
from contextlib import suppress
from functools import partial

import numpy as np

import edgesieve
from benchmarks.worlds import to_frame
from edgesieve.demo import futures
from edgesieve.settings import Settings

ROUNDS = 7


def universe(periods: int, strategies: int, per_year: int):
    """One strategy in ten has a true Sharpe ratio of 1.2."""
    values = np.random.default_rng(0).normal(0, 0.01, (periods, strategies))
    values[:, ::10] += 0.012 / np.sqrt(per_year)
    return to_frame(values, per_year)


def seconds(job) -> tuple[float, float]:
    start, busy = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - start, time.process_time() - busy


def unanswered(frame) -> None:
    """It decides again to see whether cash and a benchmark matter, and then asks for them."""
    with suppress(edgesieve.InputError):
        edgesieve.select(frame, trials="all")


def main() -> None:
    has_benchmark = "benchmark" in Settings.model_fields
    given = {"trials": "all", "risk_free": 0} | ({"benchmark": "cash"} if has_benchmark else {})
    select, monthly = partial(edgesieve.select, **given), universe(120, 200, 12)
    jobs = {"120 x 200": partial(select, monthly)}
    if has_benchmark:
        pnl, roster = futures.generate()
        book = partial(select, pnl, roster=roster, unit="pnl")
        jobs |= {
            "with a benchmark": partial(select, monthly, benchmark="s000001"),
            "with neither answer": partial(unanswered, monthly),
            "2,520 x 50": partial(select, universe(2520, 50, 252)),
            "2,520 x 500": partial(select, large := universe(2520, 500, 252)),
            "with a benchmark too": partial(select, large, benchmark="s000001"),
            "futures demo": book,
            "with the audit": partial(book, audit=True),
            "replay 2,520 x 50": partial(edgesieve.replay, universe(2520, 50, 252), **given),
        }
    least = np.min([[seconds(job) for job in jobs.values()] for _ in range(ROUNDS)], axis=0)
    for name, (wall, cpu) in zip(jobs, least, strict=True):
        print(f"{name:22}{wall:7.3f} s{cpu:7.3f} s of CPU")


if __name__ == "__main__":
    main()
