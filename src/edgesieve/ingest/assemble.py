"""From records and a roster to the universe."""

from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl

from edgesieve.arrays import Bools
from edgesieve.ingest import questions
from edgesieve.ingest.basis.alignment import Calendar
from edgesieve.ingest.basis.excess import above_cash
from edgesieve.ingest.gather import Gathered
from edgesieve.ingest.normalise import combine, findings
from edgesieve.ingest.normalise.profile import Profile, chunks
from edgesieve.settings.reading import Reading
from edgesieve.universe import Universe

_CONSTANT = "Its record never varies, so it has no Sharpe ratio."


def assemble(gathered: Gathered, settings: Reading) -> Universe:
    """The records are used up. What would stop a selection is among the findings."""
    records, yardsticks, table = gathered.records, gathered.yardsticks, gathered.table
    notes = [*records.findings, *findings.about_files(records.blocks)]
    names = tuple(table["strategy"].to_list())
    starts = table["incubation_start"].to_numpy(writable=True)
    starts[table["excluded"].is_not_null().to_numpy()] = np.datetime64("9999-12-31")
    place = {name: column for column, name in enumerate(names)}
    parts = [
        combine.split_evidence(block, np.array([place[name] for name in block.names]), starts)
        for block in records.blocks
    ]
    deciding = [part.block for part in parts if part.usable.any()] or records.blocks
    notes += questions.about_units(deciding)

    per_year, mixed = combine.common_frequency(parts)
    table = _exclude_constants(table, parts, 0 if yardsticks.cash else per_year)
    combine.align(parts, per_year)
    dates, values, backtest = combine.stack(parts, len(names))
    unit: Literal["return", "pnl"] = "return" if deciding[0].compounds else "pnl"
    universe = Universe(dates, names, values, per_year, unit, table, backtest, basis=gathered.basis)
    rate = settings.risk_free if isinstance(settings.risk_free, float) else None
    if rate is not None or yardsticks.blocks:
        judged = _periods_judged(universe) if yardsticks.blocks else np.ones(len(dates), bool)
        calendar = Calendar(dates, per_year, judged, settings.as_of)
        universe, stops = above_cash(universe, yardsticks, rate, calendar)
        notes += stops
    lone = parts[0].block
    is_lone = values is lone.values and universe.cash is None
    profile = lone.profile() if is_lone else Profile(dates, values)
    notes += [*mixed, *findings.about_values(universe, profile)]
    if universe.basis.cash_rate is None:
        notes += questions.about_cash(universe, findings.cash_like(universe, profile))
    ordered = tuple(sorted(set(records.sources), key=lambda source: source.path))
    return replace(
        universe, findings=findings.in_order(notes), sources=ordered, renamed=records.renamed
    )


def _periods_judged(universe: Universe) -> Bools:
    """Those in which a record that can be scored has evidence."""
    values = universe.values
    usable = Profile(universe.dates, values).usable(universe.periods_per_year)
    usable &= universe.roster["excluded"].is_null().to_numpy()
    judged = np.zeros(len(values), bool)
    for part in chunks(values):
        judged |= (~np.isnan(values[:, part]) & usable[part]).any(1)
    return judged


def _exclude_constants(
    table: pl.DataFrame, parts: list[combine.Part], per_year: int
) -> pl.DataFrame:
    """Added up over unequal periods, or less a cash series, a constant would seem to vary."""
    constant = np.zeros(len(table), bool)
    for part in parts:
        if part.block.per_year > per_year:
            profile = part.block.profile()
            constant[part.columns] = ~profile.varies & (profile.count > 1)
    if not constant.any():
        return table
    return table.with_columns(
        table["excluded"].clone().scatter(np.flatnonzero(constant), _CONSTANT)
    )
