"""The flow for a Prefect work pool, where no `serve` is there to email a failure."""

from contextlib import suppress
from typing import Any

from edgesieve.errors import InputError
from edgesieve.flows import mail
from edgesieve.flows.selection import Undelivered, selection_flow
from edgesieve.settings import load_settings


def report_failure(flow: Any, flow_run: Any, state: Any) -> None:
    parameters, cause = flow_run.parameters, state.message or state.name
    if parameters.get("send", True) and Undelivered.__name__ not in cause:
        with suppress(InputError):  # without valid settings there is no address to write to
            mail.send_failure(load_settings(parameters.get("config")).email, cause)


pooled_flow = selection_flow.with_options(on_failure=[report_failure], on_crashed=[report_failure])
