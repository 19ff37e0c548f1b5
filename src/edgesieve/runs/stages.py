"""The stages of a run, in order: the pipeline, then what saves its result."""

from dataclasses import replace
from typing import Any

from edgesieve import pipeline
from edgesieve.audit.research import audit
from edgesieve.replay import replay_from
from edgesieve.reports import write_report
from edgesieve.result import Selection
from edgesieve.runs import history, record
from edgesieve.runs.folder import Run, aside
from edgesieve.runs.load import Intake


def select_and_save(
    intake: Intake,
    run: pipeline.Runner = pipeline.IN_PROCESS,
    *,
    flow_run: str | None = None,
    email: bool = False,
) -> tuple[Run, Selection]:
    """The caller has locked the folder of runs. `email` says that the report is to be sent."""
    inputs, settings = intake.inputs, intake.settings
    selection, workings = pipeline.select(inputs, run)
    parts: dict[str, Any] = {
        "audit": None if settings.audit is False else run(audit, inputs, workings, selection),
        "replay": run(replay_from, inputs.universe, settings) if settings.replay else None,
    }
    if settings.audit:  # as in `score --audit --json`
        selection = replace(selection, audit=parts["audit"])
    with aside(settings.out) as folder:
        draft = run(record.draft, intake, selection, folder)
        parts["history"] = run(history.look_back, intake, draft)
        run(write_report, selection, folder, sources=inputs.universe.sources, **parts)
        return run(record.seal, draft, parts, flow_run=flow_run, email=email), selection
