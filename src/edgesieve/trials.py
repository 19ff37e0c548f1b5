"""How many strategies were tried."""

from dataclasses import dataclass
from pathlib import Path

from edgesieve.errors import InputError
from edgesieve.settings import Settings
from edgesieve.universe import Finding, Universe


@dataclass(frozen=True)
class Trials:
    count: int
    variance_annual: float = 0.0  # of the trials' annual Sharpe ratios, where a log gives them
    findings: tuple[Finding, ...] = ()


def require_trials(settings: Settings) -> None:
    """Stop before anything is read. There is no default, because a wrong one flatters."""
    if settings.trials is None:
        raise InputError(
            "`trials` is not set. Say how many strategies were tried in all, the discarded ones "
            "included: `--trials 75`, `--trials all` if the input holds every one, or a trial log."
        )


def count_trials(universe: Universe, settings: Settings, vanished: tuple[str, ...] = ()) -> Trials:
    """`vanished` names strategies of earlier runs that are gone from the input."""
    require_trials(settings)
    if isinstance(settings.trials, Path):
        raise InputError(f"`trials` = {settings.trials}: give a whole number or `all`.")
    if isinstance(settings.trials, int):
        return Trials(settings.trials)
    return Trials(int((universe.roster["status"] != "benchmark").sum()) + len(vanished))
