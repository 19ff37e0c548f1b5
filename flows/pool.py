"""The flow for a Prefect work pool, where no `serve` is there to email a failure."""

import logging
from contextlib import suppress
from typing import Any

from edgesieve.errors import InputError
from edgesieve.flows import mail
from edgesieve.flows.deployment import error_of
from edgesieve.flows.selection import selection_flow
from edgesieve.mail.outbox import Outbox
from edgesieve.runs.folder import saved_by
from edgesieve.runs.incidents import RUN_FAILED
from edgesieve.settings import load_settings

logger = logging.getLogger(__name__)


def report_failure(flow: Any, flow_run: Any, state: Any) -> None:
    parameters = flow_run.parameters
    with suppress(InputError):  # without valid settings there is no address to write to
        outbox = Outbox(settings := load_settings(parameters.get("config")))
        if not saved_by(settings.out, str(flow_run.id)):
            email = parameters.get("send", True) and not parameters.get("draft")
            outbox.report(RUN_FAILED, str(error_of(state)), email=email)
            for line in outbox.flush(mail.password(settings.email), ("waiting",)) if email else ():
                logger.warning(line)


pooled_flow = selection_flow.with_options(on_failure=[report_failure], on_crashed=[report_failure])
