"""A column's numbers in percent or in whole money, as its header and the columns beside it say."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.layouts.cells import Cells
from edgesieve.ingest.layouts.columns import MOST_LONG_COLUMNS
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.figures import Denomination, denomination, figure, glance
from edgesieve.ingest.parsing.numbers import Numbers
from edgesieve.text import listing

_LOG_RETURNS = re.compile(
    r"(?i)(?<![a-z])(?<!trade.)(log|logarithmic|continuously.compounded)[ _-]?ret"
)
_OF_RETURNS = re.compile(r"(?i)\breturns\b|percent|%|-99\.99")


def denominated(cells: Cells) -> Numbers:
    """The numbers, with cents, points and basis points converted, and with their currencies."""
    found, table = cells.numbers(), cells.table
    stated: set[str] = set()
    common = _common_unit(cells)
    for place, column in enumerate(cells.columns):
        header = table.headers[column]
        unit = glance(header).denomination
        if not unit.name and column in table.units:
            unit = denomination(table.units[column]) or unit
        if not unit.name and common and figure(header).kind != "cost":
            header, unit = common, denomination(common) or unit
        if unit.currency:
            stated.add(unit.currency)
        if unit.name == "points" or unit.factor != 1:
            found.values[:, place] *= _factor(cells, unit, header)
            found = _in_percent(found, place) if unit.name == "percent" else found
    if "¢" in found.currencies:
        raise InputError(
            f"{table.origin}: some amounts are in cents. Write them all in whole money, or drop "
            "the signs and end the header with (cents)."
        )
    return replace(found, currencies=frozenset(stated) or found.currencies)


def _common_unit(cells: Cells) -> str | None:
    """A word such as `ticks` in the title, or in every header: in one it may be part of a name."""
    table, units = cells.table, "ticks|pips|points|pts|cents"
    if cells.settings.unit not in ("pnl", "cumulative_pnl"):
        return None
    if titled := re.search(rf"(?i)\bin ({units})\b", table.title):
        return titled[1]
    word = re.compile(
        rf"(?i)(?<![a-z])({units if len(cells.columns) > 1 else 'ticks|pips'})(?![a-z])"
    )
    found = {(match := word.search(table.headers[i])) and match[1].lower() for i in cells.columns}
    return found.pop() if len(found) == 1 else None


def _in_percent(found: Numbers, place: int) -> Numbers:
    """Basis points, once divided, are as if they were written with a % sign."""
    percent = np.array(found.percent, order="F")
    percent[:, place] = True
    return replace(found, percent=percent)


def _factor(cells: Cells, unit: Denomination, label: str) -> float:
    if unit.name != "points":
        return unit.factor
    table, settings = cells.table, cells.settings
    if settings.unit == "equity":
        return 1.0
    market = table.find(words.MARKETS)
    several = market is not None and table[market].drop_nulls().n_unique() > 1
    if settings.point_value and not several:
        return settings.point_value
    remedy = (
        "Their worth differs from one market to the next, so add a column of the profit in money."
        if several
        else "Set `point_value` to what one is worth, or add a column of the profit in money."
    )
    raise InputError(
        f"{table.origin}: {quote(label)} is in ticks, points, pips or the like, not in money. "
        + remedy
    )


def results(cells: Cells, *, is_trades: bool) -> Numbers:
    """The one column of results, in the light of the columns that bear on it."""
    found = denominated(cells)
    _refuse_unsigned_losses(cells, found)
    _refuse_unstated_logs(cells)
    if is_trades:
        _refuse_price_moves(cells, found)
    else:
        _refuse_open_profit(cells)
    return _net_of_costs(cells, _by_label(cells, found))


def _by_label(cells: Cells, found: Numbers) -> Numbers:
    """A column such as `currency` or `unit` speaks for each row, unless the header has spoken."""
    table, own = cells.table, figure(cells.table.headers[cells.columns[0]])
    column = table.find(words.UNIT_COLUMNS)
    stated = own.denomination
    if column is None or stated.currency or stated.factor != 1 or "base" in own.qualifiers:
        return found
    if stated.name in ("percent", "points") or table.numeric[column]:
        return found
    labels = table.text(column)
    units = {
        label: denomination(label) or Denomination("money", 1, label.upper())
        for label in sorted(labels.filter(~np.isnan(found.values[:, 0])).drop_nulls().unique())
        if denomination(label) or re.fullmatch(r"[A-Za-z]{3,5}", label)
    }
    if own.kind == "return":  # on a fund in any currency
        units = {label: unit for label, unit in units.items() if unit.name == "percent"}
    if len({unit.name == "percent" for unit in units.values()}) > 1:
        raise InputError(
            f"{table.origin}: {quote(table.headers[column])} gives {listing(list(units))}, which "
            "cannot share a column. Keep the rows of one, or save each in a file of its own."
        )
    for label, unit in units.items():
        found.values[labels.eq_missing(label).to_numpy()] *= _factor(cells, unit, label)
        found = _in_percent(found, 0) if unit.name == "percent" else found
    currencies = frozenset(unit.currency for unit in units.values() if unit.currency)
    return replace(found, currencies=currencies or found.currencies)


def _net_of_costs(cells: Cells, profits: Numbers) -> Numbers:
    table, header = cells.table, cells.table.headers[cells.columns[0]]
    own = figure(header)
    figures = {i: figure(text) for i, text in enumerate(table.headers) if i != cells.columns[0]}
    columns = [i for i, f in figures.items() if f.is_a("cost") and not f.is_running]
    columns = [i for i in columns if "total" in figures[i].qualifiers] or columns
    columns += [i for i, f in figures.items() if f.is_a("swap")]
    columns = [
        i for i in columns if (figures[i].denomination.name == "percent") <= (own.kind == "return")
    ]
    stated = cells.settings.profit or next(
        (w for w in ("net", "gross") if w in words.key(header).split("_")), None
    )
    is_level = own.kind in ("equity", "cumulative_pnl") or cells.settings.is_level
    if not columns or stated == "net" or is_level:
        return profits
    costs = replace(cells, columns=columns)
    found = denominated(costs)
    costs.validate(found, [table.headers[i] for i in columns])
    amounts = np.nan_to_num(found.values)
    if not amounts.any():
        return profits
    if own.kind == "return" and np.abs(amounts).max() > np.abs(np.nan_to_num(profits.values)).max():
        return profits  # the costs are money, and a return is on what was left after them
    if not stated:
        raise InputError(
            f"{table.origin}: is {quote(header)} before or after "
            f"{quote(table.headers[columns[0]])}? Set `profit` to gross or net."
        )
    earned = np.array([figures[column].kind == "swap" for column in columns])
    total = np.where(earned, amounts, -np.abs(amounts)).sum(1, keepdims=True)
    return replace(profits, values=profits.values + total)


def _refuse_unsigned_losses(cells: Cells, found: Numbers) -> None:
    """A journal may give every amount as positive, and call some of them losses."""
    table, amounts = cells.table, found.values[:, 0]
    for column in (i for i, name in enumerate(table.keys) if name in words.OUTCOMES):
        lost = table.text(column).str.contains(r"(?i)^(l|los[est]\w*|debit|dr)$").fill_null(False)
        if (wrong := lost.to_numpy() & (amounts > 0)).any() and not (amounts < 0).any():
            raise InputError(
                f"{table.origin}, row {table.rows[wrong.argmax()]}: "
                f"{quote(table.headers[column])} calls this a loss, but no amount is negative. "
                "Give each loss a minus sign."
            )


def _refuse_price_moves(cells: Cells, found: Numbers) -> None:
    """Beside a column of point values, a profit that equals the move in price is not yet money."""
    table = cells.table
    wanted = (words.POINT_VALUES, ["entry_price"], ["exit_price"], words.QUANTITIES)
    columns = [column for names in wanted if (column := table.find(names)) is not None]
    if any(table.find(names) is None for names in wanted[:3]):
        return
    worth, entry, leave, *sizes = np.abs(replace(cells, columns=columns).numbers().values.T)
    profit = np.abs(found.values[:, 0])
    if (
        profit.any()
        and (worth != 1).any()
        and any(np.allclose(profit, abs(leave - entry) * size) for size in (1, *sizes))
    ):
        raise InputError(
            f"{table.origin}: {quote(table.headers[cells.columns[0]])} is the move in price, not "
            f"money. Multiply it by {quote(table.headers[columns[0]])} and the quantity."
        )


def _refuse_unstated_logs(cells: Cells) -> None:
    table = cells.table
    column = table.find(["return_type", "return_kind", "compounding", "convention", "unit", "type"])
    if column is None or cells.settings.unit == "log_return":
        return
    logs = (
        table.text(column)
        .drop_nulls()
        .unique()
        .str.contains(r"(?i)^(log|ln|continuous)(\b|_|arithmic)")
    )
    if logs.any() and not figure(table.headers[cells.columns[0]]).is_log:
        remedy = "Set `unit` to log_return" if logs.all() else "Keep the rows of one kind"
        raise InputError(
            f"{table.origin}: {quote(table.headers[column])} speaks of log returns. {remedy}."
        )


def _refuse_open_profit(cells: Cells) -> None:
    """Realised profit alone hides whatever is lost on positions that stay open."""
    table, header = cells.table, cells.table.headers[cells.columns[0]]
    if cells.settings.value_column or not figure(header).qualifiers & {"realized", "realised"}:
        return
    for column, name in enumerate(table.keys):
        if name.startswith("unreali") and table.text(column).str.contains("[1-9]").any():
            raise InputError(
                f"{table.origin}: {quote(header)} leaves out {quote(table.headers[column])}. Add a "
                "column `pnl` with each period's realised profit plus its change in unrealised."
            )


def labels_backtest(cells: Cells) -> str | None:
    """The header of a column that marks some rows as simulated, if there is one."""
    table = cells.table
    for column, name in enumerate(table.keys if len(table.headers) <= MOST_LONG_COLUMNS else ()):
        if name in words.SAMPLE_COLUMNS:
            marks = table[column].unique().drop_nulls().head(50).cast(pl.String).str.to_lowercase()
            is_flag = marks.is_in(["0", "1", "0.0", "1.0", "true", "false", "yes", "no", "y", "n"])
            if marks.str.contains(words.BACKTEST).any() or (
                len(marks) == 2 and is_flag.all() and name in words.SAMPLE_FLAGS
            ):
                return table.headers[column]
    return None


def heed_headers(block: Block, table: Table, headers: list[str]) -> None:
    """Pass on what the headers, or failing them the title, say of the unit."""
    found = {header: glance(header) for header in set(headers)}
    kinds = {f.kind if not f.subject or f.kind != "equity" else "" for f in found.values()}
    block.says = kinds.pop() if len(kinds) == 1 else ""
    block.says_percent = all(
        f.denomination.name == "percent" and (f.kind or h.endswith("(%)")) for h, f in found.items()
    )
    if any(f.is_log for f in found.values()):
        block.logs = np.array([found[header].is_log for header in headers[: len(block.names)]])
    elif (
        block.says in ("", "value", "return")
        and not block.settings.unit
        and _LOG_RETURNS.search(f"{table.title} {table.stem}")
    ):
        raise InputError(
            f"{table.origin}: its name or its title speaks of log returns, and its headers do not. "
            "Set `unit` to log_return."
        )
    if block.says in ("", "value") and _OF_RETURNS.search(table.title):
        block.says = "return"
