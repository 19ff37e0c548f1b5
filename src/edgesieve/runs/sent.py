"""Who has each report and each notice, so that none is lost and none goes to anybody twice."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from edgesieve.errors import DeliveryError
from edgesieve.runs.files import write_whole
from edgesieve.runs.folder import Run
from edgesieve.runs.incidents import RUN_FAILED, Incident

SENT = ".sent"
UNSENT = ("waiting", "refused")


@dataclass(frozen=True)
class Status:
    """What became of a message for one recipient.

    `waiting` follows a passing fault and `refused` a lasting one. `unconfirmed` means that the
    server had the whole message and never answered, so it may well have arrived.
    """

    state: Literal["delivered", "waiting", "refused", "unconfirmed"]
    cause: str = ""


Statuses = dict[str, Status]  # by recipient
_STORED = TypeAdapter(Statuses)


def ledger(out: Path, item: Run | Incident) -> Path:
    """Beside the run folders, which never change."""
    return out / SENT / f"{item.id}.json"


def read(path: Path) -> Statuses:
    """Empty if sending was never tried."""
    try:
        return _STORED.validate_json(path.read_bytes()) if path.exists() else {}
    except ValueError:
        raise DeliveryError(
            f"{path} is damaged, so it is not known who has this report. Delete it to send to all."
        ) from None


def write(path: Path, statuses: Statuses) -> None:
    write_whole(path, _STORED.dump_json(statuses, indent=2).decode())


def state(out: Path, item: Run | Incident) -> str:
    """The least good state among the recipients, or "" if it was not meant to be sent."""
    found = {status.state for status in read(ledger(out, item)).values()}
    untried = "waiting" if item.email else ""
    return next((name for name in (*UNSENT, "unconfirmed", "delivered") if name in found), untried)


def arrived(run: Run) -> bool:
    """Whether anybody has the report."""
    with suppress(DeliveryError):
        return any(s.state not in UNSENT for s in read(ledger(run.folder.parent, run)).values())
    return False


def states(out: Path, runs: Sequence[Run], incidents: Sequence[Incident]) -> dict[str, str]:
    """By id. Newer advice by email supersedes an unsent report, and the notice of a failed run."""
    items: list[Run | Incident] = [*runs, *incidents]
    found = {}
    for item in items:
        try:
            found[item.id] = state(out, item)
        except DeliveryError:  # the record is damaged, so it may have arrived
            found[item.id] = "unconfirmed"
    if newest := next((run for run in reversed(runs) if run.advice and found[run.id]), None):
        outdated = [run.id for run in runs[: runs.index(newest)] if run.advice]
        outdated += [i.id for i in incidents if i.subject == RUN_FAILED and i.at < newest.started]
        found |= {name: "superseded" for name in outdated if found[name] in UNSENT}
    return found
