"""Delivery, with the password from the environment or a Prefect secret.

The password is fetched where it is used, so it is never a parameter of a flow or a task.
"""

import logging
import os
import socket

from edgesieve.errors import DeliveryError, EdgesieveError
from edgesieve.mail import delivery
from edgesieve.runs.folder import Run
from edgesieve.settings.operation import PASSWORD_VARIABLE, Email

logger = logging.getLogger(__name__)


def password(email: Email) -> str | None:
    if not email.password_secret:
        return os.getenv(PASSWORD_VARIABLE)
    from prefect.blocks.system import Secret

    from edgesieve.flows.server import API_FAULTS, connected

    try:
        with connected():
            return str(Secret.load(email.password_secret).get())  # type: ignore[union-attr]
    except (ValueError, EdgesieveError, *API_FAULTS):
        raise DeliveryError(
            f"Nothing was sent: the Prefect secret `{email.password_secret}` could not be read. "
            "Save it on the server in use, or correct `email.password_secret`; then use "
            "`edgesieve send`."
        ) from None


def send_report(run: Run, email: Email, *, again: bool = False) -> list[str]:
    return delivery.deliver(run, email, password(email), again=again)


def send_failure(email: Email | None, cause: str, subject: str = "the run failed") -> None:
    """Best effort, since there is nobody left to tell if this fails too."""
    text = (
        f"{cause}\n\nThere is no new report from edgesieve on {socket.gethostname()}, and earlier "
        "runs are untouched. Put the cause right, then trigger a run."
    )
    try:
        if email:
            delivery.send_note(email, password(email), subject, text)
    except DeliveryError as error:
        logger.warning("The failure could not be reported by email. %s", error)
