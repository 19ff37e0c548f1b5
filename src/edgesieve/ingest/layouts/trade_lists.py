"""Lists of trades, the user's own and the platforms'."""

from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.ingest.block import Block
from edgesieve.ingest.layouts.amounts import results
from edgesieve.ingest.layouts.cells import Cells, long_block
from edgesieve.ingest.layouts.transfers import note_transfers, transfer_rows
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.numbers import BLANKS
from edgesieve.text import count, number
from edgesieve.universe import Finding

_NEVER_TRADED = r"(?i)^(?:cancell?ed|rejected|pending|skipped)$"


def trade_list(cells: Cells, names: pl.Series) -> Block:
    """A list that no platform's module claims. A trade with no exit time is open."""
    moves = transfer_rows(cells.table)
    note_transfers(cells.table, moves)
    if (status := cells.table.find(["status", "state"])) is not None:
        moves |= cells.table.text(status).str.contains(_NEVER_TRADED).fill_null(False).to_numpy()
    cells, names = cells.where(~moves), names.filter(~moves)
    table = cells.table
    is_open = np.isnat(cells.dates)
    if table.keys[cells.date_column] not in words.EXIT_DATES and any(table.headers):
        is_open[:] = False
    if is_open.any():
        exits = table.where(is_open).text(cells.date_column).str.to_lowercase()
        is_open[is_open.copy()] = exits.is_in([*BLANKS, "open"]).fill_null(True).to_numpy()
    if status is not None:
        is_open = is_open | table.text(status).str.to_lowercase().eq_missing("open").to_numpy()
    cells = cells.where(~is_open)
    closed = names.filter(~is_open)
    found = results(cells, is_trades=True)
    found = replace(found, bad=found.bad | np.isnan(found.values))
    block = long_block(cells, found, closed, "trades")
    for name, many in sorted(names.filter(is_open).drop_nulls().value_counts().rows()):
        note_open(block, name, many)
    if (size := table.find(words.QUANTITIES)) is not None:
        note_quantities(block, closed, replace(cells, columns=[size]).numbers().values[:, 0])
    return block


def note_open(block: Block, name: str, many: int, more: str = "") -> None:
    message = f"{name}: {count(many, 'open trade')} left out{more}."
    block.findings.append(Finding("open_trades", message, name))


def note_quantities(block: Block, names: pl.Series, quantities: Floats) -> None:
    if (np.abs(quantities) == 1).all():
        return
    sizes = pl.DataFrame({"name": names, "size": np.abs(quantities)}, nan_to_null=True)
    ranges = sizes.drop_nulls().group_by("name").agg(low=pl.min("size"), high=pl.max("size"))
    for name, low, high in ranges.sort("name").rows():
        if (low, high) != (1, 1):
            traded = _size(low) if low == high else f"{_size(low)} to {_size(high)}"
            message = (
                f"{name} traded a quantity of {traded}, not 1, so its units are multiples of the "
                "record as traded."
            )
            block.findings.append(Finding("quantity", message, name))


def _size(quantity: float) -> str:
    return number(quantity, 6).rstrip("0").rstrip(".")
