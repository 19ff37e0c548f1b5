"""Every command, from start to exit: `python -m benchmarks.commands [--huge | --flow]`.

Each figure is the least of a few rounds, and the jobs take turns. Prefect starts its temporary
server for each flow. `--huge` instead takes 100,000 strategies from Parquet to PDF, once. `--flow`
times only `run` on the futures demo, against an empty flow.
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import measure

ROUNDS = 3
IMPORTS = "import polars, pandera.polars, scipy.special"
EMPTY_FLOW = "import prefect; prefect.flow(lambda: None)()"
PRIVATE = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_API_URL": "",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
}
FILES = {
    "20.csv": (840, 20, 252),
    "212.csv": (540, 212, 12),
    "500.csv": (2520, 500, 252),
    "10000.parquet": (2520, 10_000, 252),
}
JOBS = {
    "imports": ["-c", IMPORTS],
    "empty flow": ["-c", EMPTY_FLOW],
    "--help": "--help",
    "luck": "luck --trials 100 --periods 252",
    "log": "log idea",
    "check 20": "check 20.csv",
    "check 10,000": "check 10000.parquet",
    "score 20": "score 20.csv --trials all",
    "score 212 monthly": "score 212.csv --trials all",
    "score 500": "score 500.csv --trials all",
    "score 10,000": "score 10000.parquet --trials all",
    "replay 212 monthly": "replay 212.csv --trials all --replay-window 10",
    "demo": "demo",
    "run futures": "run --config edgesieve-demo-futures/edgesieve.toml",
    "run 500, no audit": "run 500.csv --trials all --out plain --no-audit",
    "run 500": "run 500.csv --trials all",
    "run 10,000": "run 10000.parquet --trials all --out large",
    "run 10,000 on Dask": "run 10000.parquet --trials all --out dask --dask 2",
    "history": "history",
    "verify 500": "verify",
    "diff 500": "diff",
}
RATIOS = [
    ("score 20", "imports", 3),
    ("demo", "empty flow", 1.6),
    ("run futures", "empty flow", 1.3),
    ("replay 212 monthly", "score 212 monthly", 15),
    ("run 500", "run 500, no audit", 1.5),
]


def write(path: Path, periods: int, strategies: int, per_year: int) -> None:
    """One strategy in ten has a true Sharpe ratio of 1.2."""
    import numpy as np

    from benchmarks.worlds import to_frame

    values = np.random.default_rng(0).normal(0, 0.01, (strategies, periods)).round(6).T
    values[:, ::10] += round(0.012 / np.sqrt(per_year), 6)
    frame = to_frame(values, per_year)
    frame.write_csv(path) if path.suffix == ".csv" else frame.write_parquet(path)


def cost(job: str | list[str], folder: Path):
    arguments = ["-m", "edgesieve", *job.split()] if isinstance(job, str) else job
    environment = os.environ | PRIVATE | {"PREFECT_HOME": str(folder / "prefect")}
    return measure(sys.executable, *arguments, cwd=folder, env=environment)


def main() -> None:
    huge = sys.argv[1:] == ["--huge"]
    files = {"huge.parquet": (2520, 100_000, 252)} if huge else FILES
    jobs = {"run 100,000": "run huge.parquet --trials all"} if huge else JOBS
    if sys.argv[1:] == ["--flow"]:
        files, jobs = {}, {name: JOBS[name] for name in ("empty flow", "run futures")}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # In a child, since a process inherits its parent's peak memory.
        for name, shape in files.items():
            call = f"write(Path({str(folder / name)!r}), *{shape})"
            measure(sys.executable, "-c", f"from benchmarks.commands import *; {call}")
        cost("demo futures", folder)  # which also makes Prefect's database
        if "diff 500" in jobs:
            cost(JOBS["run 500"], folder)  # a history
        rounds = [
            {name: cost(job, folder) for name, job in jobs.items()}
            for _ in range(1 if huge else ROUNDS)
        ]
    best = {name: min(costs[name] for costs in rounds) for name in jobs}
    for name, least in best.items():
        print(f"{name:22}{least.seconds:7.2f} s{least.megabytes:7,.0f} MB")
    for name, base, target in (ratio for ratio in RATIOS if ratio[0] in best):
        print(f"{name}: {best[name].seconds / best[base].seconds:.2f}x {base} (target {target}x)")


if __name__ == "__main__":
    main()
