"""Email with retries, and a record of it so that no report goes to anybody twice."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict
from email.message import EmailMessage
from email.utils import parseaddr
from pathlib import Path

from filelock import FileLock

from edgesieve.errors import DeliveryError
from edgesieve.mail import message, smtp
from edgesieve.mail.smtp import Status
from edgesieve.runs.files import read_json, write_json
from edgesieve.runs.folder import Run
from edgesieve.settings.operation import Email
from edgesieve.text import listing

logger = logging.getLogger(__name__)

FIRST_PAUSE, LONGEST_PAUSE = 2.0, 60.0  # seconds; it doubles with each try
Statuses = dict[str, Status]


def deliver(run: Run, email: Email, password: str | None, *, again: bool = False) -> list[str]:
    """Send the report to those who do not have it or, with `again`, to all. Returns who got it."""
    if damage := run.damage():
        raise DeliveryError(
            f"Run {run.id} was not sent: {listing(damage)}. Restore it, or run again."
        )
    path = _ledger(run)
    command = f"edgesieve send {run.id}"
    try:
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_name(".lock")):
            known = statuses(run)
            done = {
                a for a, status in known.items() if status.state in ("delivered", "unconfirmed")
            }
            due = [address for address in recipients(email) if again or address not in done]

            def note(news: Statuses) -> None:
                """A failed repeat must not make a delivered report look unsent."""
                known.update({a: s for a, s in news.items() if a not in done or not s.cause})
                write_json(path, {address: asdict(status) for address, status in known.items()})

            news = _send(email, password, message.report(run, email), due, note) if due else {}
    except OSError as error:
        raise DeliveryError(
            f"Run {run.id} is saved, but its email could not be sent or recorded: {error}. "
            f"Put that right, then use `{command}`."
        ) from None
    result = {address: (known | news)[address] for address in recipients(email)}
    if faults := _faults(result):
        remedy = f"Send it to them with `{command}`."
        if again or any(status.state == "unconfirmed" for status in result.values()):
            remedy = f"If it did not arrive, send it to everyone with `{command} --again`."
        raise DeliveryError(f"Run {run.id} is saved, but was not delivered to {faults}. {remedy}")
    return due


def send_note(email: Email, password: str | None, subject: str, text: str) -> None:
    """A plain message, of which no record is kept."""
    sent = _send(email, password, message.note(email, subject, text), recipients(email))
    if faults := _faults(sent):
        raise DeliveryError(f"The message was not delivered to {faults}.")


def recipients(email: Email) -> list[str]:
    return list(dict.fromkeys(parseaddr(address)[1] for address in email.to))


def statuses(run: Run) -> Statuses:
    """By recipient; empty if sending was never tried."""
    path = _ledger(run)
    try:
        stored = read_json(path) if path.exists() else {}
        return {address: Status(**status) for address, status in stored.items()}
    except (ValueError, TypeError, AttributeError):
        raise DeliveryError(
            f"{path} is damaged, so it is not known who has this report. Delete it to send to all."
        ) from None


def state(run: Run) -> str:
    """The least good state among the recipients, or "" if the run was not meant to be sent."""
    states = {status.state for status in statuses(run).values()}
    order = ("waiting", "refused", "unconfirmed", "delivered")
    unsent = "waiting" if run.manifest.email else ""
    return next((name for name in order if name in states), unsent)


def _ledger(run: Run) -> Path:
    """Beside the run folders, which never change."""
    return run.folder.parent / ".sent" / f"{run.id}.json"


def _send(
    email: Email,
    password: str | None,
    mail: EmailMessage,
    due: list[str],
    note: Callable[[Statuses], None] = lambda _: None,
) -> Statuses:
    result: Statuses = {}
    for tries in range(email.retries + 1):
        if tries:
            pause = min(FIRST_PAUSE * 2 ** (tries - 1), LONGEST_PAUSE)
            logger.warning("%s. Trying again in %g s", result[due[0]].cause, pause)
            time.sleep(pause)
        result |= smtp.attempt(email, password, mail, due, note)
        note(result)
        if not (due := [address for address in due if result[address].state == "waiting"]):
            break
    return result


def _faults(result: Statuses) -> str:
    causes: dict[str, list[str]] = {}
    for address, status in result.items():
        if status.state != "delivered":
            causes.setdefault(status.cause, []).append(address)
    return "; ".join(f"{listing(who, len(who))} ({cause})" for cause, who in causes.items())
