"""The files of a run folder, other than the report."""

import logging
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from edgesieve import __version__
from edgesieve.ingest.platforms.accounts import without_accounts
from edgesieve.result import Selection, document_head, document_rows, plain
from edgesieve.runs import snapshot
from edgesieve.runs.files import flush, sha256, write_json, write_json_rows, write_parquet
from edgesieve.runs.folder import MANIFEST, RESULT, SCORES, Run, new_id, open_run, point_latest
from edgesieve.runs.load import Loaded
from edgesieve.schemas.manifest import Manifest, Summary, TrialLog, Versions
from edgesieve.schemas.sheets import write_csv
from edgesieve.settings.operation import Operation, Running
from edgesieve.text import count

logger = logging.getLogger(__name__)

WEIGHT_COLUMNS = ("strategy", "tier", "weight", "units", "amount", "reason")
# These say how the run was started and sent, and have no bearing on its result.
UNRECORDED_SETTINGS = {*Operation.model_fields, *Running.model_fields, "dask"}


def store(loaded: Loaded, selection: Selection, folder: Path) -> Run:
    """Write the result and the parsed data, and return the run as far as it is known."""
    universe, settings = loaded.inputs.universe, loaded.settings
    trials = loaded.inputs.trials
    fingerprints = snapshot.save(universe, trials, folder, loaded.previous)
    result = document_head(selection)
    write_json_rows(folder / RESULT, result, "strategies", document_rows(selection))
    write_csv(selection.holdings.select(WEIGHT_COLUMNS), folder / "weights.csv")
    write_csv(selection.strategies, folder / "scores.csv")
    write_parquet(folder / SCORES, selection.strategies)
    write_csv(selection.trades, folder / "trades.csv")
    versions = {"edgesieve": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in Versions.model_fields.keys() - versions}
    manifest = Manifest(
        id=new_id(settings.out, loaded.started, loaded.draft),
        number=loaded.book.number,
        started=loaded.started,
        rerun=loaded.book.rerun,
        draft=loaded.draft,
        email=loaded.email,
        previous=loaded.previous.id if loaded.previous else None,
        summary=summarise(selection, result),
        seed=settings.seed,
        settings=without_accounts(
            settings.model_dump(mode="json", exclude=UNRECORDED_SETTINGS), universe.renamed
        ),
        overrides=result["overrides"],
        vanished=list(loaded.book.vanished),
        versions=Versions(**versions),
        fingerprints=fingerprints,
        inputs=list(universe.sources),
        trial_log=TrialLog.model_validate(trials.log) if trials.log else None,
    )
    return Run(folder, manifest)


def publish(run: Run, parts: dict[str, Any], *, flow_run: str | None, private: bool) -> Run:
    """Finish the staged run, rename it into place, and only then let LATEST name it."""
    target = run.folder.with_name(run.manifest.id)
    if not target.exists():  # as it does if an earlier try failed after the rename
        _finish(run, parts, flow_run)
        for path in (*run.folder.rglob("*"), run.folder):
            if private:
                path.chmod(0o700 if path.is_dir() else 0o600)
            flush(path)
        run.folder.rename(target)
    flush(target.parent)
    point_latest(target.parent)
    saved = open_run(target)
    logger.info("Saved %s in %s", count(len(saved.manifest.outputs) + 1, "file"), target)
    return saved


def _finish(run: Run, parts: dict[str, Any], flow_run: str | None) -> None:
    """Add the further parts' documents, and last the manifest."""
    (run.folder / RESULT).stat()  # gone if `out` was moved meanwhile
    for name, part in parts.items():
        if part is not None:
            write_json(run.folder / f"{name}.json", part.to_dict())
    files = sorted(p for p in run.folder.rglob("*") if p.is_file() and p.name != MANIFEST)
    outputs = {path.relative_to(run.folder).as_posix(): sha256(path) for path in files}
    whole = run.manifest.model_copy(update={"flow_run": flow_run, "outputs": outputs})
    write_json(run.folder / MANIFEST, whole.model_dump(mode="json"))


def summarise(selection: Selection, result: dict[str, Any]) -> Summary:
    """The manifest's copy of the decision. Fields that `result` has too are taken from there."""
    in_mix = selection.strategies.filter((pl.col("weight") > 0) | (pl.col("mix") > 0))
    own = {
        "strategies": len(selection.strategies),
        "forecast_in_words": selection.forecast_in_words,
        "warnings": len(selection.warnings),
        "mix": [
            plain(row) | {"bad_drawdown": row["cut_level"]} for row in in_mix.iter_rows(named=True)
        ],
    }
    return Summary.model_validate(result | own)
