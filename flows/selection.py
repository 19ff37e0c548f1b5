"""The flow: read, four tests side by side, decide, report, save, email."""

from dataclasses import dataclass
from typing import Any

from prefect import flow

from edgesieve.flows import artifact, handover
from edgesieve.flows.cluster import run_tests
from edgesieve.result import Selection
from edgesieve.runs.folder import Run, aside, locked, run_folders
from edgesieve.runs.intake import Intake
from edgesieve.settings import load_settings
from edgesieve.tasks import stages


@dataclass(frozen=True)
class Outcome:
    run: Run
    selection: Selection
    undelivered: str | None = None


def run_on(intake: Intake, config: str | None, settings: dict[str, Any], send: bool) -> Outcome:
    token = handover.validated.set(intake)
    try:
        return selection_flow(config, settings, send)
    finally:
        handover.validated.reset(token)


@flow(name="edgesieve", persist_result=False)
def selection_flow(
    config: str | None = None, settings: dict[str, Any] | None = None, send: bool = True
) -> Outcome:
    intake = handover.validated.get()
    chosen = intake.settings if intake else load_settings(config, **(settings or {}))
    with locked(chosen.out):
        if not intake or intake.folders != run_folders(chosen.out):
            intake = stages.read(chosen)
        prepared = intake.prepared
        tests = run_tests(prepared.field, stages.TESTS)
        selection = stages.decide(prepared, tests)
        with aside(chosen.out) as folder:
            draft = stages.store(intake, selection, folder)
            stages.report(selection, folder, sources=prepared.universe.sources)
            run = stages.publish(draft)
    artifact.show(selection, run)
    return Outcome(run, selection)
