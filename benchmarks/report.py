"""The report's cost against the size of the universe: `python -m benchmarks.report`."""

import tempfile
import time

import numpy as np
import polars as pl

import edgesieve
from edgesieve.demo.survivors import TRIALS, generate
from edgesieve.reports import write_report

DAYS, ROUNDS, TARGET = 1260, 3, 2.0


def universe(strategies: int) -> pl.DataFrame:
    """One strategy in ten has a true Sharpe ratio of 1.5."""
    values = np.random.default_rng(0).normal(0, 0.01, (DAYS, strategies))
    values[:, ::10] += 0.01 * 1.5 / np.sqrt(252)
    dates = np.busday_offset(np.datetime64("2026-12-31"), np.arange(1 - DAYS, 1))
    return pl.DataFrame(values).with_columns(date=dates)


def cost(data: pl.DataFrame, trials: int) -> float:
    """The least CPU time, each on a fresh selection, since one caches part of its charts' data."""
    times = []
    for _ in range(ROUNDS):
        selection = edgesieve.select(data, trials=trials)
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            write_report(selection, folder)
            times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    print(f"demo: {cost(generate()[0], TRIALS):.2f} s of CPU")
    small, large = (cost(universe(size), size) for size in (100, 10_000))
    print(f"100 strategies: {small:.2f} s\n10,000 strategies: {large:.2f} s")
    print(f"ratio: {large / small:.2f} (target: at most {TARGET:g})")


if __name__ == "__main__":
    main()
