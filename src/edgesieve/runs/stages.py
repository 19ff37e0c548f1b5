"""The stages of a run after reading, in order: the pipeline, then what saves its result."""

from dataclasses import replace
from typing import Any

from edgesieve import pipeline
from edgesieve.audit.research import audit
from edgesieve.replay import replay_from
from edgesieve.reports import write_report
from edgesieve.result import Selection
from edgesieve.runs import history, record
from edgesieve.runs.folder import Run, staging_folder
from edgesieve.runs.load import Loaded


def select_and_save(
    loaded: Loaded, run: pipeline.Runner = pipeline.IN_PROCESS, *, flow_run: str | None = None
) -> tuple[Run, Selection]:
    """The caller has locked the folder of runs."""
    inputs, settings = loaded.inputs, loaded.settings
    selection, decision = pipeline.select(inputs, run)
    parts: dict[str, Any] = {
        "audit": None if settings.audit is False else run(audit, decision, selection),
        "replay": run(replay_from, inputs.universe, settings) if settings.replay else None,
    }
    if settings.audit:  # as in `score --audit --json`
        selection = replace(selection, audit=parts["audit"])
    with staging_folder(settings) as folder:
        stored = run(record.store, loaded, selection, folder)
        parts["history"] = run(history.look_back, loaded, stored)
        run(
            write_report,
            selection,
            folder,
            sources=inputs.universe.sources,
            pdf=settings.pdf,
            draft=loaded.draft,
            **parts,
        )
        saved = run(record.publish, stored, parts, flow_run=flow_run, private=settings.private)
    return saved, selection
