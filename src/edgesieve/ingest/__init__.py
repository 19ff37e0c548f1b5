"""From files and frames to one validated universe."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from edgesieve.schemas.roster import COLUMNS, plain_roster
from edgesieve.settings import load_settings
from edgesieve.settings.reading import Reading
from edgesieve.universe import Source, Universe


def input_files(settings: Reading) -> list[Path]:
    return [*settings.inputs, *([settings.roster] if settings.roster else [])]


def _frame(path: Path) -> pl.DataFrame:
    if path.suffix == ".parquet":
        return pl.read_parquet(path)
    return pl.read_csv(path, infer_schema=False, null_values="NA")


def load(settings: Reading, data: Any = None, roster: Any = None) -> Universe:
    import hashlib

    frame = _frame(settings.inputs[0]) if data is None else data
    if "strategy" in frame.columns:
        frame = frame.pivot("strategy", index="date", values="value")
    key = frame.columns[0]
    frame = frame.with_columns(frame[key].cast(pl.String).str.to_date()).sort(key)
    if settings.as_of:
        frame = frame.filter(frame[key] <= settings.as_of)
    names = tuple(sorted(frame.columns[1:]))
    dates = frame[key].to_numpy()
    values = np.array([frame[name].cast(pl.Float64).to_numpy() for name in names]).T
    if settings.unit == "percent":
        values /= 100
    step = np.median(np.diff(dates).astype(int))
    table = plain_roster(names)
    if roster is None and settings.roster:
        roster = _frame(settings.roster)
    backtest = None
    if roster is not None:
        if roster.schema.get("incubation_start") == pl.String:
            roster = roster.with_columns(roster["incubation_start"].str.to_date())
        roster = roster.cast({k: v for k, v in COLUMNS.items() if k in roster.columns})
        extra = ["strategy", *(name for name in roster.columns if name not in COLUMNS)]
        table = table.update(roster, on="strategy").join(roster[extra], on="strategy", how="left")
        table = table.sort("strategy")
        before = dates[:, None] < table["incubation_start"].to_numpy()
        if before.any():
            backtest = np.asfortranarray(np.where(before, values, np.nan))
            values[before] = np.nan
    files = [] if data is not None else input_files(settings)
    return Universe(
        dates,
        names,
        values,
        252 if step < 4 else 52 if step < 10 else 12,
        "pnl" if settings.unit == "pnl" else "return",
        table,
        backtest,
        sources=tuple(Source(str(f), hashlib.sha256(f.read_bytes()).hexdigest()) for f in files),
    )


def read(path: str | Path, **settings: Any) -> pl.DataFrame:
    universe = load(load_settings(inputs=path, **settings))
    columns, rows = np.nonzero(~np.isnan(universe.values.T))
    return pl.DataFrame(
        {
            "date": universe.dates[rows],
            "strategy": pl.Series(universe.names).gather(columns),
            "value": universe.values[rows, columns],
        }
    )
