"""From files and frames to one validated universe."""

import os
from typing import Any

import numpy as np
import polars as pl

from edgesieve.ingest.assemble import assemble
from edgesieve.ingest.basis import costs
from edgesieve.ingest.basis.columns import separate
from edgesieve.ingest.basis.excess import take_cash_off
from edgesieve.ingest.basis.series import read_apart
from edgesieve.ingest.block import Block
from edgesieve.ingest.formats.files import input_files
from edgesieve.ingest.gather import gather
from edgesieve.ingest.questions import stop, stops
from edgesieve.ingest.records import read_records
from edgesieve.settings import load_settings
from edgesieve.settings.reading import Reading
from edgesieve.universe import Universe

__all__ = ["input_files", "load", "read", "survey"]


def survey(
    settings: Reading,
    data: Any = None,
    roster: Any = None,
    *,
    risk_free: Any = None,
    benchmark: Any = None,
) -> Universe:
    """The universe, with whatever would stop a selection among its findings.

    The other arguments are Polars or pandas frames, which take the place of the settings of those
    names. `risk_free` and `benchmark` may be pandas Series, and `benchmark` a list of frames.
    """
    return assemble(gather(settings, data, roster, risk_free, benchmark), settings)


def load(settings: Reading, data: Any = None, roster: Any = None, **series: Any) -> Universe:
    """As `survey`, but it stops unless the universe is fit for a selection."""
    universe = survey(settings, data, roster, **series)
    stop(stops(universe))
    return universe


def read(path: Any, **settings: Any) -> pl.DataFrame:
    """The records in a file, a folder, a glob or a list of them, as `date`, `strategy`, `value`.

    Values are decimal returns or money P&L, each record at its own frequency. All of an export is
    returned: its backtest, and an open trade to which the platform gave a date and a value. The
    cost settings and `risk_free` are taken off, and a benchmark is no record.
    """
    is_path = isinstance(path, str | os.PathLike | list | tuple)
    given = load_settings(
        settings.pop("config", None), **settings | {"inputs": path if is_path else None}
    )
    blocks = read_records(given, None if is_path else path, with_open=True).blocks
    blocks, yardsticks = separate(blocks, read_apart(given, None, None), [], given)
    blocks = costs.net_records(blocks, costs.Terms())
    if cash := yardsticks.cash or (isinstance(given.risk_free, float) and given.risk_free):
        for block in blocks:
            take_cash_off(block, cash)
    frame = pl.concat(map(_as_rows, blocks), rechunk=False)
    return frame if len(blocks) == 1 else frame.sort("strategy", maintain_order=True)


def _as_rows(block: Block) -> pl.DataFrame:
    counts, values = block.profile().count, block.values.ravel(order="F")
    days = np.tile(block.dates.astype(np.int32), len(counts))
    if counts.sum() < len(values):
        observed = ~np.isnan(values)
        days, values = days[observed], values[observed]
    columns = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
    names = pl.Series(block.names, dtype=pl.String).gather(pl.Series(columns))
    return pl.DataFrame({"date": pl.Series(days).cast(pl.Date), "strategy": names, "value": values})
