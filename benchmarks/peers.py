"""edgesieve against its fastest peers, and against itself at scale: `python -m benchmarks.peers`.

The peers are installed apart, in `benchmarks/.peers`. It exits with 1 if two answers disagree.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Cost, measure

HOME = Path(__file__).parent / ".peers"
PEERS = ("phacker==0.1.0", "holdout-backtest==0.1.0", "arch==9.0.0")
P_VALUE_NOISE = 0.08  # between two bootstraps of 1,000 samples
RACES = [
    ("pbo", 1280, 100, 4),
    ("pbo", 2560, 1000, 8),
    ("pbo", 2560, 10_000, 4),
    ("snooping", 2560, 1000, 10),
    ("selection", 2560, 1000, 10),
]


def install_peers() -> Path:
    uv, python = os.environ.get("UV", "uv"), HOME / "bin" / "python"
    subprocess.run([uv, "venv", "-q", "--allow-existing", "-p", sys.executable, HOME], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", python, *PEERS], check=True)
    return python


def contend(python: object, name: str, *shape: int) -> tuple[Cost, dict]:
    cost = measure(python, "-m", "benchmarks.contenders", name, *shape, cwd=HOME.parents[1])
    said = json.loads(cost.output)
    return cost._replace(seconds=said["seconds"], cpu=said["cpu"]), said["answer"]


def agree(ours: dict, theirs: dict) -> bool:
    slack = {"p": P_VALUE_NOISE, "pbo": 1e-12}
    return all(
        abs(ours[key] - theirs[key]) <= slack[key] if key in slack else ours[key] == theirs[key]
        for key in ours
    )


def show(cost: Cost) -> str:
    return f"{cost.seconds:.3f} s, {cost.cpu:.3f} s of CPU, {cost.megabytes:,.0f} MB"


def main() -> int:
    peer, agreed = install_peers(), []
    for work, periods, strategies, target in RACES:
        theirs, expected = contend(peer, f"their_{work}", periods, strategies, 0)
        ours, found = contend(sys.executable, f"our_{work}", periods, strategies, 0)
        agreed.append(agree(found, expected))
        print(
            f"{work} {periods:,} x {strategies:,}: {theirs.seconds / ours.seconds:.1f}x faster "
            f"(target {target}x); {show(ours)} against {show(theirs)}; "
            + ("the answers agree" if agreed[-1] else f"DISAGREE: {found} and {expected}"),
            flush=True,
        )
    for work, (strategies, ragged), target in [
        ("selection", (10_000, False), 13),
        ("selection", (1000, True), 1.5),
        ("pbo", (1000, True), 1.5),
    ]:
        base, other = (
            contend(sys.executable, f"our_{work}", 2560, *shape)[0]
            for shape in [(1000, 0), (strategies, int(ragged))]
        )
        print(
            f"{work} 2,560 x {strategies:,}{', ragged' * ragged}: "
            f"{other.seconds / base.seconds:.2f}x the time of a full 1,000 "
            f"(target {target}x); {show(other)}",
            flush=True,
        )
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
