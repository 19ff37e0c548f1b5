"""What MultiWalk's details file says of the strategies whose exports lie beside it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults, quote
from edgesieve.ingest.formats.files import details_beside
from edgesieve.ingest.formats.sheet import Sheet, read_sheet
from edgesieve.ingest.parsing.dates import readings
from edgesieve.ingest.parsing.words import folded
from edgesieve.ingest.roster.reader import Roster, one_spelling
from edgesieve.schemas.roster import COLUMNS
from edgesieve.settings.reading import Format, Reading

_FILE_KIND = re.compile(r"(?i)[ _](equitydata|elcode\.txt)$")
_START, _BACKTEST_END = "oos_begin_date", "is_end_date"
_DATES = (_START, _BACKTEST_END, "is_begin_date", "oos_end_date", "oos_estimated_reopt_date")
_SCHEMA = {n: COLUMNS[n] for n in ("strategy", "incubation_start", "group", "symbol", "margin")}
_LONGEST_BREAK_DAYS = 5  # between the in-sample period and the out-of-sample one


def project_name(name: str) -> str:
    """MultiWalk adds the kind of each file to the strategy's name."""
    return _FILE_KIND.sub("", name)


def read_details(blocks: list[Block], settings: Reading) -> pl.DataFrame:
    """Roster rows for the exports that a details file in their folder describes."""
    folders: dict[Path, list[Block]] = {}
    for block in blocks:
        if block.format == "MultiWalk":
            folders.setdefault(Path(block.origin).parent, []).append(block)
    rows: list[tuple[object, ...]] = []
    faults = Faults()
    for exports in folders.values():
        for path in details_beside([exports[0].origin]):
            with faults.gather():
                rows += _rows(path, exports, settings.for_file(path))
    faults.stop()
    details = pl.DataFrame(rows, _SCHEMA, orient="row").unique(maintain_order=True)
    return details.filter(pl.col("strategy").is_unique())  # files that disagree say nothing


def _rows(path: Path, exports: list[Block], given: Format) -> Iterator[tuple[object, ...]]:
    sheet = read_sheet(path, ["el_code_file", _START], given)

    def text(column: str) -> list[str | None]:
        return sheet.words(column).to_list() if column in sheet.columns else [None] * len(sheet)

    def numbers(column: str) -> list[float | None]:
        return sheet.numbers(column).to_list() if column in sheet.columns else [None] * len(sheet)

    projects = [folded(project_name(name or "")) for name in text("el_code_file")]
    totals = np.array(numbers("is_oos_net_profit"), float)
    starts, margins = _starts(sheet, given), numbers("initial_overnight_margin")
    sectors, symbols = text("symbol_sector"), text("symbol_data1")
    for block in exports:
        name = block.names[0]
        found = [row for row, own in enumerate(projects) if own == folded(project_name(name))]
        # An export that was renamed still has its net profit.
        found = found or np.flatnonzero(np.abs(totals - np.nansum(block.values)) < 1).tolist()
        for row in found:
            symbol = re.sub(r"^@|\.D$", "", symbols[row] or "") or None
            yield name, starts[row], sectors[row], symbol, margins[row] or None


def _starts(sheet: Sheet, given: Format) -> list[date | None]:
    """One row's few dates seldom show their order, but the backtest ends just before the start."""
    if _START not in sheet.columns:
        return [None] * len(sheet)
    both = {
        column: [readings(cell) if cell else None for cell in sheet.words(column)]
        for column in _DATES
        if column in sheet.columns
    }
    orders = [o for o in (0, 1) if all(p[o] for pairs in both.values() for p in pairs if p)]

    def days(column: str, order: int) -> list[date | None]:
        return [pair and pair[order] for pair in both.get(column, [None] * len(sheet))]

    def follows(order: int) -> bool:
        pairs = zip(days(_BACKTEST_END, order), days(_START, order), strict=True)
        return all(0 <= (b - a).days <= _LONGEST_BREAK_DAYS for a, b in pairs if a and b)

    orders = list(filter(follows, orders)) or orders
    if len({tuple(days(_START, order)) for order in orders}) == 1:
        return days(_START, orders[0])
    if orders and given.date_order:
        return days(_START, int(given.date_order == "month_first"))
    example = quote(sheet.words(_START).drop_nulls().first())
    if orders:
        raise InputError(
            f"{sheet.origin}: {example} could have the day or the month first. Set `date_order` "
            "to day_first or month_first."
        )
    raise InputError(
        f"{sheet.origin}: its dates, such as {example}, cannot be read. Export it again."
    )


def with_details(roster: Roster | None, details: pl.DataFrame) -> Roster:
    """The details supply the columns and the rows that the roster lacks, and `default` starts."""
    roster = roster or Roster(details[:0].select("strategy"), pl.DataFrame(), "the details files")
    details = details.filter(~pl.col("strategy").is_in(roster.ignored))
    details = details.rename({"incubation_start": "oos"})
    known, default = roster.known, pl.lit("default")
    if "incubation_start" not in known:
        known = known.with_columns(incubation_start=pl.lit(None, pl.Date), start_word=default)
    added = details.join(known, "strategy", "anti").with_columns(start_word=default)
    lacking = details.select("strategy", *(c for c in details.columns if c not in known))
    known = known.join(lacking, "strategy", "left", maintain_order="left")
    known = pl.concat([known, added], how="diagonal")
    taken = pl.col("start_word").eq_missing("default") & pl.col("oos").is_not_null()
    known = known.with_columns(
        incubation_start=pl.when(taken).then("oos").otherwise("incubation_start"),
        start_word=pl.when(~taken).then("start_word"),
    ).drop("oos")
    known = known.with_columns(one_spelling(known["group"]), one_spelling(known["symbol"]))
    others = pl.DataFrame(cells.extend_constant(None, len(added)) for cells in roster.others)
    return replace(roster, known=known, others=others)
