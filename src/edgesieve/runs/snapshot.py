"""The parsed data, stored with a run so that it can be recomputed without the raw files.

The matrices are cut into blocks of periods. New data only adds periods, so a large block that is
the same as the previous run's is a hard link to it and takes no room.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from edgesieve.arrays import Dates, Floats
from edgesieve.ingest.trials import Trials
from edgesieve.runs.files import read_json, sha256, write_json, write_parquet
from edgesieve.runs.folder import Run
from edgesieve.schemas.manifest import Fingerprints
from edgesieve.schemas.roster import plain_roster
from edgesieve.universe import Basis, Finding, Universe

DESCRIPTION, ROSTER = "data/universe.json", "data/roster.parquet"
BLOCK_PERIODS = 256
WORTH_LINKING = 2**20  # bytes


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.data if isinstance(part, np.ndarray) else json.dumps(part).encode())
    return digest.hexdigest()


def _matrices(universe: Universe) -> dict[str, Floats]:
    backtest = universe.backtest
    return {"value": universe.values} | ({} if backtest is None else {"backtest": backtest})


def save(universe: Universe, trials: Trials, folder: Path, previous: Run | None) -> Fingerprints:
    """Write `data/`, and return the fingerprints of the strategies' names and of their records."""
    shutil.rmtree(folder / "data", ignore_errors=True)  # a retry must not write through a link
    (folder / "data").mkdir()
    reusable = {}
    with suppress(OSError, ValueError):  # a damaged run only saves no room
        if previous:
            stored = read_json(previous.folder / DESCRIPTION)["blocks"]
            reusable = {block["content"]: block["file"] for block in stored}
    blocks: list[dict[str, Any]] = []
    for start in range(0, len(universe.dates), BLOCK_PERIODS):
        rows = slice(start, start + BLOCK_PERIODS)
        columns = {name: matrix[rows].ravel("F") for name, matrix in _matrices(universe).items()}
        file, content = f"data/values-{len(blocks):03}.parquet", _digest(*columns.values())
        if not (
            previous and content in reusable and _link(previous, reusable[content], folder / file)
        ):
            write_parquet(folder / file, pl.DataFrame(columns))
        dates = universe.dates[rows].astype(str).tolist()
        blocks.append({"file": file, "content": content, "dates": dates})
        del columns  # before the next block is copied
    write_parquet(folder / ROSTER, universe.roster)
    description = {
        "periods_per_year": universe.periods_per_year,
        "unit": universe.unit,
        "trials": asdict(trials),
        "findings": [asdict(finding) for finding in universe.findings],
        "blocks": blocks,
        "basis": asdict(universe.basis),
        "cash": None if universe.cash is None else universe.cash.tolist(),
    }
    write_json(folder / DESCRIPTION, description)
    return Fingerprints(
        names=_digest(universe.names, universe.roster["status"].to_list()),
        records=_digest(universe.names, blocks),
    )


def _link(previous: Run, file: str, target: Path) -> bool:
    with suppress(OSError):  # not every file system has hard links
        large = (source := previous.folder / file).stat().st_size >= WORTH_LINKING
        if large and sha256(source) == previous.manifest.outputs.get(file):
            target.hardlink_to(source)
    return target.exists()


def roster(run: Run) -> pl.LazyFrame:
    return pl.scan_parquet(run.folder / ROSTER, glob=False)


def blocks(run: Run) -> Iterator[tuple[Dates, dict[str, Floats]]]:
    """Each block's dates, and its periods x strategies matrices by name."""
    for block in read_json(run.folder / DESCRIPTION)["blocks"]:
        dates = np.array(block["dates"], "datetime64[D]")
        frame = pl.read_parquet(run.folder / block["file"], glob=False)
        yield dates, {c.name: c.to_numpy().reshape(len(dates), -1, order="F") for c in frame}


def load(run: Run) -> tuple[Universe, Trials]:
    stored, table = read_json(run.folder / DESCRIPTION), roster(run).collect()
    blank = plain_roster(tuple(table["strategy"]))  # has the columns that later releases added
    table = table.hstack(blank.drop(table.columns, strict=False).get_columns())
    dates = np.array([day for part in stored["blocks"] for day in part["dates"]], "datetime64[D]")
    matrices: dict[str, Floats] = {}
    for days, parts in blocks(run):
        start = np.searchsorted(dates, days[0])
        for name, part in parts.items():
            if name not in matrices:
                matrices[name] = np.empty((len(dates), len(table)), order="F")
            matrices[name][start : start + len(days)] = part
    basis: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in stored.get("basis", {}).items()
    }
    universe = Universe(
        dates=dates,
        names=tuple(table["strategy"]),
        values=matrices["value"],
        periods_per_year=stored["periods_per_year"],
        unit=stored["unit"],
        roster=table,
        backtest=matrices.get("backtest"),
        findings=tuple(Finding(**finding) for finding in stored["findings"]),
        basis=Basis(**basis),
        cash=np.array(stored["cash"]) if stored.get("cash") else None,
        sources=tuple(run.manifest.inputs),
    )
    findings = tuple(Finding(**finding) for finding in stored["trials"]["findings"])
    return universe, Trials(**stored["trials"] | {"findings": findings})
