"""The reports and notices of a book that have yet to reach their readers."""

import logging
from dataclasses import dataclass, field

from edgesieve.errors import DeliveryError
from edgesieve.mail import delivery, smtp
from edgesieve.runs import sent
from edgesieve.runs.folder import Run, list_runs
from edgesieve.runs.incidents import Incident, list_incidents
from edgesieve.settings import Settings

logger = logging.getLogger(__name__)


def title(item: Run | Incident) -> str:
    return f"run {item.id}" if isinstance(item, Run) else f'the notice "{item.subject}"'


@dataclass
class Outbox:
    settings: Settings
    # Incidents for which `out` had no room. Their notices go out from memory.
    unsaved: list[Incident] = field(default_factory=list)

    def owed(self, states: tuple[str, ...] = sent.UNSENT) -> list[Run | Incident]:
        """Those in one of these states: the notices, then the reports."""
        out = self.settings.out
        runs, incidents = list_runs(out), list_incidents(out)
        found = sent.states(out, runs, incidents)
        items: list[Run | Incident] = [*incidents, *runs]
        return [item for item in items if found[item.id] in states]

    def report(self, subject: str, cause: str, *, email: bool) -> None:
        """Record an incident. A fault that repeats while its notice waits gets no second one."""
        waiting = [item for item in (*self.owed(), *self.unsaved) if isinstance(item, Incident)]
        repeat = any((old.subject, old.cause) == (subject, cause) for old in waiting)
        email = email and bool(self.settings.email) and not repeat
        self.unsaved.append(Incident(subject=subject, cause=cause, email=email))
        self._save()

    def _send(self, item: Run | Incident, password: smtp.Password) -> list[str]:
        """One try, to those who lack it. Returns who got it."""
        assert self.settings.email
        once = self.settings.email.model_copy(update={"retries": 0})
        if isinstance(item, Run):
            return delivery.deliver(item, once, password)
        if item not in self.unsaved:
            return delivery.notify(item, self.settings.out, once, password)
        delivery.send_note(once, password, item.subject, delivery.notice(item))
        self.unsaved[self.unsaved.index(item)] = item.model_copy(update={"email": False})
        return delivery.recipients(once)

    def flush(self, password: smtp.Password, states: tuple[str, ...]) -> list[str]:
        """Try all that is in one of these states, and say in a line for each how it went."""
        self._save()
        lines = []
        for item in [*(each for each in self.unsaved if each.email), *self.owed(states)]:
            try:
                if self.settings.email and self._send(item, password):
                    lines.append(f"Sent {title(item)}")
            except DeliveryError as error:
                lines.append(str(error))
        return lines

    def _save(self) -> None:
        try:
            while self.unsaved:
                self.unsaved[0].save(self.settings)
                del self.unsaved[0]
        except OSError as error:
            logger.warning("An incident could not be saved in %s: %s", self.settings.out, error)
