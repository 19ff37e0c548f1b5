"""Recompute a saved run from the parsed data stored with it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from edgesieve import __version__, pipeline
from edgesieve.errors import InputError
from edgesieve.runs import snapshot
from edgesieve.runs.files import read_json
from edgesieve.runs.folder import MANIFEST, RESULT, Run
from edgesieve.runs.record import summarise
from edgesieve.settings import Settings, load_settings
from edgesieve.text import count, listing

TOLERANCE = 1e-6  # another processor or BLAS may round differently
NUMERICAL_LIBRARIES = ("numpy", "scipy", "polars")
NOT_RECOMPUTED = {"audit"}


@dataclass(frozen=True)
class Verification:
    run: Run
    damage: list[str]  # files that are missing or altered
    differences: list[str]  # between the stored result and the recomputed one

    @property
    def confirmed(self) -> bool:
        return not (self.damage or self.differences)

    @property
    def in_words(self) -> str:
        run, files = self.run, count(len(self.run.manifest.outputs), "file")
        if self.damage:
            return f"Run {run.id} was altered or damaged after it was saved. Restore it."
        if self.confirmed:
            return (
                f"Run {run.id} is confirmed: its {files} are intact, and its stored data gives "
                "the same result again."
            )
        finding = f"Run {run.id} is not confirmed: its {files} are intact, but the result differs."
        if run.version != __version__:
            return (
                f"{finding} edgesieve {run.version} made it, and the method may have changed by "
                f"{__version__}. Verify it with version {run.version}."
            )
        then = run.manifest.versions.model_dump()
        if older := [f"{n} {then[n]}" for n in NUMERICAL_LIBRARIES if then[n] != version(n)]:
            return f"{finding} It was made with {listing(older)}: verify it with the same."
        return f"{finding} It was edited along with its {MANIFEST}, or made by other code."


def verify(run: Run) -> Verification:
    if found := run.damage():
        return Verification(run, found, [])
    universe, trials = snapshot.load(run)
    stored = run.manifest.settings
    try:
        settings = load_settings(**{k: v for k, v in stored.items() if k in Settings.model_fields})
        evidence = pipeline.weigh(pipeline.admit(universe, trials, settings))
        selection = pipeline.explain(pipeline.decide(evidence))
    except InputError as error:
        return Verification(run, [], [f"It cannot be recomputed: {error}"])
    result = selection.to_dict()
    summary = summarise(selection, result)
    saved = {k: v for k, v in read_json(run.folder / RESULT).items() if k not in NOT_RECOMPUTED}
    for document in (saved, result):
        document["strategies"] = {row["strategy"]: row for row in document["strategies"]}
    then = run.summary.model_dump(exclude_unset=True)
    in_summary = _differences(then, summary.model_dump(), f"{MANIFEST}: summary")
    return Verification(run, [], [*_differences(saved, result, ""), *in_summary])


def _differences(saved: Any, now: Any, place: str) -> Iterator[str]:
    """Fields that a later release added are no difference."""
    if isinstance(saved, dict) and isinstance(now, dict):
        for key, value in saved.items():
            yield from _differences(value, now.get(key), f"{place}.{key}" if place else key)
    elif isinstance(saved, list) and isinstance(now, list):
        if len(saved) != len(now):
            yield f"{place}: {len(saved)} entries were saved, but now there are {len(now)}"
            return
        for index, pair in enumerate(zip(saved, now, strict=True)):
            yield from _differences(*pair, f"{place}[{index}]")
    elif isinstance(saved, float) and isinstance(now, float):
        if not math.isclose(saved, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield f"{place}: {saved:.7g} was saved, but now it is {now:.7g}"
    elif saved != now:
        yield f"{place}: {saved!s:.200} was saved, but now it is {now!s:.200}"
