"""From records and a roster to the universe."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from edgesieve.arrays import Bools
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults
from edgesieve.ingest.normalise import combine, findings
from edgesieve.ingest.normalise.profile import Profile
from edgesieve.ingest.records import Records, read_records
from edgesieve.ingest.roster import Roster, complete, match, read_roster
from edgesieve.settings.reading import Reading
from edgesieve.text import listing
from edgesieve.universe import Finding, Universe

# Findings of these kinds stop a selection.
STOPS = ("incubation_start", "mixed_units", "risk_free")
_CONSTANT = "Its record never varies, so it has no Sharpe ratio."


def read_inputs(settings: Reading, data: Any, roster: Any) -> tuple[Records, Roster | None]:
    """The faults of both are reported together."""
    faults, listed = Faults(), None
    with faults.gather():
        records = read_records(settings, data)
    if (source := settings.roster if roster is None else roster) is not None:
        with faults.gather():
            listed = read_roster(source, settings)
    faults.stop()
    return records, listed


def assemble(records: Records, roster: Roster | None, settings: Reading) -> Universe:
    """The records are used up. What would stop a selection is among the findings."""
    notes, sources = [*records.findings, *findings.about_files(records.blocks)], records.sources
    present = [name for block in records.blocks for name in block.names]
    if roster is not None:
        roster, added, mismatches = match(roster, sorted(present))
        present, notes = present + added, notes + mismatches
        sources = [*sources, *filter(None, [roster.source])]
    names = tuple(sorted(present))
    table, settled = complete(roster, names, settings.incubation_start)
    starts = table["incubation_start"].to_numpy(writable=True)
    starts[table["excluded"].is_not_null().to_numpy()] = np.datetime64("9999-12-31")
    place = {name: column for column, name in enumerate(names)}
    parts = [
        combine.split_evidence(block, np.array([place[name] for name in block.names]), starts)
        for block in records.blocks
    ]
    notes += _undated(parts, table, settled.to_numpy())
    deciding = [part.block for part in parts if part.usable.any()] or records.blocks
    if len({block.compounds for block in deciding}) > 1:
        notes.append(_mixed_units(deciding))

    per_year, mixed = combine.common_frequency(parts)
    table = _exclude_constants(table, parts, per_year)
    combine.align(parts, per_year)
    dates, values, backtest = combine.stack(parts, len(names))
    unit: Literal["return", "pnl"] = "return" if deciding[0].compounds else "pnl"
    universe = Universe(dates, names, values, per_year, unit, table, backtest)
    lone = parts[0].block
    profile = lone.profile() if values is lone.values else Profile(dates, values)
    notes += [*mixed, *findings.about_values(universe, profile)]
    if settings.risk_free is None:
        notes += _cash(universe, findings.cash_like(universe, profile))
    ordered = tuple(sorted(sources, key=lambda source: source.path))
    return replace(universe, findings=findings.in_order(notes), sources=ordered)


def _undated(parts: list[combine.Part], table: pl.DataFrame, settled: Bools) -> Iterator[Finding]:
    exports = [part for part in parts if part.block.is_export and not settled[part.columns].all()]
    if exports:
        columns = np.concatenate([part.columns for part in exports])
        names = sorted(table["strategy"].gather(columns[~settled[columns]]))
        yield Finding(
            "incubation_start",
            f"{listing(sorted(part.block.origin for part in exports))}: a platform's export "
            "usually holds the backtest too, so a selection needs an `incubation_start` for "
            f"{listing(names, 10)}: a date, or all, as a setting or in the roster.",
        )
    blank = table.filter(pl.col("excluded").is_not_null(), status="candidate")["strategy"]
    if len(blank):
        yield Finding(
            "no_start",
            f"The roster gives no `incubation_start` for {listing(blank.to_list())}, so "
            f"{'it is' if len(blank) == 1 else 'they are'} excluded.",
            blank[0] if len(blank) == 1 else None,
        )


def _mixed_units(blocks: list[Block]) -> Finding:
    returns, money = (
        listing(sorted({block.origin for block in blocks if block.compounds == kind}))
        for kind in (True, False)
    )
    return Finding(
        "mixed_units",
        f"Returns ({returns}) and money P&L ({money}) cannot share a selection. Run them apart, "
        "or give each file's `unit` under `files`; equity in money can be read as cumulative_pnl.",
    )


def _exclude_constants(
    table: pl.DataFrame, parts: list[combine.Part], per_year: int
) -> pl.DataFrame:
    """Added up over periods of unequal length, a constant would seem to vary."""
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


def _cash(universe: Universe, steady: Bools) -> list[Finding]:
    if not steady.any():
        return []
    roster = universe.roster
    steady &= ((roster["status"] != "benchmark") & roster["excluded"].is_null()).to_numpy()
    return [
        Finding(
            "risk_free",
            f"{universe.names[column]} earns as steadily as cash, and interest is no edge. Set "
            "`risk_free` to the annual rate, such as 0.04, or to 0 if the returns are above it.",
            universe.names[column],
        )
        for column in np.flatnonzero(steady)
    ]
