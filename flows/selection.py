"""The flow: read, four tests side by side, decide, report, save, email."""

from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from prefect import flow

from edgesieve.evidence import Prepared, Tests
from edgesieve.flows import artifact
from edgesieve.flows.cluster import compute
from edgesieve.result import Selection
from edgesieve.runs.folder import Run, aside, locked, run_folders
from edgesieve.runs.intake import Intake
from edgesieve.settings import load_settings
from edgesieve.tasks import stages

# Data that the caller has validated already. As a parameter, Prefect would copy it to its server.
_validated: ContextVar[Intake | None] = ContextVar("validated", default=None)


@dataclass(frozen=True)
class Outcome:
    run: Run
    selection: Selection
    undelivered: str | None = None


def run_on(intake: Intake, config: str | None, settings: dict[str, Any], send: bool) -> Outcome:
    token = _validated.set(intake)
    try:
        return selection_flow(config, settings, send)
    finally:
        _validated.reset(token)


@flow(name="edgesieve", persist_result=False)
def selection_flow(
    config: str | None = None, settings: dict[str, Any] | None = None, send: bool = True
) -> Outcome:
    intake = _validated.get()
    chosen = intake.settings if intake else load_settings(config, **(settings or {}))
    with locked(chosen.out):
        if not intake or intake.folders != run_folders(chosen.out):
            intake = stages.read(chosen)
        prepared = intake.prepared
        tests = _test(prepared)
        selection = stages.decide(prepared, tests)
        with aside(chosen.out) as folder:
            draft = stages.store(intake, selection, folder)
            stages.report(selection, folder, sources=prepared.universe.sources)
            run = stages.publish(draft)
    artifact.show(selection, run)
    return Outcome(run, selection)


def _test(prepared: Prepared) -> Tests:
    field = prepared.field
    with compute(field.settings) as (runner, panel_of), runner:
        field = replace(field, panel=panel_of(field.panel.matrix, field.panel.columns))
        futures = {
            name: runner.submit(test, {"field": field}) for name, test in stages.TESTS.items()
        }
        return Tests(**{name: future.result() for name, future in futures.items()})
