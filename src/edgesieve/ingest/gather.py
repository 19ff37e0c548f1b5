"""Everything that a selection reads: the records, the roster, cash and the benchmarks."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

import polars as pl

from edgesieve.ingest.basis import costs
from edgesieve.ingest.basis.columns import separate, without
from edgesieve.ingest.basis.series import Yardsticks, read_apart
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults
from edgesieve.ingest.formats.files import details_beside, read_content
from edgesieve.ingest.normalise.days import last_date
from edgesieve.ingest.normalise.padding import drop_padding
from edgesieve.ingest.platforms.accounts import masked
from edgesieve.ingest.questions import about_starts
from edgesieve.ingest.records import Records, interpret, on_calendars, read_tables
from edgesieve.ingest.roster.matching import complete, match, respell
from edgesieve.ingest.roster.multiwalk import read_details, with_details
from edgesieve.ingest.roster.reader import Roster, read_roster
from edgesieve.settings.reading import Reading
from edgesieve.text import printable
from edgesieve.universe import Basis, Source

_SPELLING = re.compile("`(date_order|decimal_mark|encoding)`")


@dataclass
class Gathered:
    """The strategies are net of costs, each at its own frequency."""

    records: Records
    yardsticks: Yardsticks
    table: pl.DataFrame  # the roster, with a row for each column of the universe
    basis: Basis


def gather(
    settings: Reading,
    data: Any = None,
    roster: Any = None,
    risk_free: Any = None,
    benchmark: Any = None,
) -> Gathered:
    """Frames take the place of the settings' files."""
    records, listed, apart = _read(settings, data, roster, risk_free, benchmark)
    blocks, sources, notes = records.blocks, records.sources, records.findings
    if settings.multiwalk_details:
        details = details_beside(source.path for source in sources)
        sources += [Source(masked(str(path)), read_content(path).sha256) for path in details]
    if listed is not None and listed.ignored:
        blocks = without(blocks, set(listed.ignored))
        notes = [note for note in notes if note.strategy not in listed.ignored]
    named = listed.named("benchmark") if listed else []
    blocks, yardsticks = separate(blocks, apart, named, settings)
    present, terms = _names(blocks), costs.Terms()
    if listed is not None:
        added, mismatches = match(listed, present, named + _names(yardsticks.blocks))
        present += added
        terms = costs.Terms({term: listed.figures(term) for term in costs.TERMS}, listed.origin)
        sized = terms.stated["record_size"]
        notes = [note for note in notes if note.kind != "quantity" or note.strategy not in sized]
        notes += [*listed.findings, *mismatches]
        sources += filter(None, [listed.source])
    notes += [*yardsticks.findings, *drop_padding(blocks), *drop_padding(yardsticks.benchmarks)]
    blocks = costs.net_records(blocks, terms)
    if yardsticks.benchmarks:
        yardsticks.benchmarks = on_calendars(yardsticks.benchmarks, last_date(blocks))
    benchmarks = _names(yardsticks.benchmarks)
    names = tuple(sorted(present + benchmarks))
    table, settled = complete(listed, names, settings.incubation_start, benchmarks)
    notes += [*about_starts(blocks, table, settled.to_numpy()), *costs.uncharged(blocks, terms)]
    basis = Basis(
        evidence=_part_judged(table),
        cost_per_year=costs.charged(blocks, terms, "cost_per_year"),
        cost_per_trade=costs.charged(blocks, terms, "cost_per_trade"),
    )
    records = replace(records, blocks=blocks, sources=sources + yardsticks.sources, findings=notes)
    return Gathered(records, yardsticks, table, basis)


def _read(
    settings: Reading, data: Any, roster: Any, risk_free: Any, benchmark: Any
) -> tuple[Records, Roster | None, Yardsticks]:
    """The faults of all are reported together, with the starts that will be needed after them."""
    faults, of_roster = Faults(), Faults()
    records, listed = Records([], [], []), None
    with faults.gather():
        records = read_tables(settings, data, unread := Faults())
        interpret(records, settings, unread)
    with of_roster.gather():
        if (source := settings.roster if roster is None else roster) is not None:
            listed = respell(read_roster(source, settings), _names(records.blocks), records.renamed)
        if settings.multiwalk_details and len(details := read_details(records.blocks, settings)):
            listed = with_details(listed, details)
    faults += of_roster
    if sheet := settings.roster and settings.roster.name:
        faults += [
            f'If the data is spelled otherwise, give that setting under [files."{sheet}"].'
            for fault in of_roster
            if sheet in fault and _SPELLING.search(fault)
        ]
    with faults.gather():
        apart = read_apart(settings, risk_free, benchmark)
    if faults and records.blocks and not of_roster:
        names, named = _names(records.blocks), listed.named("benchmark") if listed else []
        table, settled = complete(listed, tuple(names), settings.incubation_start, named)
        asked = about_starts(records.blocks, table, settled.to_numpy())
        faults += [printable(q.message) for q in asked if q.kind == "incubation_start"]
    faults.stop()
    return records, listed, apart


def _names(blocks: list[Block]) -> list[str]:
    return sorted(name for block in blocks for name in block.names)


def _part_judged(table: pl.DataFrame) -> Literal["whole", "incubation", "mixed"]:
    judged = table.filter(pl.col("status") != "benchmark", pl.col("excluded").is_null())
    dated = judged["incubation_start"].is_not_null()
    return "whole" if not dated.any() else "incubation" if dated.all() else "mixed"
