"""Every input, read into records of returns or P&L at their own frequencies."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import MAX_STRATEGIES, MOST_LINES, Faults, quote, within
from edgesieve.ingest.formats.archive import members
from edgesieve.ingest.formats.ending import require_whole
from edgesieve.ingest.formats.files import Content, data_files, read_content, stem
from edgesieve.ingest.formats.parquet import from_parquet
from edgesieve.ingest.formats.table import from_frame
from edgesieve.ingest.grid import read_grids
from edgesieve.ingest.layouts.headers import find_table
from edgesieve.ingest.layouts.shapes import read_table
from edgesieve.ingest.normalise import days, units
from edgesieve.ingest.normalise.periods import split_by_frequency
from edgesieve.ingest.platforms import find_export
from edgesieve.ingest.platforms.accounts import identities, masked
from edgesieve.ingest.platforms.blocks import to_block
from edgesieve.ingest.platforms.documents import UnknownDocumentError, read_document
from edgesieve.settings.reading import Reading
from edgesieve.text import listing
from edgesieve.universe import Finding, Source

logger = logging.getLogger(__name__)

_MOST_THREADS = 4  # more would only queue for the interpreter
_COPY = re.compile(r"(?i)(?:[ _-]+(?:copy|kopie|copie)(?: \d+)?| ?\(\d+\))+$|^copy of ")


@dataclass
class Records:
    blocks: list[Block]
    sources: list[Source]
    findings: list[Finding]
    renamed: dict[str, str] = field(default_factory=dict)  # files' names, to hide an account


@dataclass
class _File:
    """What one file on disk holds. An archive has a part for each file in it."""

    source: Source | None = None
    parts: list[tuple[Path, str, list[Block]]] = field(default_factory=list)  # with its SHA-256
    faults: Faults = field(default_factory=Faults)
    private: list[str] = field(default_factory=list)  # account numbers and holders' names
    renamed: dict[str, str] = field(default_factory=dict)

    def shown(self, path: Path) -> Path:
        shown = Path(masked(str(path), self.private))
        if shown.name != path.name:
            self.renamed[stem(path)] = stem(shown)
        return shown


def read_records(
    settings: Reading, data: Any = None, *, with_open: bool = False, label: str = "the data"
) -> Records:
    """`with_open` keeps the open trades to which a platform gave a date and a value."""
    faults = Faults()
    records = read_tables(settings, data, faults, with_open=with_open, label=label)
    return interpret(records, settings, faults)


def read_tables(
    settings: Reading,
    data: Any,
    faults: Faults,
    *,
    with_open: bool = False,
    label: str = "the data",
) -> Records:
    """The numbers as they stand in a frame or a path or, without either, in the settings' files."""
    if isinstance(data, str | os.PathLike):
        settings, data = settings.model_copy(update={"inputs": (Path(data),)}), None
    if data is None:
        return read_files(settings, faults, with_open=with_open)
    return Records([read_table(from_frame(data, label), settings)], [], [])


def interpret(records: Records, settings: Reading, faults: Faults) -> Records:
    """Settle each block's frequency and unit. Raises the faults so far with its own."""
    blocks = []
    for block in records.blocks:
        with faults.gather():
            blocks += split_by_frequency(block) if block.names else []
    records.findings += _empty(blocks, settings)
    for block, columns in zip(blocks, units.judged(blocks), strict=True):
        with faults.gather():
            units.convert(block, columns)
    faults.stop()
    if not any(block.profile().count.any() for block in blocks):
        place = listing([source.path for source in records.sources]) or "the data"
        limit = f" on or before `as_of`, {settings.as_of}" if settings.as_of else ""
        raise InputError(f"{place}: there is no observation{limit}. Give records with values.")
    _assume_units(blocks)
    units.exchange(blocks)
    records.blocks = blocks
    records.findings += [finding for block in records.blocks for finding in block.findings]
    return records


def _empty(blocks: list[Block], settings: Reading) -> Iterator[Finding]:
    limit = f" up to {settings.as_of}" if settings.as_of else ""
    for block in blocks:
        for column in np.flatnonzero(block.profile().count == 0):
            name, file = block.names[column], Path(block.origin).name
            message = (
                f"{name} has no values in {file}{limit}, so it cannot be judged. Check the export."
            )
            yield Finding("empty", message, name)


def _assume_units(blocks: list[Block]) -> None:
    """Records that say nothing about their unit, such as empty ones, go with the rest."""
    is_money = any(not block.compounds for block in blocks)
    for block in blocks:
        block.unit = block.unit or ("pnl" if is_money else "return")


def on_calendars(blocks: list[Block], end: np.datetime64 | None = None) -> list[Block]:
    """Settle weekends, and a trade list's flat days up to `end`: by default the last date."""
    blocks = [part for block in blocks for part in days.settle_weekends(block)]
    if trade_lists := [block for block in blocks if block.trades is not None]:
        end = days.last_date(blocks) if end is None else end
        for block in trade_lists:
            days.fill_flat_days(block, end)
    return blocks


def read_files(settings: Reading, faults: Faults, *, with_open: bool = False) -> Records:
    """The numbers as they stand in the files. A file that cannot be read adds to `faults`."""
    if not settings.inputs:
        raise InputError("There is no input. Give a file, a folder or a glob, or set `inputs`.")
    found = data_files(settings)
    faults += [
        masked(f"{entry}: no CSV, Parquet, Excel or other file of data is there. Check the path.")
        for entry, files in found.items()
        if not files
    ]
    every = sorted({path for files in found.values() for path in files}, reverse=True)
    paths = sorted({path.resolve(): path for path in every}.values(), key=_originals_first)
    records = Records([], [], [])
    parts = []
    read = partial(_read_path, settings=settings, with_open=with_open)
    for path, file in zip(paths, _in_threads(read, paths), strict=True):
        faults += file.faults
        if len(faults) > MOST_LINES:
            break
        parts += file.parts
        records.sources += filter(None, [file.source])
        records.renamed |= file.renamed
        if not file.parts and not file.faults:
            message = f"{masked(path.name)} holds no records, and was left out."
            records.findings.append(Finding("no_data", message))
    seen: dict[tuple[str, ...], Path] = {}
    for path, sha256, blocks in parts:
        names = (_COPY.sub("", name) for block in blocks for name in block.names[:2])
        if (original := seen.setdefault((sha256, *names), path)) == path:
            records.blocks += blocks
        else:
            message = f"{path.name} is a copy of {original.name}, and counts once."
            records.findings.append(Finding("same_file", message))
    _name_by_files(records.blocks)
    faults += _repeated_names(records.blocks)
    return records


def _originals_first(path: Path) -> tuple[bool, str]:
    return bool(_COPY.search(stem(path))), str(path)


def _in_threads(read: Callable[[Path], _File], paths: list[Path]) -> Iterator[_File]:
    """In order. Polars does most of the work, and lets other threads run meanwhile."""
    is_many, threads = len(paths) > 1, min(pl.thread_pool_size(), _MOST_THREADS)
    # The streaming engine takes longer to start than a small file's queries take to run.
    engine = pl.Config(engine_affinity="in-memory") if is_many else nullcontext()
    with engine, ThreadPoolExecutor(threads) as pool:
        files = pool.map(read, paths) if is_many else map(read, paths)
        try:
            for number, path in enumerate(paths, 1):
                logger.info("Reading %s (%d of %d)", masked(path.name), number, len(paths))
                yield next(files)
        finally:
            pool.shutdown(cancel_futures=True)


def _read_path(path: Path, settings: Reading, with_open: bool) -> _File:
    file, settings = _File(), settings.for_file(path)
    with file.faults.gather():
        content = read_content(path)
        for member in members(content):
            with file.faults.gather():
                try:
                    blocks = _read_file(member, settings.for_file(member.path), file, with_open)
                except UnknownDocumentError:
                    if member.path in settings.inputs:
                        raise
                    continue  # it only lay beside the exports
                file.parts.append((file.shown(member.path), member.sha256, blocks))
        file.source = Source(str(file.shown(path)), content.sha256)
    file.faults[:] = [masked(fault, file.private) for fault in file.faults]
    return file


def _read_file(content: Content, settings: Reading, file: _File, with_open: bool) -> list[Block]:
    file.private += identities(content.data or b"")
    path = file.shown(content.path)
    settings = settings.for_file(path)
    if content.data is None or content.data.startswith(b"PAR1"):
        table = from_parquet(content.path, content.data)
        table.origin = str(path)
    else:
        if not (export := read_document(content.data, str(path), settings)):
            grids = read_grids(content.data, str(path), settings.encoding, content.size)
            if grids[0].name:  # a workbook, whose text could not be seen before
                file.private += identities(grids[0].head)
                path = file.shown(path)
                settings = settings.for_file(path)
                grids = [replace(grid, origin=masked(grid.origin, file.private)) for grid in grids]
            require_whole(grids[0])
            export = find_export(grids, settings)
        if export:
            return [to_block(export, stem(path), settings, with_open=with_open)]
        grids[0].require_legible()
        table = find_table(grids, settings)
    table.stem = stem(path)
    return [read_table(table, settings)]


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
