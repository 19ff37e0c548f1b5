"""A replay on one core and on two, and on Dask: `python -m benchmarks.replay [CSV]`. Linux only.

The CSV holds monthly returns in percent for 2000 to 2024, such as Chen and Zimmermann's 212 anomaly
portfolios. With it, 180 monthly decisions are timed against one `score` instead.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.commands import ANSWERS, write
from benchmarks.measure import Cost, measure

LARGE = (2520, 1000, 252)
WAYS = {"one core": (1, ""), "two cores": (2, ""), "one Dask worker": (1, "--dask 1")} | {
    "two Dask workers": (2, "--dask 2")
}


def cost(command: str, path: object, flags: str, cores: int = 2) -> Cost:
    pin = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores])
    arguments = [command, path, *f"{ANSWERS} {flags}".split()]
    return measure(sys.executable, "-m", "edgesieve", *arguments, preexec_fn=pin)


def against_score(path: str) -> None:
    reading = "--unit percent --incubation-start all"
    score = min(cost("score", path, reading) for _ in range(3))
    monthly = f"{reading} --replay-every 1 --replay-window 10 --replay-start 2010"
    replay = min(cost("replay", path, monthly) for _ in range(2))
    print(f"score: {score}\nreplay: {replay}\n{replay.seconds / score.seconds:.1f}x (target 10x)")


def by_workers() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write(path := Path(scratch, "large.parquet"), *LARGE)
        costs = {
            name: cost("replay", path, f"--replay-every 1 --json {flags}", cores)
            for name, (cores, flags) in WAYS.items()
        }
    if len({found.output for found in costs.values()}) > 1:
        sys.exit("The results differ.")
    for name, found in costs.items():
        print(f"{name:18}{found}")
    local, dask = ([found.seconds for found in costs.values()][at : at + 2] for at in (0, 2))
    print(f"Two against one: {local[0] / local[1]:.2f}x, on Dask {dask[0] / dask[1]:.2f}x (1.7x)")


if __name__ == "__main__":
    against_score(sys.argv[1]) if sys.argv[1:] else by_workers()
