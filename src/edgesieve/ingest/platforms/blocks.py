"""From an export to the block of its records."""

from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.arrays import Dates, Floats, Ints
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.layouts.cells import Cells, long_block
from edgesieve.ingest.layouts.trade_lists import note_open, note_quantities
from edgesieve.ingest.parsing.dates import parse_dates
from edgesieve.ingest.parsing.numbers import Numbers, currency_code
from edgesieve.ingest.platforms.export import CENTS, Column, Export, no_trades
from edgesieve.ingest.platforms.totals import reconcile
from edgesieve.settings.reading import Reading
from edgesieve.text import listing, number
from edgesieve.universe import Finding


def to_block(export: Export, name: str, settings: Reading, *, with_open: bool) -> Block:
    """`name` is the file's. `with_open` keeps the open trades that have a date and a value."""
    if not len(export.table):
        raise no_trades(export.table.origin, export.platform)
    dates, end = _dates(export, settings)
    columns = [export.position(column) for column in export.profit]
    cells = Cells(export.table, settings, export.position(export.date), dates, columns)
    names = _names(export, name := export.name or name)
    amounts, currencies = _amounts(export, cells, names)
    is_open = np.zeros(len(dates), bool) if export.is_open is None else export.is_open
    reconcile(export, settings, dates, amounts, is_open)
    if export.currency in CENTS:
        amounts = amounts / 100

    rows: Ints = np.flatnonzero(with_open | ~is_open)
    rows, days = (
        _closing_rows(dates, export.flat_between)
        if export.unit in ("equity", "cumulative_pnl")
        else (rows, dates[rows])
    )
    as_of = np.datetime64(settings.as_of or "9999-12-31")
    rows, days = rows[days <= as_of], days[days <= as_of]

    def figures(column: Column) -> Floats:
        plain = export[column].cast(pl.Float64, strict=False)
        if plain.null_count() == export[column].null_count():
            return plain.to_numpy().take(rows)
        return replace(cells, columns=[export.position(column)]).numbers().values[:, 0].take(rows)

    nowhere = np.zeros((len(rows), 1), bool)
    table = replace(export.table, frame=export.table.frame[rows], rows=export.table.rows[rows])
    block = long_block(
        replace(cells, table=table, dates=days),
        Numbers(amounts[rows, None], nowhere, nowhere, currencies),
        names := names[rows],
        "long" if export.daily else "trades",
        None if export.trades is None else np.nan_to_num(figures(export.trades)),
    )
    block.format, block.unit, block.is_export = export.platform, export.unit, True
    block.symbol = export.symbol
    if not (export.daily or np.isnat(end)):
        block.end = min(max(end, dates.max()), as_of)
    if export.quantity is not None and ((sizes := figures(export.quantity)) != 1).any():
        note_quantities(block, names, sizes)
    lone = block.names[0] if len(block.names) == 1 else name
    if (many := export.open_trades + int(is_open.sum())) and dates.max() <= as_of:
        marked = f", marked at {number(amounts[is_open].sum())}; the total would be "
        note_open(block, lone, many, marked + number(amounts.sum()) if is_open.any() else "")
    block.findings += [Finding(kind, f"{lone}: {note}", lone) for kind, note in export.notes]
    return block


def _dates(export: Export, settings: Reading) -> tuple[Dates, np.datetime64]:
    """The rows' dates, and the end that the export states."""
    if export.date_order:
        settings = settings.model_copy(update={"date_order": export.date_order})
    cells = [export[column] for column in (export.date, *export.other_dates)]
    cells.append(pl.Series([export.end], dtype=cells[0].dtype))
    dates = parse_dates(pl.concat(cells), export.table.origin, settings, spaced=export.daily)
    return dates[: len(export.table)], dates[-1]


def _names(export: Export, name: str) -> pl.Series:
    """The file's name, unless it holds several strategies."""
    if export.strategy is not None:
        names = export.table.text(export.position(export.strategy))
        if names.n_unique() > 1:
            return names.fill_null(name)
    return pl.repeat(name, len(export.table), eager=True)


def _amounts(export: Export, cells: Cells, names: pl.Series) -> tuple[Floats, frozenset[str]]:
    """Each row's figure, and its currency."""
    found, origin = cells.numbers(), export.table.origin
    blank = np.asarray(np.isnan(found.values).all(1, keepdims=True))
    bad = found.bad | blank
    if bad.any() or np.isinf(found.values).any() or np.isnat(cells.dates).any():
        cells.validate(replace(found, bad=bad), names)
    if found.percent.any() and export.unit != "percent":
        raise InputError(f"{origin}: profit is in percent. Export it again in currency.")
    currencies = found.currencies
    if export.currency and len(currencies) < 2:
        currencies = frozenset([currency_code(CENTS.get(export.currency, export.currency))])
    if len(currencies) > 1:
        raise InputError(
            f"{origin}: profit is in {listing(sorted(currencies))}, which cannot be added up. "
            "Export it again in one currency."
        )
    return np.nansum(found.values, 1), currencies


def _closing_rows(dates: Dates, every_day: bool) -> tuple[Ints, Dates]:
    """The row that ends each day, and the days. The first row ends the day before the second."""
    order = np.arange(len(dates))[:: 1 if dates[0] <= dates[-1] else -1]
    order = order[np.argsort(dates[order], kind="stable")]
    ordered = dates[order]
    ordered[0] = min(ordered[:2]) - (len(np.unique(ordered[:2])) == 1)
    days = np.arange(ordered[0], ordered[-1] + 1) if every_day else np.unique(ordered)
    return order[np.searchsorted(ordered, days, "right") - 1], days
