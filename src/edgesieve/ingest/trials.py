"""How many strategies were tried."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.questions import stop
from edgesieve.settings import Settings
from edgesieve.text import count, listing
from edgesieve.universe import Finding, Universe

SHARPES_FOR_A_SPREAD = 5
REASONS = 5


class Log(TypedDict):
    """What a trial log says, as plain JSON."""

    path: str
    sha256: str | None
    trials: int
    unlogged: int  # strategies of this run and earlier ones that it lacks
    funnel: dict[str, int]  # how many trials reached each stage
    reasons: dict[str, int]  # the commonest for dropping one
    sharpes: int  # how many it gives
    sharpe_mean: float | None
    sharpe_deviation: float | None


@dataclass(frozen=True)
class Trials:
    count: int
    variance_annual: float = 0.0  # of the trials' annual Sharpe ratios, where a log gives them
    findings: tuple[Finding, ...] = ()
    vanished: int = 0  # strategies of earlier runs that are gone from the input
    log: Log | None = None


def about_trials(settings: Settings) -> list[Finding]:
    """The question, while it is open. There is no default, because a wrong one flatters."""
    ways = "`--trials 75`, `--trials all` if the input holds every one, or a trial log."
    if settings.trials is None:
        message = (
            "`trials` is not set. Set `trials` to how many strategies were tried in all, the "
            f"discarded ones included: {ways}"
        )
    elif isinstance(settings.trials, Path) and not settings.trials.is_file():
        message = f"`trials` = {settings.trials}: there is no such file. Give {ways}"
    else:
        return []
    return [Finding("trials", message)]


def require_trials(settings: Settings) -> None:
    stop(about_trials(settings))


def tried_names(universe: Universe) -> pl.Series:
    """The input's strategies that count as trials."""
    return universe.roster["strategy"].filter(universe.roster["status"] != "benchmark")


def count_trials(
    universe: Universe, settings: Settings, vanished: tuple[str, ...] = (), *, frame: Any = None
) -> Trials:
    """`vanished` names strategies of earlier runs that have left the input. They still count.

    A Polars or pandas `frame` is a trial log that takes the place of the setting.
    """
    if frame is None:
        require_trials(settings)
    names, stated = tried_names(universe), settings.trials if frame is None else frame
    total, variance, log = len(names) + len(vanished), 0.0, None
    findings: list[Finding] = []
    if frame is not None or isinstance(stated, Path):
        log, findings = _from_log(stated, [*names.to_list(), *vanished], settings)
        total, variance = log["trials"] + log["unlogged"], (log["sharpe_deviation"] or 0.0) ** 2
    elif isinstance(stated, int):
        total = max(stated, total) if vanished else stated
    if vanished:
        raised = isinstance(stated, int) and total > stated
        message = (
            f"{count(len(vanished), 'strategy', 'strategies')} from earlier runs left the input "
            f"({listing(vanished)}). What was tried still counts, so the trials are {total:,}"
            f"{f' and not the stated {stated:,}' if raised else ''}."
        )
        findings.append(Finding("vanished_trials", message))
    return Trials(total, variance, tuple(findings), len(vanished), log)


def _from_log(source: Any, names: list[str], settings: Settings) -> tuple[Log, list[Finding]]:
    from edgesieve.ingest.trial_log import FRAME, STAGES, distinct_trials, folded_name, read_log

    is_file = isinstance(source, Path)
    path = str(source) if is_file else FRAME
    every_row, sha256 = read_log(source, settings.for_file(source) if is_file else None)
    if every_row.is_empty():
        raise InputError(
            f"{path}: holds no trial. Add them with `edgesieve log`, or give a number."
        )
    rows = every_row.filter((pl.col("date") <= pl.lit(settings.as_of, pl.Date)).fill_null(True))
    trials, logged = distinct_trials(rows), set(rows["name"].to_list())
    unlogged = [name for name in names if folded_name(name) not in logged]
    if every_row["is_numbered"].any():  # an optimiser's trials: the strategies are among them
        unlogged = names[len(rows) :]
    # A trial's first Sharpe ratio is the one that later stages have not yet selected.
    sharpes = rows.drop_nulls("sharpe").unique(["name", "parameters"], keep="first")
    sharpe = np.sort(sharpes["sharpe"].to_numpy())
    enough = len(sharpe) >= SHARPES_FOR_A_SPREAD
    reasons = trials.drop_nulls("dropped").group_by("dropped").len()
    log = Log(
        path=path,
        sha256=sha256,
        trials=int(trials["count"].sum()),
        unlogged=len(unlogged),
        funnel={
            stage: int(trials.filter(pl.col("stage") >= number)["count"].sum())
            for number, stage in enumerate(STAGES)
        },
        reasons=dict(reasons.sort("len", "dropped", descending=[True, False]).rows()[:REASONS]),
        sharpes=len(sharpe),
        sharpe_mean=float(sharpe.mean()) if enough else None,
        sharpe_deviation=float(sharpe.std(ddof=1)) if enough else None,
    )
    findings = []
    if unlogged:
        message = (
            f"The trial log lacks {count(len(unlogged), 'strategy', 'strategies')} "
            f"({listing(unlogged)}), which the trial count includes as well."
        )
        findings.append(Finding("not_in_trial_log", message))
    if later := len(every_row) - len(rows):
        message = (
            f"The trial count leaves out {count(later, 'log row')} dated after {settings.as_of}."
        )
        findings.append(Finding("later_trials", message))
    return log, findings
