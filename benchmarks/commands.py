"""Every command, from start to exit: `python -m benchmarks.commands [--huge | --flow]`.

Each figure is the least of a few rounds, and the jobs take turns. Prefect starts its temporary
server for each flow. `--huge` instead takes 100,000 strategies from Parquet to PDF, once. `--flow`
times only `run` on the futures demo, against an empty flow.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import measure

ROUNDS = 2
ANSWERS = "--trials all --risk-free 0 --benchmark cash"
IMPORTS = "import polars, pandera.polars, scipy.special"
EMPTY_FLOW = "import prefect; prefect.flow(lambda: None)()"
PRIVATE = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_API_URL": "",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
}
FILES = {
    "50.csv": (2520, 50, 252),
    "500.csv": (2520, 500, 252),
    "10000.parquet": (2520, 10_000, 252),
}
# Each is timed on a usual book and on ten times that.
ON_A_BOOK = {
    "init": "init {size}-files",
    "check": "check {size}.csv",
    "score": "score {size}.csv {answers}",
    "replay": "replay {size}.csv {answers}",
    "run": "run {size}.csv {answers} --out {size}",
    "monitor": "monitor {size}.csv {answers} --out {size}",
    "history": "history --out {size}",
    "diff": "diff --out {size}",
    "verify": "verify --out {size}",
}
JOBS = {
    "imports": ["-c", IMPORTS],
    "empty flow": ["-c", EMPTY_FLOW],
    "--help": "--help",
    "luck": "luck --trials 100 --periods 252",
    "log": "log idea",
    "demo": "demo",
    "run futures": "run --config edgesieve-demo-futures/edgesieve.toml",
    **{
        f"{name} {size}": job.format(size=size, answers=ANSWERS)
        for name, job in ON_A_BOOK.items()
        for size in (50, 500)
    },
    "check 10,000": "check 10000.parquet",
    "score 10,000": f"score 10000.parquet {ANSWERS}",
    "run 10,000": f"run 10000.parquet {ANSWERS} --out large",
    "run 10,000 on Dask": f"run 10000.parquet {ANSWERS} --out dask --dask 2",
}
RATIOS = [
    ("score 50", "imports", 3),
    ("demo", "empty flow", 1.6),
    ("run futures", "empty flow", 1.3),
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
    if "init" in arguments:  # it overwrites nothing
        shutil.rmtree(files := folder / arguments[-1], ignore_errors=True)
        files.mkdir()
        shutil.copy(folder / files.name.replace("-files", ".csv"), files)
        folder, arguments[-1] = files, "."
    return measure(sys.executable, *arguments, cwd=folder, env=environment)


def main() -> None:
    huge = sys.argv[1:] == ["--huge"]
    files = {"huge.parquet": (2520, 100_000, 252)} if huge else FILES
    jobs = {"run 100,000": f"run huge.parquet {ANSWERS}"} if huge else JOBS
    if sys.argv[1:] == ["--flow"]:
        files, jobs = {}, {name: JOBS[name] for name in ("empty flow", "run futures")}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # In a child, since a process inherits its parent's peak memory.
        for name, shape in files.items():
            call = f"write(Path({str(folder / name)!r}), *{shape})"
            measure(sys.executable, "-c", f"from benchmarks.commands import *; {call}")
        cost("demo futures", folder)  # which also makes Prefect's database
        for history in {"run 50", "run 500"} & jobs.keys():
            cost(JOBS[history], folder)
        rounds = [
            {name: cost(job, folder) for name, job in jobs.items()}
            for _ in range(1 if huge else ROUNDS)
        ]
    best = {name: min(costs[name] for costs in rounds) for name in jobs}
    for name, least in best.items():
        print(f"{name:22}{least}")
    for name, base, target in (ratio for ratio in RATIOS if ratio[0] in best):
        print(f"{name}: {best[name].seconds / best[base].seconds:.2f}x {base} (target {target}x)")


if __name__ == "__main__":
    main()
