"""Check fresh data against the cut levels of the last advice, and email each breach once."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from filelock import FileLock

from edgesieve import ingest
from edgesieve.errors import DeliveryError, InputError
from edgesieve.monitor.ledger import Alarm, open_ledger
from edgesieve.runs.advice import in_force
from edgesieve.runs.alarms import Drawdown, drawdowns, watched
from edgesieve.runs.folder import check_destination, list_runs
from edgesieve.settings import Settings
from edgesieve.settings.operation import Email
from edgesieve.text import amount, count, listing

Send = Callable[[Email, str, str], None]  # a subject and a text; raises `DeliveryError`


@dataclass(frozen=True)
class Check:
    as_of: date
    advice: str | None  # the last advice's run
    unit: str
    holdings: list[Drawdown]  # the nearest to its level first
    unchecked: list[str]  # holdings without a record, or with too short a one for a level

    @property
    def breaches(self) -> list[Drawdown]:
        return [holding for holding in self.holdings if holding.crossed]

    @property
    def in_words(self) -> str:
        checked = count(len(self.holdings), "holding")
        names = [breach.strategy for breach in self.breaches]
        said = f"As of {self.as_of}, none of {checked} is past its cut level."
        if names:
            verb = "are past their cut levels" if names[1:] else "is past its cut level"
            said = f"As of {self.as_of}, {len(names):,} of {checked} {verb}: {listing(names)}."
        if self.unchecked:
            said += f" Not checked, for want of a record long enough: {listing(self.unchecked)}."
        return said

    def to_dict(self) -> dict[str, Any]:
        return {"in_words": self.in_words} | asdict(self)


def check(settings: Settings) -> Check:
    """Selects nothing, and writes nothing."""
    universe = ingest.load(settings)
    if not len(universe.dates):
        raise InputError("There is no data to check. See `as_of`, and `edgesieve check`.")
    runs = [run for run in list_runs(settings.out) if run.as_of <= (settings.as_of or date.max)]
    advice = in_force(runs)
    names = watched(advice, universe)
    if not (advice or names):
        raise InputError(
            f"{settings.out}: holds no advice, and no roster says what is held. Start with "
            "`edgesieve run`, or fill in the roster's `held`."
        )
    holdings = drawdowns(advice, universe, settings.quit_drawdown)
    unchecked = sorted(set(names) - {holding.strategy for holding in holdings})
    last = advice[-1].id if advice else None
    return Check(universe.dates[-1].item(), last, universe.unit, holdings, unchecked)


def tell(found: Check, out: Path, email: Email, send: Send) -> int:
    """Email each recipient the breaches that they have not had. Returns how many were waiting.

    A breach is written down before it is sent, and waits there until everyone has it.
    """
    check_destination(out)
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(out / ".monitor.lock"):
        ledger, faults = open_ledger(out), []
        ledger.note(found.breaches, found.unit)
        ledger.save(out)
        for address in dict.fromkeys(email.to):
            if not (alarms := [alarm for alarm in ledger.waiting if address not in alarm.reached]):
                continue
            try:
                send(email.model_copy(update={"to": (address,)}), *_message(alarms))
            except DeliveryError as error:
                faults.append(str(error))
                continue
            for alarm in alarms:
                alarm.reached.append(address)
            ledger.save(out)
        if faults:
            retry = "The alarm is kept, and the next `edgesieve monitor` sends it."
            raise DeliveryError(" ".join([*dict.fromkeys(faults), retry]))
        told, ledger.waiting = len(ledger.waiting), []
        ledger.save(out)
    return told


def _message(alarms: list[Alarm]) -> tuple[str, str]:
    """The subject and the text."""
    lines = []
    for alarm in alarms:
        breach, each = alarm.breach, " a contract" * (alarm.unit == "pnl")
        level, now = (amount(-fall, alarm.unit) for fall in (breach.limit, breach.current))
        lines.append(
            f"{breach.strategy} went past its cut level of {level}{each} on {breach.crossed}. "
            f"On {breach.until} it was {now} below its peak of {breach.since}."
        )
    advice = (
        "Nothing has been sold, and no new selection was made. To close a holding, set `ban` in "
        "the roster, and `edgesieve run` will give its risk to the others. You will not be told "
        "of the same breach again."
    )
    names = listing([alarm.breach.strategy for alarm in alarms], 2)
    return f"[past its cut level] {names}", "\n\n".join([*lines, advice])
