"""The flow: read, four tests side by side, decide, report, save, email."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from prefect import flow
from prefect.runtime import flow_run
from prefect.utilities.timeout import timeout

from edgesieve.errors import DeliveryError, EdgesieveError, InputError
from edgesieve.flows import artifact, handover, mail
from edgesieve.flows.own_server import REMEDY
from edgesieve.flows.runner import TaskRunner
from edgesieve.flows.server import API_FAULTS
from edgesieve.mail import delivery
from edgesieve.result import Selection
from edgesieve.runs import sent
from edgesieve.runs.folder import Run, check_destination, locked, overdue
from edgesieve.runs.load import Loaded, read_and_validate
from edgesieve.runs.stages import select_and_save
from edgesieve.settings import load_settings
from edgesieve.settings.operation import Email
from edgesieve.tasks import logs, stages
from edgesieve.text import listing

logger = logging.getLogger(__name__)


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
        return selection_flow(config, settings, send, loaded.draft)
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
    config: str | None = None,
    settings: dict[str, Any] | None = None,
    send: bool = True,
    draft: bool = False,
) -> Outcome:
    """Select strategies, save the report and email it.

    Args:
        config: The settings file, which is read afresh.
        settings: Overrides for this run, such as {"as_of": "2025-12-31"}.
        send: Whether to email the report.
        draft: A report that is not advice: never the latest run, emailed or counted.
    """
    ahead = handover.validated.get()
    chosen = ahead.settings if ahead else load_settings(config, **(settings or {}))
    check_destination(chosen.out)
    run, email = TaskRunner(chosen.dask), chosen.email if send and not draft else None
    with logs.forwarded():
        try:
            with timeout(chosen.deadline), locked(chosen):
                loaded = run(read_and_validate, chosen, ahead, draft=draft, email=bool(email))
                outcome = Outcome(*select_and_save(loaded, run, flow_run=flow_run.id))
        except TimeoutError:
            raise overdue(chosen) from None
        except InputError as error:  # under the name by which `trigger` knows it
            raise InputError(error) from None
        artifact.show(outcome.selection, outcome.run)
        try:
            if email:
                _email(run, outcome.run, email)
        except DeliveryError as error:
            failure = Undelivered(error)
            failure.outcome = replace(outcome, undelivered=str(error))
            raise failure from None
    return outcome


def _email(run: TaskRunner, saved: Run, email: Email) -> None:
    """Each of `email.retries` is a retry of the task, for those who still lack the report."""
    task = stages.task(
        "email",
        "Sending the report",
        retries=email.retries,
        retry_delay_seconds=delivery.pauses(email),
        retry_condition_fn=lambda *_: sent.state(saved.folder.parent, saved) == "waiting",
    )
    run.call(task, partial(_send, saved, email.model_copy(update={"retries": 0})))


def _send(saved: Run, email: Email) -> None:
    logger.info("Sent to %s", listing(mail.send_report(saved, email)) or "nobody new")
