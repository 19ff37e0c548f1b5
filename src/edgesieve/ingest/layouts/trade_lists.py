"""Lists of trades, the user's own and the platforms'."""

from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import quote
from edgesieve.ingest.layouts.cells import Cells, long_block
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.numbers import BLANKS, Numbers
from edgesieve.text import count, number
from edgesieve.universe import Finding


def trade_list(cells: Cells, names: pl.Series) -> Block:
    """A list that no platform's module claims. A trade with no exit time is open."""
    cells, names = _without_transfers(cells, names)
    table = cells.table
    exits = table.text(cells.date_column).str.to_lowercase()
    is_open = exits.is_in([*BLANKS, "open"]).fill_null(True).to_numpy()
    if table.keys[cells.date_column] not in words.EXIT_DATES and any(table.headers):
        is_open = np.zeros(len(table), bool)
    if (status := table.find(["status", "state"])) is not None:
        is_open = is_open | table.text(status).str.to_lowercase().eq_missing("open").to_numpy()
    cells = replace(cells, table=table.where(~is_open), dates=cells.dates[~is_open])
    closed = names.filter(~is_open)
    found = net_of_costs(cells, must_say=True)
    found = replace(found, bad=found.bad | np.isnan(found.values))
    block = long_block(cells, found, closed, "trades")
    for name, many in sorted(names.filter(is_open).drop_nulls().value_counts().rows()):
        note_open(block, name, many)
    if (size := table.find(words.QUANTITIES)) is not None:
        note_quantities(block, closed, replace(cells, columns=[size]).numbers().values[:, 0])
    return block


def _without_transfers(cells: Cells, names: pl.Series) -> tuple[Cells, pl.Series]:
    """A broker's history lists deposits under profit."""
    table, keep = cells.table, np.ones(len(names), bool)
    for column in (i for i, name in enumerate(table.keys) if name in ("type", "action")):
        kinds = table.text(column).str.to_lowercase()
        keep &= ~kinds.is_in(words.TRANSFERS).fill_null(False).to_numpy()
    if many := int((~keep).sum()):
        table.notes.append(
            ("transfers", f"{count(many, 'row')} of deposits and the like left out.")
        )
    return replace(cells, table=table.where(keep), dates=cells.dates[keep]), names.filter(keep)


def net_of_costs(cells: Cells, *, must_say: bool) -> Numbers:
    """The values, less the cost columns if they are gross. Unless they `must_say`, they are net."""
    table, header = cells.table, cells.table.keys[cells.columns[0]].split("_")
    profits = cells.numbers()
    columns = [i for i, name in enumerate(table.keys) if name in (*words.COSTS, "swap")]
    stated = cells.settings.profit or next((w for w in ("net", "gross") if w in header), None)
    if not columns or stated == "net" or not (stated or must_say):
        return profits
    costs = replace(cells, columns=columns)
    found = costs.numbers()
    costs.validate(found, [table.headers[i] for i in columns])
    amounts = np.nan_to_num(found.values)
    if amounts.any() and not stated:
        raise InputError(
            f"{table.origin}: is {quote(table.headers[cells.columns[0]])} before or after "
            f"{quote(table.headers[columns[0]])}? Set `profit` to gross or net."
        )
    earned = np.array([table.keys[column] == "swap" for column in columns])
    total = np.where(earned, amounts, -np.abs(amounts)).sum(1, keepdims=True)
    return replace(profits, values=profits.values + total)


def note_open(block: Block, name: str, many: int, more: str = "") -> None:
    message = f"{name}: {count(many, 'open trade')} left out{more}."
    block.findings.append(Finding("open_trades", message, name))


def note_quantities(block: Block, names: pl.Series, quantities: Floats) -> None:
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
