"""Delivery, with the password from the environment or a Prefect secret.

The password is fetched where it is used, so it is never a parameter of a flow or a task.
"""

import os
from functools import cache, partial

from edgesieve.errors import EdgesieveError
from edgesieve.mail import delivery, smtp
from edgesieve.mail.oauth import LoginRefused
from edgesieve.runs.folder import Run
from edgesieve.settings.operation import PASSWORD_VARIABLE, Email


def password(email: Email | None) -> smtp.Password:
    if email and email.password_secret:
        return cache(partial(_secret, email.password_secret))
    return os.getenv(PASSWORD_VARIABLE)


def _secret(name: str) -> str:
    from prefect.blocks.system import Secret

    from edgesieve.flows.server import API_FAULTS, connected

    try:
        with connected():
            return str(Secret.load(name).get())  # type: ignore[union-attr]
    except ValueError:
        raise LoginRefused(
            f"there is no Prefect secret `{name}`; add it under Blocks in the UI of `edgesieve "
            "serve`, or correct `email.password_secret`"
        ) from None
    except (EdgesieveError, *API_FAULTS) as fault:
        raise ConnectionError(f"the Prefect secret `{name}` could not be read: {fault}") from None


def send_report(run: Run, email: Email, *, again: bool = False) -> list[str]:
    return delivery.deliver(run, email, password(email), again=again)


def send_note(email: Email, subject: str, text: str) -> None:
    delivery.send_note(email, password(email), subject, text)
