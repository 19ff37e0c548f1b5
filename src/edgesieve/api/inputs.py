"""What the arguments of a Python call stand for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from edgesieve.api.frames import as_frame, with_parameters
from edgesieve.pipeline import read_universe
from edgesieve.settings import Settings, load_settings
from edgesieve.stats.labels import is_pandas
from edgesieve.universe import Universe


def open_inputs(
    data: Any, roster: Any, config: str | Path | None, /, **given: Any
) -> tuple[Universe, Settings]:
    """The universe and settings that the arguments of a Python call stand for."""
    if isinstance(data, str | Path | list | tuple):
        given["inputs"], data = data, None
    given["roster"] = roster
    frames = {
        name: as_frame(given.pop(name), name) if name == "benchmark" else given.pop(name)
        for name in ("roster", "trials", "risk_free", "benchmark")
        if in_memory(given.get(name))
    }
    settings = load_settings(config, **given)
    universe = read_universe(settings, as_frame(data), **frames)
    return with_parameters(universe, data), settings


def trial_log(trials: Any) -> Any:
    """The argument, if it is a frame. No setting can hold one."""
    return trials if in_memory(trials) else None


def in_memory(value: Any) -> bool:
    """Whether it is, or holds, data and not a setting that names some."""
    if isinstance(value, list | tuple):
        return any(map(in_memory, value))
    return is_pandas(value) or isinstance(value, pl.DataFrame | pl.LazyFrame | Mapping)
