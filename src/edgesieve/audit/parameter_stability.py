"""Whether the parameters that a replay chooses stay put."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.audit.families import Family, families
from edgesieve.audit.plateau import REACH, grid_steps
from edgesieve.audit.subjects import evenly
from edgesieve.ingest.trials import tried_names
from edgesieve.text import count, percent
from edgesieve.universe import Universe

STEADY = 0.7  # of the moves stay within a step, and more than chance would have it
MOST_COMPARED = 300


@dataclass(frozen=True)
class ParameterStability:
    """At each decision whose mix had one of a rule's variants: the one with the largest share."""

    label: str
    parameters: tuple[str, ...]
    dates: tuple[date, ...]
    strategies: tuple[str, ...]
    values: Floats  # decisions x parameters
    stayed: int  # of the later decisions, those within one step of the one before
    by_chance: float  # the share that would, among variants drawn at random

    @property
    def steady(self) -> bool:
        share = self.stayed / (len(self.dates) - 1)
        return share >= STEADY and share > self.by_chance

    @property
    def in_words(self) -> str:
        return (
            f"In the replay, the chosen parameters{f' of {self.label}' * bool(self.label)} "
            f"{'stay put' if self.steady else 'wander'}: they moved at most one step in "
            f"{self.stayed} of {count(len(self.dates) - 1, 'later decision')}, where a random "
            f"choice would in {percent(self.by_chance)}."
        )


def parameter_stability(
    universe: Universe, mixes: Mapping[date, Mapping[str, float]]
) -> tuple[ParameterStability, ...]:
    """For each rule that was chosen at least twice. `mixes` are the shares at each decision."""
    chosen = [name for mix in mixes.values() for name in mix]
    names = list(dict.fromkeys([*chosen, *tried_names(universe).to_list()]))
    paths = (_path(family, mixes) for family in families(universe, names))
    return tuple(path for path in paths if path)


def _path(family: Family, mixes: Mapping[date, Mapping[str, float]]) -> ParameterStability | None:
    place = {name: place for place, name in enumerate(family.names)}
    picks = {
        day: max(ours, key=mix.__getitem__)
        for day, mix in mixes.items()
        if (ours := [name for name in mix if name in place])
    }
    if len(picks) < 2:
        return None
    path, points = [place[name] for name in picks.values()], grid_steps(family.values)
    moves = np.linalg.norm(np.diff(points[path], axis=0), axis=1)
    some = points[evenly(len(points), MOST_COMPARED)]
    return ParameterStability(
        label=family.label,
        parameters=family.parameters,
        dates=tuple(picks),
        strategies=tuple(picks.values()),
        values=family.values[path],
        stayed=int((moves <= REACH).sum()),
        by_chance=float(np.mean(np.linalg.norm(some[:, None] - some, axis=2) <= REACH)),
    )
