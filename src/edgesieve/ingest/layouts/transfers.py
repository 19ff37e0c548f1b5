"""Deposits and withdrawals, which move an account's value and are no profit.

A transfer counts at the end of its period, so that a return is (E1 - transfer) / E0 - 1.
"""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.layouts.amounts import denominated
from edgesieve.ingest.layouts.cells import Cells
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.figures import FLOWS, RESULTS, Figure, figure
from edgesieve.ingest.parsing.numbers import Numbers
from edgesieve.text import count, printable

Build = Callable[[Cells, Numbers], Block]  # lays a column out as the results were
_MOVES_CASH = r"^\W*(?:cash |initial )?(?:deposit|withdraw)|(?:deposit|withdrawal)s?$"
_NO_TRADE = rf"(?i){_MOVES_CASH}|^(?:balance|credit|(?:\w+ )?transfer(?: in| out)?)$"
_MOST_COLUMNS, _SAMPLE_ROWS = 40, 20_000
_FAR = 6  # times the usual move


def transfer_rows(table: Table, *, amid_periods: bool = False) -> Bools:
    """A broker's history lists deposits under profit, and says so in another column.

    A remark on a period's row only says that there was one, and the row still holds its result.
    """
    rows = np.zeros(len(table), bool)
    for column, name in enumerate(table.keys):
        if name in words.TYPES or (name in words.REMARKS and not amid_periods):
            pattern = _NO_TRADE if name in words.TYPES else f"(?i){_MOVES_CASH}"
            rows |= table.text(column).str.contains(pattern).fill_null(False).to_numpy()
    return rows


def note_transfers(table: Table, rows: Bools) -> None:
    if many := int(rows.sum()):
        table.notes.append(
            ("transfers", f"{count(many, 'row')} of deposits and the like left out.")
        )


def take_out_transfers(block: Block, cells: Cells, build: Build) -> None:
    """From levels. Returns and P&L are only checked for them, as they should hold none."""
    table, settings = cells.table, cells.settings
    own = figure(table.headers[cells.columns[0]])
    figures = {i: figure(text) for i, text in enumerate(table.headers) if i != cells.columns[0]}

    def matrix(column: int, rows: Bools | None = None) -> Floats:
        found = denominated(beside := replace(cells, columns=[column]))
        if rows is not None:
            found = replace(found, values=np.where(rows[:, None], _signed(table, found), 0.0))
        return build(beside, found).values

    if own.kind == "cumulative_pnl" or (own.kind == "equity" and not settings.is_level):
        return
    columns = {i: (f, matrix(i)) for i, f in figures.items() if _is_transfer(f)}
    if settings.is_level:
        _refuse_dividends(table, own)
        if not columns and (marked := transfer_rows(table)).any():
            amount = _amount_column(table, marked)
            columns = {amount: (Figure("transfer"), matrix(amount, marked))}
    if not columns:
        if settings.is_level:
            _refuse_unnamed_transfers(block, cells, build)
        return
    # A net column beside the deposits and withdrawals repeats them.
    if {"deposit", "withdrawal"} <= {f.kind for f, _ in columns.values()}:
        columns = {i: pair for i, pair in columns.items() if pair[0].kind != "transfer"}
    columns = {i: pair for i, pair in columns.items() if not pair[0].is_running} or columns
    level = next((i for i, f in figures.items() if f.is_a("equity")), None)
    levels = block.values if settings.is_level else None if level is None else matrix(level)
    header = table.headers[next(iter(columns))]
    for place in range(len(block.names)):
        record = block.values[:, place]
        known = None if levels is None else levels[:, place]
        rows = np.flatnonzero(~np.isnan(record if known is None else known))
        moves = record[rows] if known is None else np.diff(known[rows], prepend=known[rows[:1]])
        flows = np.sum([_net(f, m[:, place], rows, moves) for f, m in columns.values()], 0)
        if not flows.any():
            continue
        if settings.is_level:
            _refuse_unmatched(block, place, rows, moves, flows, header)
            record[rows] = _without(record[rows], flows, compounds=settings.unit == "equity")
            many = count(int(np.count_nonzero(flows)), "transfer")
            message = f"{many} in {quote(header)} taken out of {block.names[place]}'s value."
            table.notes.append(("transfers", message))
        elif _holds_them(record[rows], None if known is None else known[rows], moves, flows):
            remedy = (
                "Take them out of it."
                if level is None
                else f"Set `value_column` to {quote(table.headers[level])} and `unit` to equity."
            )
            raise InputError(
                f"{table.origin}: {quote(table.headers[cells.columns[0]])} counts the transfers in "
                f"{quote(header)} as profit. {remedy}"
            )
    block.update(block.dates, block.values)


def _is_transfer(found: Figure) -> bool:
    return found.is_a(*FLOWS) or found.noun.startswith(("deposit", "withdraw", "contribution"))


def _refuse_unnamed_transfers(block: Block, cells: Cells, build: Build) -> None:
    """Whatever its header, a column that seldom moves, and then as the level jumps, is suspect."""
    table = cells.table
    for column, header in enumerate(table.headers[:_MOST_COLUMNS]):
        if column in (cells.date_column, *cells.columns) or figure(header).kind in RESULTS:
            continue
        some = table[column].head(_SAMPLE_ROWS)
        if not 1 < some.n_unique() <= len(some) / 3:
            continue
        beside = replace(cells, columns=[column])
        try:
            amounts = build(beside, beside.numbers()).values
        except InputError:
            continue  # it holds words
        for place, record in enumerate(block.values.T):
            rows = np.flatnonzero(~np.isnan(record))
            moves = np.diff(record[rows], prepend=record[rows[:1]])
            flows = _net(Figure(), amounts[:, place], rows, moves)
            far = _FAR * _usual(moves, flows)
            explained = np.abs(np.abs(moves) - np.abs(flows))[flows != 0] < far
            if far and (np.abs(flows) > far).any() and explained.all():
                raise InputError(
                    f"{table.origin}: {quote(header)} matches the jumps in "
                    f"{printable(block.names[place])}. If it is money paid in or out, head it "
                    "`deposit`; otherwise remove it."
                )


def _signed(table: Table, found: Numbers) -> Floats:
    """Amounts, with those on a row that speaks of a withdrawal made negative."""
    out = np.zeros(len(table), bool)
    for column in (i for i, name in enumerate(table.keys) if name in words.TYPES + words.REMARKS):
        out |= (
            table.text(column)
            .str.contains(r"(?i)^\W*(cash )?withdraw|out$")
            .fill_null(False)
            .to_numpy()
        )
    return np.where(out[:, None], -np.abs(found.values), found.values)


def _amount_column(table: Table, rows: Bools) -> int:
    if (column := table.find(["amount", "net_amount", "profit", "pnl", "change"])) is None:
        raise InputError(
            f"{table.origin}, row {table.rows[rows.argmax()]}: a deposit or withdrawal is no "
            "profit. Give its amount in a column headed `deposit`, negative for a withdrawal."
        )
    return column


def _net(stated: Figure, amounts: Floats, rows: Ints, moves: Floats) -> Floats:
    """What came in since the row before. A column may hold each transfer, or their total."""
    if stated.kind == "withdrawal":
        amounts = -np.abs(amounts)
    each = np.cumsum(np.nan_to_num(amounts))
    total = np.nan_to_num(
        amounts[np.maximum.accumulate(np.arange(len(amounts)) * ~np.isnan(amounts))]
    )
    single, running = (np.diff(sums[rows], prepend=sums[rows[:1]]) for sums in (each, total))
    misfit = [np.sum((moves - flows) ** 2) for flows in (single, running)]
    flows: Floats = running if stated.is_running or 4 * misfit[1] < misfit[0] else single
    return flows


def _usual(moves: Floats, flows: Floats) -> float:
    """About the standard deviation of the moves that are trading's alone."""
    quiet = moves[(flows == 0) & (moves != 0)]
    return 1.5 * float(np.median(np.abs(quiet))) if len(quiet) > 2 else 0.0


def _refuse_unmatched(
    block: Block, place: int, rows: Ints, moves: Floats, flows: Floats, header: str
) -> None:
    """Taking out a transfer that the level does not show would invent a loss."""
    levels = np.abs(block.values[rows, place])
    far = _FAR * _usual(moves, flows) or 0.2 * np.maximum(levels, np.roll(levels, 1))
    left = np.abs(moves - flows)
    if (odd := (left > far) & (left > 2 * np.abs(moves) - 1e-9) & (flows != 0)).any():
        row = odd.argmax()
        raise InputError(
            f"{block.origin}, {printable(block.names[place])}, {block.dates[rows[row]]}: "
            f"{quote(header)} brings {flows[row]:,.2f}, but the value moves by {moves[row]:,.2f}. "
            "Put each transfer on the first row that includes it, negative for a withdrawal; or "
            "remove the column, if the values leave transfers out."
        )


def _without(levels: Floats, flows: Floats, *, compounds: bool) -> Floats:
    """The levels that the same results would have reached with no transfer."""
    if not compounds:
        return levels - np.cumsum(flows)
    before, after = np.roll(levels, 1), levels - flows
    empty = (before == 0) & (np.arange(len(levels)) > 0)  # so it grows from what was paid in
    with np.errstate(divide="ignore", invalid="ignore"):
        growth = np.where(empty, np.where(flows > 0, levels / flows, 1), after / before)
    growth[0] = levels[0] or 1
    funded = np.maximum.accumulate(levels != 0)
    return np.where(funded, np.cumprod(np.where(funded, growth, 1)), np.nan)


def _holds_them(results: Floats, levels: Floats | None, moves: Floats, flows: Floats) -> bool:
    """Whether returns or P&L were worked out from the levels with the transfers left in."""
    rows = flows != 0
    if levels is None:
        large = rows & (np.abs(flows) > _FAR * _usual(moves, flows))
        return bool(large.any() and np.allclose(results[large], flows[large], rtol=0.5))
    with np.errstate(divide="ignore", invalid="ignore"):
        bases = [np.ones(len(levels)), np.roll(levels, 1), np.roll(levels, 1) / 100]
        return any(
            (np.abs(results - moves / base) < 0.05 * np.abs(flows / base))[rows].all()
            for base in bases
        )


def _refuse_dividends(table: Table, own: Figure) -> None:
    """A price falls by its dividend, unless it has been adjusted. An account keeps it."""
    for column, name in enumerate(table.keys):
        is_price = own.noun in ("close", "nav", "") and not own.qualifiers & {"adj", "adjusted"}
        if (
            is_price
            and re.fullmatch(r"dividends?", name)
            and table.text(column).str.contains("[1-9]").any()
        ):
            raise InputError(
                f"{table.origin}: do the values include {quote(table.headers[column])}? If so, "
                "remove that column; if they were paid out, head it `distributions`."
            )
