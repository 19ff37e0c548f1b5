"""`edgesieve.read`."""

from typing import Any

import polars as pl

from edgesieve import ingest
from edgesieve.api.frames import as_frame
from edgesieve.api.keywords import takes_settings
from edgesieve.settings.reading import Reading


@takes_settings(Reading)
def read(path: Any, *, config: Any = None, **settings: Any) -> pl.DataFrame:
    """The records as edgesieve reads them: a Polars frame of `date`, `strategy` and `value`.

    Values are decimal returns or money P&L, each record at its own frequency, less the cost
    settings and `risk_free`. All of an export is returned, its backtest included.

    Args:
        path: a file, a folder, a glob or a list of them; or a frame, or a dict of Series.
        config: a settings file, which the keywords override.
    """
    return ingest.read(as_frame(path, "path"), config=config, **settings)
