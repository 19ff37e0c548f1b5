"""The files of a run folder, other than the report."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from edgesieve import __version__
from edgesieve.forecast.predictive import cone
from edgesieve.result import Selection, plain
from edgesieve.runs import snapshot
from edgesieve.runs.files import sha256, write_json, write_parquet
from edgesieve.runs.folder import FORMAT, MANIFEST, RESULT, SCORES, Run, new_id, publish
from edgesieve.runs.load import Intake
from edgesieve.schemas.sheets import write_csv

LIBRARIES = ("numpy", "scipy", "polars", "pandera", "prefect", "matplotlib", "weasyprint")
WEIGHT_COLUMNS = ("strategy", "tier", "weight", "units", "amount", "reason")
HOLDING_COLUMNS = (*WEIGHT_COLUMNS, "mix", "volatility", "expected_sharpe")
SUMMARY_FIELDS = (
    "as_of", "verdict", "headline", "deployed", "trials", "pbo", "unit", "periods_per_year",
)  # fmt: skip
FORECAST_FIELDS = ("sharpe", "low", "high", "naive_sharpe")
# These say how the run was started and sent, and have no bearing on its result.
UNRECORDED_SETTINGS = {"email", "schedule", "out", "dask"}


def draft(intake: Intake, selection: Selection, folder: Path) -> Run:
    """Write the result and the parsed data, and return the run as far as it is known."""
    universe, settings = intake.inputs.universe, intake.settings
    trials = intake.inputs.trials
    fingerprints = snapshot.save(universe, trials, folder, intake.previous)
    result = selection.to_dict()
    write_json(folder / RESULT, result)
    write_csv(selection.holdings.select(WEIGHT_COLUMNS), folder / "weights.csv")
    write_csv(selection.strategies, folder / "scores.csv")
    write_parquet(folder / SCORES, selection.strategies)
    write_csv(selection.trades, folder / "trades.csv")
    manifest = {
        "format": FORMAT,
        "id": new_id(settings.out, intake.started),
        "number": intake.number,
        "started": intake.started.isoformat(),
        "rerun": intake.rerun,
        "previous": intake.previous and intake.previous.id,
        "summary": summarise(selection, result),
        "seed": settings.seed,
        "settings": settings.model_dump(mode="json", exclude=UNRECORDED_SETTINGS),
        "overrides": result["overrides"],
        "vanished": list(intake.vanished),
        "versions": {"edgesieve": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
        "fingerprints": fingerprints,
        "inputs": plain(universe.sources),
        "trial_log": trials.log and {"path": trials.log["path"], "sha256": trials.log["sha256"]},
    }
    return Run(folder, manifest)


def seal(run: Run, parts: dict[str, Any], *, flow_run: str | None, email: bool) -> Run:
    """Add the further parts' documents and the manifest, and publish the run."""
    for name, part in parts.items():
        if part is not None:
            write_json(run.folder / f"{name}.json", part.to_dict())
    fields = {"flow_run": flow_run, "email": email}
    files = sorted(path for path in run.folder.rglob("*") if path.is_file())
    outputs = {path.relative_to(run.folder).as_posix(): sha256(path) for path in files}
    write_json(run.folder / MANIFEST, run.manifest | fields | {"outputs": outputs})
    return publish(run.folder)


def summarise(selection: Selection, result: dict[str, Any]) -> dict[str, Any]:
    """The manifest's copy of the decision, which the email and the history read."""
    in_mix = selection.strategies.filter((pl.col("weight") > 0) | (pl.col("mix") > 0))
    return {name: result[name] for name in SUMMARY_FIELDS} | {
        "strategies": len(selection.strategies),
        "forecast": {name: result["forecast"][name] for name in FORECAST_FIELDS},
        "forecast_in_words": selection.forecast_in_words,
        "warnings": len(selection.warnings),
        "mix": [
            {name: plain(row[name]) for name in HOLDING_COLUMNS}
            | {"bad_drawdown": _bad_drawdown(row, selection)}
            for row in in_mix.iter_rows(named=True)
        ],
    }


def _bad_drawdown(row: dict[str, Any], selection: Selection) -> float | None:
    """The fall that the strategy should exceed one year in twenty, fixed on the day it is held."""
    if not (row["weight"] > 0 and row["expected_sharpe"] is not None):
        return None
    rng = np.random.default_rng([selection.settings.seed, 6])
    draws = rng.normal(row["expected_sharpe"], row["sharpe_error"], 500)
    year = cone(draws, row["volatility"], rng, compound=selection.unit == "return")
    return float(year.bad_drawdown)
