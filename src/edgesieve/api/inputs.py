"""What the arguments of a Python call stand for."""

from pathlib import Path
from typing import Any

from edgesieve.pipeline import read_universe
from edgesieve.settings import Settings, load_settings
from edgesieve.universe import Universe


def open_inputs(
    data: Any, roster: Any, config: str | Path | None, /, **given: Any
) -> tuple[Universe, Settings]:
    """The universe and settings that the arguments of a Python call stand for."""
    frames = {}
    for name, value in {"inputs": data, "roster": roster}.items():
        if isinstance(value, str | Path | list | tuple):
            given[name] = value
        else:
            frames[name] = value
    settings = load_settings(config, **given)
    return read_universe(settings, frames.get("inputs"), frames.get("roster")), settings
