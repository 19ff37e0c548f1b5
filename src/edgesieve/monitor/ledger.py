"""Which breaches the monitor has seen, and who has yet to hear of them."""

from datetime import date
from pathlib import Path

from pydantic import BaseModel, ValidationError

from edgesieve.errors import InputError
from edgesieve.runs.alarms import Drawdown
from edgesieve.runs.files import write_whole

FILE = "monitor.json"


class Alarm(BaseModel):
    """A breach as it was found, so that it is still sent if an outage outlasts it."""

    breach: Drawdown
    unit: str
    reached: list[str] = []  # addresses


class Ledger(BaseModel):
    format: int = 1
    seen_until: dict[str, date] = {}  # by strategy: the last day that it was seen past its level
    waiting: list[Alarm] = []

    def note(self, breaches: list[Drawdown], unit: str) -> None:
        """A breach is new if it began after the strategy was last seen past its level.

        Revised data or a new run's level may move the day on which it began, but not that far.
        """
        for breach in breaches:
            seen = self.seen_until.get(breach.strategy, date.min)
            if breach.crossed and breach.crossed > seen:
                self.waiting.append(Alarm(breach=breach, unit=unit))
            self.seen_until[breach.strategy] = max(seen, breach.until)

    def save(self, out: Path) -> None:
        write_whole(out / FILE, self.model_dump_json(indent=2) + "\n", private=True)


def open_ledger(out: Path) -> Ledger:
    try:
        return Ledger.model_validate_json((out / FILE).read_bytes())
    except FileNotFoundError:
        return Ledger()
    except ValidationError:
        raise InputError(
            f"{out / FILE}: it is damaged. Remove it; present breaches are then emailed once more."
        ) from None
