"""Every input, read into records of returns or P&L at their own frequencies."""

import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import MAX_STRATEGIES, MOST_LINES, Faults, quote, within
from edgesieve.ingest.formats.files import Content, data_files, read_content, stem
from edgesieve.ingest.formats.parquet import from_parquet
from edgesieve.ingest.formats.table import from_frame
from edgesieve.ingest.grid import read_grids
from edgesieve.ingest.layouts.headers import find_table
from edgesieve.ingest.layouts.shapes import read_table
from edgesieve.ingest.normalise import days, units
from edgesieve.ingest.normalise.periods import split_by_frequency
from edgesieve.ingest.platforms import find_export
from edgesieve.ingest.platforms.export import to_block
from edgesieve.settings.reading import Reading
from edgesieve.text import listing
from edgesieve.universe import Finding, Source

logger = logging.getLogger(__name__)

_COPY = re.compile(r"(?i)(?:[ _-]+(?:copy|kopie|copie)(?: \d+)?| ?\(\d+\))+$|^copy of ")


@dataclass
class Records:
    blocks: list[Block]
    sources: list[Source]
    findings: list[Finding]


def read_records(settings: Reading, data: Any = None, *, with_open: bool = False) -> Records:
    """`with_open` keeps the open trades to which a platform gave a date and a value."""
    faults = Faults()
    if isinstance(data, str | os.PathLike):
        settings, data = settings.model_copy(update={"inputs": (Path(data),)}), None
    if data is None:
        records = read_files(settings, faults, with_open=with_open)
    else:
        records = Records([read_table(from_frame(data, "the data"), settings)], [], [])
    return interpret(records, settings, faults)


def interpret(records: Records, settings: Reading, faults: Faults) -> Records:
    """Settle each block's frequency, unit and calendar. Raises the faults so far with its own."""
    blocks = []
    for block in records.blocks:
        with faults.gather():
            blocks += split_by_frequency(block) if block.names else []
    for block, columns in zip(blocks, units.judged(blocks), strict=True):
        with faults.gather():
            units.convert(block, columns)
    faults.stop()
    if not any(block.profile().count.any() for block in blocks):
        place = listing([source.path for source in records.sources]) or "the data"
        limit = f" on or before `as_of`, {settings.as_of}" if settings.as_of else ""
        raise InputError(f"{place}: there is no observation{limit}. Give records with values.")
    _assume_units(blocks)
    records.blocks = _on_calendars(blocks)
    records.findings += [finding for block in records.blocks for finding in block.findings]
    return records


def _assume_units(blocks: list[Block]) -> None:
    """Records that say nothing about their unit, such as empty ones, go with the rest."""
    is_money = any(not block.compounds for block in blocks)
    for block in blocks:
        block.unit = block.unit or ("pnl" if is_money else "return")


def _on_calendars(blocks: list[Block]) -> list[Block]:
    for block in blocks:
        units.charge_trades(block)
    blocks = [part for block in blocks for part in days.settle_weekends(block)]
    if trade_lists := [block for block in blocks if block.trades is not None]:
        end = days.last_date(blocks)
        for block in trade_lists:
            days.fill_flat_days(block, end)
    for block in blocks:
        units.charge_periods(block)
    return blocks


def read_files(settings: Reading, faults: Faults, *, with_open: bool = False) -> Records:
    """The numbers as they stand in the files. A file that cannot be read adds to `faults`."""
    if not settings.inputs:
        raise InputError("There is no input. Give a file, a folder or a glob, or set `inputs`.")
    found = data_files(settings)
    faults += [
        f"{entry}: no CSV, Parquet, Excel or HTML file is there. Check the path."
        for entry, files in found.items()
        if not files
    ]
    every = sorted({path for files in found.values() for path in files}, reverse=True)
    paths = sorted({path.resolve(): path for path in every}.values(), key=_originals_first)
    records = Records([], [], [])
    seen: dict[tuple[str, ...], Path] = {}
    for number, path in enumerate(paths, 1):
        if len(faults) > MOST_LINES:
            break
        logger.info("Reading %s (%d of %d)", path.name, number, len(paths))
        with faults.gather():
            content = read_content(path)
            records.sources.append(Source(str(path), content.sha256))
            block = _read_file(content, settings.for_file(path), with_open)
            identity = (content.sha256, *(_COPY.sub("", name) for name in block.names[:2]))
            if (original := seen.setdefault(identity, path)) == path:
                records.blocks.append(block)
            else:
                message = f"{path.name} is a copy of {original.name}, and counts once."
                records.findings.append(Finding("same_file", message))
    _name_by_files(records.blocks)
    faults += _repeated_names(records.blocks)
    return records


def _originals_first(path: Path) -> tuple[bool, str]:
    return bool(_COPY.search(stem(path))), str(path)


def _read_file(content: Content, settings: Reading, with_open: bool) -> Block:
    path = content.path
    if content.data is None:
        table = from_parquet(path)
    else:
        grids = read_grids(content.data, str(path), settings.encoding, content.size)
        if export := find_export(grids, settings):
            return to_block(export, stem(path), settings, with_open=with_open)
        grids[0].require_legible()
        table = find_table(grids, settings)
    table.stem = stem(path)
    return read_table(table, settings)


def _name_by_files(blocks: list[Block]) -> None:
    """Where files of one column each share its header, that is no strategy's name."""
    lone: dict[str, list[Block]] = {}
    for block in blocks:
        if block.format == "wide" and len(block.names) == 1:
            lone.setdefault(block.names[0], []).append(block)
    for block in (block for group in lone.values() if len(group) > 2 for block in group):
        block.names, block.format = [stem(Path(block.origin))], "single"


def _repeated_names(blocks: list[Block]) -> list[str]:
    from edgesieve.schemas.inputs import Strategies, failures

    rows = [(name, block.origin) for block in blocks for name in block.names]
    within("inputs", len(rows), MAX_STRATEGIES, "strategies")
    frame = pl.DataFrame(rows, {"strategy": pl.String, "file": pl.String}, orient="row")
    files: dict[str, list[str]] = {}
    for index, _, _ in failures(Strategies, frame):
        files.setdefault(rows[index][0], []).append(rows[index][1])
    return [
        f"{listing(origins)}: duplicate name: each holds a strategy called {quote(name)}. "
        "Rename one, keep the newest, or join them in one file."
        for name, origins in files.items()
    ]
