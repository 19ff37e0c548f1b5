"""A run's place among the earlier ones: what the report and the email say about it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import numpy as np
import polars as pl

from edgesieve.result import plain
from edgesieve.runs.advice import in_force
from edgesieve.runs.alarms import Drawdown, drawdowns
from edgesieve.runs.changes import Changes, compare
from edgesieve.runs.files import read_json
from edgesieve.runs.folder import DAMAGE, HISTORY, Run
from edgesieve.runs.load import Loaded
from edgesieve.runs.realised import RealisedPerformance, realised_performance
from edgesieve.runs.since import Result, results
from edgesieve.text import amount, count, listing
from edgesieve.universe import is_stale

logger = logging.getLogger(__name__)

PAST_DATES, TRAILS, FALLS_TOLD = 24, 6, 2
STALE_RECORDS = "Stale records"


@dataclass(frozen=True)
class Notice:
    """Something that the reader must not miss."""

    label: str
    text: str
    tone: Literal["", "warn", "bad"] = ""
    flag: str | None = None  # for the email's subject


@dataclass(frozen=True)
class History:
    notices: list[Notice]  # the gravest first
    changes: Changes | None
    breaches: list[Drawdown]
    outcomes: list[RealisedPerformance]  # the newest first
    dates: list[date]
    scores: dict[str, list[float | None]]  # of the holdings and the leavers, at those dates
    result: Result | None = None  # of the last advice
    superseded: Result | None = None  # of advice that it replaced

    @property
    def results_in_words(self) -> list[str]:
        return [each.in_words for each in (self.result, self.superseded) if each]

    @property
    def for_page_one(self) -> list[Notice]:
        """The report has its own word on single stale records."""
        return [notice for notice in self.notices if notice.label != STALE_RECORDS][:3]

    @property
    def judged(self) -> list[RealisedPerformance]:
        return [past for past in self.outcomes if past.sharpe is not None]

    @property
    def outcomes_in_words(self) -> str:
        short = sum(past.against_forecast == "below" for past in self.judged)
        return f"{short} of {count(len(self.judged), 'past portfolio')} fell below the range"

    def to_dict(self) -> dict[str, Any]:
        """The document that `history.json` holds."""
        parts = {"changes": self.changes, "result": self.result, "superseded": self.superseded}
        return dict(plain(self)) | {name: part and part.to_dict() for name, part in parts.items()}


def look_back(loaded: Loaded, run: Run) -> History:
    """`run` is this run, as far as it is written. A damaged earlier run does not stop it."""
    universe, changes, notices = loaded.inputs.universe, None, []
    if previous := loaded.previous:
        with _reading(previous):
            changes = compare(previous, run, universe)
        if not changes:
            text = f"Run {previous.id} is damaged, so this one could not be compared with it."
            notices.append(Notice("History", text, "warn"))
    past = _one_for_each_date([earlier for earlier in loaded.earlier if earlier.as_of < run.as_of])
    past, judged = _thinned(past), loaded.inputs.judged
    outcomes = [realised_performance(old, universe, judged, run.as_of) for old in past[::-1]]
    advice = [*in_force(loaded.earlier, run.as_of), run]
    fallen = [d for d in drawdowns(advice, universe, loaded.settings.quit_drawdown) if d.crossed]
    happened = iter(results(loaded.earlier, universe, run.as_of))
    names = [row.strategy for row in run.summary.mix]
    leavers = [move.strategy for move in changes.moves if move.kind == "out"] if changes else []
    names = list(dict.fromkeys([*names[: TRAILS - len(leavers[:2])], *leavers]))[:TRAILS]
    return History(
        notices=[*_alarms(run, fallen, changes), *notices, *_about_data(loaded, run, changes)],
        changes=changes,
        breaches=fallen,
        outcomes=[outcome for outcome in outcomes if outcome],
        dates=[each.as_of for each in (*past, run)],
        scores=_scores([*past, run], names),
        result=next(happened, None),
        superseded=next(happened, None),
    )


def opening(run: Run) -> tuple[list[str], list[str]]:
    """What a saved run says first: the results since the last advice, and its alarms."""
    stored = read_json(run.folder / HISTORY)
    happened = [past["in_words"] for key in ("result", "superseded") if (past := stored.get(key))]
    return happened, [notice["text"] for notice in stored["notices"] if notice["tone"] == "bad"]


@contextmanager
def _reading(run: Run) -> Iterator[None]:
    try:
        yield
    except DAMAGE:
        logger.warning("Run %s is damaged. `edgesieve verify %s` says how.", run.id, run.id)


def _one_for_each_date(runs: Sequence[Run]) -> list[Run]:
    """The advice that stood at each date. Drafts and reruns were never advice."""
    standing = {run.as_of: run for run in runs if run.advice}
    return [standing[day] for day in sorted(standing)]


def _thinned(runs: list[Run]) -> list[Run]:
    """Frequent runs are cut down to the last of each month."""
    if len(runs) > PAST_DATES:
        runs = list({run.as_of.replace(day=1): run for run in runs}.values())
    return runs[-PAST_DATES:]


def _scores(runs: Sequence[Run], names: list[str]) -> dict[str, list[float | None]]:
    found: list[dict[str, float]] = [{} for _ in runs]
    for run, scores in zip(runs, found, strict=True):
        with _reading(run):
            rows = run.scores().filter(pl.col("strategy").is_in(names)).select("strategy", "score")
            scores.update(rows.collect().iter_rows())
    return {name: [scores.get(name) for scores in found] for name in names}


def _alarms(run: Run, fallen: list[Drawdown], changes: Changes | None) -> Iterator[Notice]:
    if fallen:
        flag = f"switch off {count(len(fallen), 'holding')}"
        yield Notice("Past its cut level", _fallen_in_words(run, fallen), "bad", flag)
    if changes and changes.restatements_in_words:
        yield Notice("Rewritten", changes.restatements_in_words, "warn", "past returns rewritten")


def _fallen_in_words(run: Run, fallen: list[Drawdown]) -> str:
    unit, held = run.summary.unit, {row.strategy for row in run.holdings}
    said = [
        f"{each.strategy} fell {amount(-each.fall, unit)}{' a contract' * (unit == 'pnl')}, past "
        f"its cut level of {amount(-each.limit, unit)}."
        for each in fallen[:FALLS_TOLD]
    ]
    if rest := fallen[FALLS_TOLD:]:
        said += [f"So did {listing([each.strategy for each in rest], 1)}."]
    kept = [each.strategy for each in fallen if each.strategy in held]
    if not kept:
        return " ".join([*said, f"The new advice does not hold {'them' if fallen[1:] else 'it'}."])
    them = "them" if kept[1:] else "it"
    some = listing(kept) if len(kept) < len(fallen) else them
    return " ".join(
        [*said, f"The advice still holds {some}: to close {them}, ban {them} in the roster."]
    )


def _about_data(loaded: Loaded, run: Run, changes: Changes | None) -> Iterator[Notice]:
    today, periods_per_year = run.started.date(), run.summary.periods_per_year
    due = min(loaded.settings.as_of or today, today)
    if is_stale(np.array([run.as_of], "datetime64[D]"), np.datetime64(due), periods_per_year)[0]:
        text = f"The data ends on {run.as_of}, {(due - run.as_of).days:,} days before {due}."
        yield Notice("Stale data", text, "warn", "stale data")
    elif stale := _stale_candidates(run):
        text = f"No recent data for {listing(stale)}."
        yield Notice(STALE_RECORDS, text, "warn", count(len(stale), "stale record"))
    if run.rerun:
        text = "This run looks back at the past, and does not replace the latest one."
        yield Notice("Rerun", text, flag="rerun of the past")
    if changes:
        same = changes.same_data
        text = "The data is unchanged. " * same + changes.in_words
        yield Notice("Changes", text, flag="data unchanged" if same else None)


def _stale_candidates(run: Run) -> list[str]:
    stale = run.scores().filter(pl.col("stale") & (pl.col("status") == "candidate"))
    return stale.select("strategy").collect()["strategy"].to_list()
