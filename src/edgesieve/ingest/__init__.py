"""From files and frames to one validated universe."""

import os
from typing import Any

import numpy as np
import polars as pl

from edgesieve.ingest.assemble import STOPS, assemble, read_inputs
from edgesieve.ingest.faults import Faults
from edgesieve.ingest.files import input_files
from edgesieve.ingest.records import read_records
from edgesieve.settings import load_settings
from edgesieve.settings.reading import Reading
from edgesieve.text import printable
from edgesieve.universe import Universe

__all__ = ["input_files", "load", "read"]


def load(settings: Reading, data: Any = None, roster: Any = None) -> Universe:
    """The universe for a selection.

    `data` and `roster` are Polars or pandas frames; without them, the settings' files are read.
    """
    universe = assemble(*read_inputs(settings, data, roster), settings)
    Faults(printable(found.message) for found in universe.findings if found.kind in STOPS).stop()
    return universe


def read(path: Any, **settings: Any) -> pl.DataFrame:
    """The records in a file, a folder, a glob or a list of them, as `date`, `strategy`, `value`.

    Values are decimal returns or money P&L, each record at its own frequency. All of an export is
    returned: its backtest, and an open trade to which the platform gave a date and a value.
    """
    is_path = isinstance(path, str | os.PathLike | list | tuple)
    given = load_settings(
        settings.pop("config", None), **settings | {"inputs": path if is_path else None}
    )
    frames = []
    for block in read_records(given, None if is_path else path, with_open=True).blocks:
        columns, rows = np.nonzero(~np.isnan(block.values.T))
        names = pl.Series(block.names, dtype=pl.String).gather(columns)
        values = block.values[rows, columns]
        frames.append(pl.DataFrame({"date": block.dates[rows], "strategy": names, "value": values}))
    return frames[0] if len(frames) == 1 else pl.concat(frames).sort("strategy", "date")
