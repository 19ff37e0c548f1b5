"""What differs between two runs, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import polars as pl

from edgesieve.result import plain
from edgesieve.runs import snapshot
from edgesieve.runs.folder import Run
from edgesieve.runs.restatements import Restatement, restatements
from edgesieve.settings.reading import Format
from edgesieve.text import count, listing, number, percent
from edgesieve.universe import Universe

SMALLEST_MOVE = 0.005  # of a weight; a change of units always counts
FACTORS = {
    "expected_sharpe": "expected ratio",
    "dsr": "DSR",
    "stability": "stability",
    "haircut_factor": "haircut factor",
    "pbo_factor": "PBO factor",
}
COLUMNS = ("strategy", "weight", "units", "score", "reason", *FACTORS)
# A change to one of these changes the parsed values although the files are the same.
READING = {*Format.model_fields, "risk_free", "benchmark", "files"}
# These say where things are, or what else to report.
IMMATERIAL = {"inputs", "roster", "audit", "switching_cost"}

Kind = Literal["out", "in", "up", "down"]
VERBS: dict[Kind, str] = {"out": "Out", "in": "In", "up": "Raised", "down": "Reduced"}


@dataclass(frozen=True)
class Move:
    strategy: str
    kind: Kind
    before: float
    after: float
    why: str


@dataclass(frozen=True)
class Changes:
    since: str  # the earlier run's id
    since_as_of: date
    verdict: tuple[str, str]
    deployed: tuple[float, float]
    moves: list[Move]
    causes: list[str]  # sentences: how the data, the settings and the program differ
    restatements: list[Restatement]
    reread_with: list[str]  # changed settings that may explain the restatements
    same_data: bool

    @property
    def in_words(self) -> str:
        """The change of the decision, in one sentence."""
        (was, verdict), (before, after) = self.verdict, map(percent, self.deployed)
        parts = [f"the verdict went from {was} to {verdict}"] * (was != verdict)
        parts += [f"the share deployed went from {before} to {after}"] * (before != after)
        kinds = [move.kind for move in self.moves]
        said = {"in": "came in", "out": "went out", "up": "grew", "down": "shrank"}
        parts += [
            f"{count(kinds.count(kind), 'holding')} {verb}"
            for kind, verb in said.items()
            if kind in kinds
        ]
        change = listing(parts, len(parts)) or "the verdict and the holdings have not changed"
        return f"Since the run as of {self.since_as_of}, {change}."

    @property
    def restatements_in_words(self) -> str | None:
        if not (found := self.restatements):
            return None
        better = sum(restated.net > 0 for restated in found)
        advice = "Find out why before you act."
        if self.reread_with:
            advice = f"The change to {listing(self.reread_with)} may explain it."
        return (
            f"Past returns were rewritten: {count(sum(r.periods for r in found), 'value')} of "
            f"{count(len(found), 'strategy', 'strategies')}, back to "
            f"{min(r.first for r in found)}; {better:,} now look{'s' * (better == 1)} better. "
            + advice
        )

    def to_dict(self) -> dict[str, Any]:
        document = {"in_words": self.in_words} | dict(plain(self))
        document["rewrites"] = document.pop("restatements")  # its name in format 1
        return document


def compare(old: Run, new: Run, universe: Universe | None = None) -> Changes:
    """`universe` is the new run's data, if it is at hand."""
    before, after = (run.scores().select(COLUMNS).collect() for run in (old, new))
    settings = _changed_settings(old, new)
    same_records = old.manifest.fingerprints.records == new.manifest.fingerprints.records
    same_files = bool(_hashes(old)) and _hashes(old) == _hashes(new)
    found: list[Restatement] = []
    if not (same_records or same_files):
        until = new.as_of if new.manifest.has_as_of else None
        found = restatements(old, universe or snapshot.load(new)[0], until)
    same_data = same_records or (same_files and old.as_of == new.as_of)
    causes = [_data(old, new, same_data), *_membership(before, after)]
    if old.summary.trials != new.summary.trials:
        causes += [f"Trials went from {old.summary.trials:,} to {new.summary.trials:,}."]
    causes += [
        f"The setting {name} went from {_shown(was)} to {_shown(now)}."
        for name, (was, now) in settings.items()
        if name not in ("trials", "as_of")
    ]
    if not _same_roster(old, new):
        causes += ["The roster was edited."]
    if old.version != new.version:
        causes += [f"edgesieve went from version {old.version} to {new.version}."]
    return Changes(
        since=old.id,
        since_as_of=old.as_of,
        verdict=(old.summary.verdict, new.summary.verdict),
        deployed=(old.summary.deployed, new.summary.deployed),
        moves=_moves(before, after),
        causes=causes,
        restatements=found,
        reread_with=sorted(READING.intersection(settings)),
        same_data=same_data,
    )


def _hashes(run: Run) -> list[str]:
    return sorted(source.sha256 for source in run.manifest.inputs)


def _changed_settings(old: Run, new: Run) -> dict[str, tuple[Any, Any]]:
    before, after = old.manifest.settings, new.manifest.settings
    return {
        name: (before[name], after[name])
        for name in sorted(before.keys() & after.keys() - IMMATERIAL)
        if before[name] != after[name] and not name.startswith("replay")
    }


def _shown(value: Any) -> str:
    return "unset" if value in (None, {}, []) else str(value)


def _data(old: Run, new: Run, same: bool) -> str:
    if same:
        return "The data is unchanged."
    if old.as_of == new.as_of:
        return f"The data differs, but still ends on {new.as_of}."
    days = (new.as_of - old.as_of).days
    side = "later" if days > 0 else "earlier"
    return f"The data ends on {new.as_of}, {count(abs(days), 'day')} {side} than before."


def _membership(before: pl.DataFrame, after: pl.DataFrame) -> list[str]:
    old, new = set(before["strategy"]), set(after["strategy"])
    groups = {"New in the input": new - old, "Gone from the input": old - new}
    return [f"{label}: {listing(sorted(names))}." for label, names in groups.items() if names]


def _same_roster(old: Run, new: Run) -> bool:
    """For the strategies and the columns that both have."""
    before, after = (snapshot.roster(run).drop("excluded").collect() for run in (old, new))
    columns = [name for name in before.columns if name in after.columns]
    return (
        before.join(after, "strategy", "semi", maintain_order="left")
        .select(columns)
        .equals(after.join(before, "strategy", "semi", maintain_order="left").select(columns))
    )


def _moves(before: pl.DataFrame, after: pl.DataFrame) -> list[Move]:
    held = pl.concat(table.filter(pl.col("weight") != 0)["strategy"] for table in (before, after))
    old, new = (_rows(table, held.to_list()) for table in (before, after))
    moves = []
    for name in sorted(set(held)):
        was, now = old.get(name, {}), new.get(name, {})
        weights = was.get("weight", 0.0), now.get("weight", 0.0)
        units = was.get("units"), now.get("units")
        change = weights[1] - weights[0]
        kind: Kind
        if not all(weights):
            kind = "in" if weights[1] else "out"
        elif units[0] is not None and units[1] is not None:
            if units[0] == units[1]:
                continue
            kind = "up" if units[1] > units[0] else "down"
        elif abs(change) >= SMALLEST_MOVE:
            kind = "up" if change > 0 else "down"
        else:
            continue
        moves.append(Move(name, kind, *weights, _why(kind, was, now)))
    order = list(VERBS)

    def place(move: Move) -> tuple[bool, int, float]:
        size = abs(move.after - move.before)
        return size < SMALLEST_MOVE, order.index(move.kind), -size

    return sorted(moves, key=place)


def _rows(table: pl.DataFrame, names: Sequence[str]) -> dict[str, dict[str, Any]]:
    rows = table.filter(pl.col("strategy").is_in(names))
    return {row["strategy"]: row for row in rows.iter_rows(named=True)}


def _why(kind: Kind, was: dict[str, Any], now: dict[str, Any]) -> str:
    if not now:
        return "It is no longer in the input."
    if not was:
        return f"It is new in the input. {now['reason']}"
    if was["score"] is None or now["score"] is None:
        return str(now["reason"])
    gain, resized = now["score"] - was["score"], kind in ("up", "down")
    if abs(gain) < 0.01 or (gain > 0) != (kind in ("in", "up")):
        others = "The other holdings, the risks or the limits moved it, not its own score."
        return others if resized else str(now["reason"])
    # The score moves in proportion to the expected ratio, and to 4 plus the sum of the tests.
    whole = dict.fromkeys(FACTORS, 4 + sum(now[name] for name in list(FACTORS)[1:]))
    whole["expected_sharpe"] = max(abs(now["expected_sharpe"]), abs(was["expected_sharpe"])) or 1
    shares = {name: (now[name] - was[name]) / whole[name] for name in FACTORS}
    factor = max(shares, key=lambda name: shares[name] * gain)
    return (
        f"Its score {'rose' if gain > 0 else 'fell'} from {number(was['score'])} to "
        f"{number(now['score'])}, led by its {FACTORS[factor]} ({number(was[factor])} to "
        f"{number(now[factor])})." + f" {now['reason']}" * (kind == "out")
    )
