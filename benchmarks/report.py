"""The report's CPU time and size, for the demos and large universes: `python -m benchmarks.report`.

To compare two versions, run this file with each one's Python.
"""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import edgesieve
from edgesieve.demo import futures, survivors
from edgesieve.reports import write_report

DAYS, ROUNDS = 504, 3
QUICK = {"samples": 100, "blocks": 8, "risk_free": 0, "benchmark": "cash", "audit": True}


def universe(strategies: int) -> pl.DataFrame:
    """One strategy in ten has a true Sharpe ratio of 1.5."""
    values = np.random.default_rng(0).normal(0, 0.01, (DAYS, strategies))
    values[:, ::10] += 0.01 * 1.5 / np.sqrt(252)
    dates = np.busday_offset(np.datetime64("2026-12-31"), np.arange(1 - DAYS, 1))
    return pl.DataFrame(values).with_columns(date=dates)


def measure(name: str, select: Callable[[], edgesieve.Selection], folder: Path) -> None:
    """The least time, each on a fresh copy, since a selection caches part of the report's data."""
    selection, times = select(), []
    for _ in range(ROUNDS):
        start = time.process_time()
        write_report(replace(selection), folder)
        times.append(time.process_time() - start)
    sizes = (f"{path.suffix[1:]} {path.stat().st_size / 1e6:.1f} MB" for path in folder.iterdir())
    print(f"{name}, {len(selection.holdings)} held: {min(times):.2f} s; {', '.join(sorted(sizes))}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        out, book = Path(scratch, "out"), futures.write(Path(scratch))
        demo = partial(edgesieve.select, survivors.generate()[0], trials=survivors.TRIALS)
        measure("demo", partial(demo, audit=True), out)
        measure("futures demo", partial(edgesieve.select, config=book, audit=True), out)
        for size in (2_000, 100_000):
            select = partial(edgesieve.select, universe(size), trials=size, **QUICK)
            measure(f"{size:,} strategies", select, out)


if __name__ == "__main__":
    main()
