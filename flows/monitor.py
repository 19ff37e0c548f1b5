"""The monitor flow: the holdings against their cut levels, without a new selection."""

import logging
from functools import partial
from typing import Any

from prefect import flow

from edgesieve.flows.runner import TaskRunner
from edgesieve.monitor.watch import Check, check, tell
from edgesieve.runs.incidents import Incident
from edgesieve.settings import Settings, load_settings
from edgesieve.settings.operation import Email
from edgesieve.tasks import logs
from edgesieve.tasks.stages import RETRIED, task

logger = logging.getLogger(__name__)

CHECK = task("check the holdings", "Setting the fresh data against the cut levels", **RETRIED)
ALERT = task("alert", "Putting any new breach in the outbox", **RETRIED)


@flow(name="edgesieve-monitor", persist_result=False)
def monitor_flow(
    config: str | None = None, settings: dict[str, Any] | None = None, send: bool = True
) -> None:
    """Check the holdings against their cut levels, and email each new breach once.

    Args:
        config: The settings file, which is read afresh.
        settings: Overrides for this check.
        send: Whether to email a breach.
    """
    chosen, run = load_settings(config, **(settings or {})), TaskRunner(None)
    with logs.forwarded():
        found = run.call(CHECK, partial(check, chosen))
        logger.log(logging.WARNING if found.breaches else logging.INFO, found.in_words)
        if send and chosen.email:
            run.call(ALERT, partial(_alert, found, chosen, chosen.email))


def _alert(found: Check, settings: Settings, email: Email) -> None:
    """The outbox stands in for every recipient: `serve` sees each notice through to them."""

    def post(_: Email, subject: str, text: str) -> None:
        Incident(subject=subject, cause=text, email=True).save(settings)

    tell(found, settings.out, email.model_copy(update={"to": ("the outbox",)}), post)
