"""From records and a roster to the universe."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from edgesieve.arrays import Bools
from edgesieve.ingest.basis import costs
from edgesieve.ingest.basis.alignment import Calendar
from edgesieve.ingest.basis.excess import above_cash
from edgesieve.ingest.basis.series import Yardsticks, read_apart, separate
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults
from edgesieve.ingest.normalise import combine, findings
from edgesieve.ingest.normalise.days import last_date
from edgesieve.ingest.normalise.profile import Profile, chunks
from edgesieve.ingest.records import Records, on_calendars, read_records
from edgesieve.ingest.roster import complete, match, read_roster
from edgesieve.settings.reading import Reading
from edgesieve.text import listing
from edgesieve.universe import Basis, Finding, Universe

# Findings of these kinds stop a selection.
STOPS = ("incubation_start", "mixed_units", "risk_free", "benchmark")
_CONSTANT = "Its record never varies, so it has no Sharpe ratio."


@dataclass
class Gathered:
    """Everything that was read. The strategies are net of costs, each at its own frequency."""

    records: Records
    yardsticks: Yardsticks
    table: pl.DataFrame  # the roster, with a row for each column of the universe
    settled: Bools  # whether anything says where a record's evidence starts
    basis: Basis


def gather(
    settings: Reading,
    data: Any = None,
    roster: Any = None,
    risk_free: Any = None,
    benchmark: Any = None,
) -> Gathered:
    """Frames take the place of the settings' files. The faults of all are reported together."""
    faults, listed = Faults(), None
    with faults.gather():
        records = read_records(settings, data)
    if (source := settings.roster if roster is None else roster) is not None:
        with faults.gather():
            listed = read_roster(source, settings)
    with faults.gather():
        apart = read_apart(settings, risk_free, benchmark)
    faults.stop()
    named = listed.named("benchmark") if listed else []
    blocks, yardsticks = separate(records.blocks, apart, named, settings)
    present = sorted(name for block in blocks for name in block.names)
    notes, terms = [*records.findings, *yardsticks.findings], costs.Terms()
    sources = [*records.sources, *yardsticks.sources]
    if listed is not None:
        others = [block.names[0] for block in yardsticks.blocks]
        listed = replace(
            listed, known=listed.known.with_columns(pl.col("strategy").replace(records.renamed))
        )
        listed, added, mismatches = match(listed, present, others)
        present, notes = present + added, notes + mismatches
        sources += filter(None, [listed.source])
        terms = costs.Terms({term: listed.figures(term) for term in costs.TERMS}, listed.origin)
    blocks = costs.net_records(blocks, terms)
    if yardsticks.benchmarks:
        yardsticks.benchmarks = on_calendars(yardsticks.benchmarks, last_date(blocks))
    benchmarks = [block.names[0] for block in yardsticks.benchmarks]
    names = tuple(sorted(present + benchmarks))
    table, settled = complete(listed, names, settings.incubation_start, benchmarks)
    basis = Basis(
        evidence=_part_judged(table),
        cost_per_year=costs.charged(blocks, terms, "cost_per_year"),
        cost_per_trade=costs.charged(blocks, terms, "cost_per_trade"),
    )
    records = Records(blocks, sources, notes + costs.uncharged(blocks, terms), records.renamed)
    return Gathered(records, yardsticks, table, settled.to_numpy(), basis)


def _part_judged(table: pl.DataFrame) -> Literal["whole", "incubation", "mixed"]:
    judged = table.filter(pl.col("status") != "benchmark", pl.col("excluded").is_null())
    dated = judged["incubation_start"].is_not_null()
    return "whole" if not dated.any() else "incubation" if dated.all() else "mixed"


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
    notes += _undated(parts, table, gathered.settled)
    deciding = [part.block for part in parts if part.usable.any()] or records.blocks
    if len({block.compounds for block in deciding}) > 1:
        notes.append(_mixed_units(deciding))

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
        notes += _cash(universe, findings.cash_like(universe, profile))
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
