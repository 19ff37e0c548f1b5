"""Email with retries. Each report and each notice reaches each recipient once."""

import logging
import socket
import time
from collections.abc import Callable
from email.message import EmailMessage
from email.utils import parseaddr
from pathlib import Path

from filelock import FileLock

from edgesieve.errors import DeliveryError, InputError
from edgesieve.mail import message, smtp
from edgesieve.runs import sent
from edgesieve.runs.folder import Run
from edgesieve.runs.incidents import INCIDENTS, Incident
from edgesieve.runs.sent import Statuses
from edgesieve.settings.operation import Email
from edgesieve.text import listing

logger = logging.getLogger(__name__)

FIRST_PAUSE, LONGEST_PAUSE = 2.0, 60.0  # seconds; it doubles with each try


def deliver(run: Run, email: Email, password: smtp.Password, *, again: bool = False) -> list[str]:
    """Send the report to those who do not have it or, with `again`, to all. Returns who got it."""
    if run.draft:
        raise InputError(f"Run {run.id} is a draft, which is never emailed. Run without --draft.")
    if damage := run.damage():
        raise DeliveryError(
            f"Run {run.id} was not sent: {listing(damage)}. Restore it, or run again."
        )
    ledger, command = sent.ledger(run.folder.parent, run), f"edgesieve send {run.id}"
    try:
        mail = message.report(run, email)
        due, result = _send_once(email, password, mail, ledger, run.folder, again)
    except OSError as error:
        raise DeliveryError(
            f"Run {run.id} is saved, but its email could not be sent or recorded: {error}. "
            f"Put that right, then use `{command}`."
        ) from None
    if faults := _faults(result):
        remedy = f"Send it to them with `{command}`."
        if again or any(status.state == "unconfirmed" for status in result.values()):
            remedy = f"If it did not arrive, send it to everyone with `{command} --again`."
        raise DeliveryError(f"Run {run.id} is saved, but was not delivered to {faults}. {remedy}")
    return due


def notify(incident: Incident, out: Path, email: Email, password: smtp.Password) -> list[str]:
    """Send the notice of a saved incident to those who do not have it. Returns who got it."""
    mail = message.note(email, incident.subject, notice(incident))
    try:
        due, result = _send_once(email, password, mail, sent.ledger(out, incident), out / INCIDENTS)
    except OSError as error:
        raise DeliveryError(f"A notice could not be sent or recorded: {error}.") from None
    if faults := _faults(result):
        raise DeliveryError(f'The notice "{incident.subject}" was not delivered to {faults}.')
    return due


def notice(incident: Incident) -> str:
    return (
        f"{incident.cause}\n\nRecorded by edgesieve on {socket.gethostname()} at "
        f"{incident.at:%Y-%m-%d %H:%M} UTC. `edgesieve history` lists it with the runs."
    )


def send_note(email: Email, password: smtp.Password, subject: str, text: str) -> None:
    """A plain message, of which no record is kept."""
    result = _send(email, password, message.note(email, subject, text), recipients(email))
    if faults := _faults(result):
        raise DeliveryError(f"The message was not delivered to {faults}.")


def recipients(email: Email) -> list[str]:
    return list(dict.fromkeys(parseaddr(address)[1] for address in email.to))


def pauses(email: Email) -> list[float]:
    """In seconds, before each retry."""
    return [min(FIRST_PAUSE * 2**tries, LONGEST_PAUSE) for tries in range(email.retries)]


def _send_once(
    email: Email,
    password: smtp.Password,
    mail: EmailMessage,
    ledger: Path,
    source: Path,
    again: bool = False,
) -> tuple[list[str], Statuses]:
    """Who was due, and how it stands for all. The ledger is as private as the `source` folder."""
    ledger.parent.mkdir(source.stat().st_mode & 0o777 | 0o700, exist_ok=True)
    patience = email.timeout * (email.retries + 1) + sum(pauses(email))
    with FileLock(ledger.with_name(".lock"), timeout=patience):
        known = sent.read(ledger)
        done = {address for address, status in known.items() if status.state not in sent.UNSENT}
        due = [address for address in recipients(email) if again or address not in done]

        def note(news: Statuses) -> None:
            """A failed repeat must not make a delivered report look unsent."""
            known.update({a: s for a, s in news.items() if a not in done or not s.cause})
            for address in known.keys() - done - set(due):  # no longer among the recipients
                del known[address]
            sent.write(ledger, known)

        news = _send(email, password, mail, due, note) if due else {}
        note(news)
    return due, {address: (known | news)[address] for address in recipients(email)}


def _send(
    email: Email,
    password: smtp.Password,
    mail: EmailMessage,
    due: list[str],
    note: Callable[[Statuses], None] = lambda _: None,
) -> Statuses:
    result: Statuses = {}
    for pause in (None, *pauses(email)):
        if pause is not None:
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
