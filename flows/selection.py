"""The flow: read, four tests side by side, decide, report, save, email."""

from dataclasses import dataclass, replace
from typing import Any

from prefect import flow
from prefect.runtime import flow_run

from edgesieve.errors import DeliveryError, EdgesieveError
from edgesieve.flows import artifact, handover, mail
from edgesieve.flows.runner import TaskRunner
from edgesieve.flows.server import API_FAULTS, REMEDY
from edgesieve.result import Selection
from edgesieve.runs.folder import Run, locked, run_folders
from edgesieve.runs.load import Loaded, load
from edgesieve.runs.stages import select_and_save
from edgesieve.settings import load_settings
from edgesieve.tasks import stages

_email = stages.task("email", mail.send_report)


@dataclass(frozen=True)
class Outcome:
    run: Run
    selection: Selection
    undelivered: str | None = None


class Undelivered(DeliveryError):
    """Fails the flow run, and still hands the saved run to the caller."""

    outcome: Outcome


def run_on(loaded: Loaded, config: str | None, settings: dict[str, Any], send: bool) -> Outcome:
    token = handover.validated.set(loaded)
    try:
        return selection_flow(config, settings, send)
    except Undelivered as failure:
        return failure.outcome
    except API_FAULTS as fault:
        raise EdgesieveError(
            f"The Prefect server failed during the run ({type(fault).__name__}). {REMEDY} "
            "`edgesieve history` shows whether the run was saved and sent."
        ) from fault
    finally:
        handover.validated.reset(token)


@flow(name="edgesieve", persist_result=False)
def selection_flow(
    config: str | None = None, settings: dict[str, Any] | None = None, send: bool = True
) -> Outcome:
    """Select strategies, save the report and email it.

    Args:
        config: The settings file, which is read afresh.
        settings: Overrides for this run, such as {"as_of": "2025-12-31"}.
        send: Whether to email the report.
    """
    loaded = handover.validated.get()
    chosen = loaded.settings if loaded else load_settings(config, **(settings or {}))
    email = chosen.email if send else None
    with locked(chosen.out):
        if not loaded or loaded.folders != run_folders(chosen.out):
            loaded = stages.TASKS[load](chosen)
        runner = TaskRunner(chosen.dask)
        outcome = Outcome(*select_and_save(loaded, runner, flow_run=flow_run.id, email=bool(email)))
    artifact.show(outcome.selection, outcome.run)
    try:
        if email:
            _email(outcome.run, email)
    except DeliveryError as error:
        failure = Undelivered(error)
        failure.outcome = replace(outcome, undelivered=str(error))
        raise failure from None
    return outcome
