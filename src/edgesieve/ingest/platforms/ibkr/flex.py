"""A Flex query, as CSV or XML: each day's time-weighted return, or the realised P&L of trades.

The user chooses its sections and their fields. An account is one record.
"""

from collections.abc import Iterable
from dataclasses import replace
from xml.parsers import expat

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.faults import quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms.accounts import masked
from edgesieve.ingest.platforms.export import (
    Export,
    cut_short,
    derive,
    every_row,
    header_row,
    holds,
    in_money,
    keyed,
    only,
    tabulate,
    where,
)
from edgesieve.ingest.platforms.ibkr.sections import PLATFORM, figure, require, split
from edgesieve.settings.reading import Reading
from edgesieve.text import listing

# The fields that are read, as XML names them, and what CSV calls some of them.
_FIELDS = (
    *("accountId", "currency", "fxRateToBase", "tradeDate", "dateTime", "reportDate", "tradeID"),
    *("fifoPnlRealized", "openCloseIndicator", "levelOfDetail", "toDate", "twr"),
)
_IN_CSV = {
    "client_account_id": "account_id",
    "currency_primary": "currency",
    "fxrate_to_base": "fx_rate_to_base",
}
_ELEMENTS = {"Trade": "EXECUTION", "Order": "ORDER", "Lot": "CLOSED_LOT", "ChangeInNAV": ""}
_LEVELS = "^(EXECUTION|ORDERS?|(CLOSED_)?LOTS?|WASH_SALES?|DETAIL|.*SUMMARY)$"
_HEADERS = ("ClientAccountID", "CurrencyPrimary", "FifoPnlRealized", "TWR", "AssetClass", "Conid")
_MARKS = {"client_account_id", "currency_primary", "fifo_pnl_realized", "ibcommission"}
_FRAMING = ("BOF", "BOA", "BOS", "EOS", "EOA", "EOF", "MSG")
_DATES = ("trade_date", "date_time", "report_date")
_REALISES = pl.col("fifo_pnl_realized").cast(str).str.contains(r"[^-0.]")


def parse(grid: Grid, settings: Reading) -> Export | None:
    opening = next((row for row in grid.head if any(row)), [""])
    marks = {"fifo_pnl_realized"} if settings.value_column else _MARKS  # or it is any table
    if opening[0] != "BOF" and header_row(grid, marks.intersection) is None:
        return None
    whole = every_row(grid, 100 if opening[0] == "BOF" else 1)
    if opening[0] == "BOF" and "EOF" not in whole[0]:
        raise cut_short(grid.origin, PLATFORM)
    ends = whole.frame.filter(pl.first() == "BOF").to_series(min(5, whole.frame.width - 1))
    whole = where(whole, ~pl.first().is_in(_FRAMING).fill_null(False))
    tables = split(whole, holds(whole, pl.any_horizontal(pl.all().is_in(_HEADERS))))
    return _read([keyed(table, _IN_CSV) for table in tables], grid.origin, ends.last(), settings)


def parse_xml(data: bytes, origin: str, settings: Reading) -> Export:
    found: dict[str, list[dict[str, str]]] = {name: [] for name in _ELEMENTS}
    statement: dict[str, str] = {}

    def start(name: str, attributes: dict[str, str]) -> None:
        if name == "FlexStatement":
            statement.update(attributes)
        elif name in found:
            attributes.setdefault("accountId", statement.get("accountId", ""))
            attributes["levelOfDetail"] = _ELEMENTS[name]
            found[name].append(
                {field: attributes[field] for field in _FIELDS if field in attributes}
            )

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError):
        raise cut_short(origin, PLATFORM) from None
    tables = [
        keyed(tabulate(origin, **{f: [row.get(f) or None for row in rows] for f in fields}))
        for rows in found.values()
        if (fields := sorted({field for row in rows for field in row}))
    ]
    return _read(tables, origin, statement.get("toDate"), settings)


def _read(tables: list[Table], origin: str, end: object, settings: Reading) -> Export:
    days = _joined(tables, "twr", ["to_date"])
    trades = _joined(tables, "fifo_pnl_realized", _DATES)
    by_day = days is not None and days.frame["date"].drop_nulls().n_unique() > 1
    if days and by_day and not (trades and in_money(settings, default=False)):
        return Export(
            PLATFORM, days, "date", ["twr"], daily=True, unit="percent", strategy="account"
        )
    if trades is None:
        raise InputError(
            f"{origin}: this Flex query has no dated P&L. Add the section Trades with the fields "
            "Trade Date, Currency, FX Rate To Base, Realized P/L and Level Of Detail; or Change "
            "in NAV with To Date and TWR, and Breakout By Day."
        )
    for table in tables:
        if {"fifo_pnl_realized", "level_of_detail"} <= {*table.frame.columns}:
            is_known = pl.col("level_of_detail").cast(str).str.contains(_LEVELS)
            require(where(table, _REALISES), is_known, "the level of detail")
    trades, currency = _in_one_currency(_closing(trades))
    return Export(
        PLATFORM,
        trades,
        "date",
        ["fifo_pnl_realized"],
        strategy="account",
        end=str(end) if end else None,
        currency=currency,
    )


def _joined(tables: list[Table], value: str, dates: Iterable[str]) -> Table | None:
    """The rows of the tables with this field. A field that was not chosen is blank."""
    dates = list(dates)
    chosen = [t for t in tables if value in t.frame.columns and {*dates} & {*t.frame.columns}]
    if not chosen:
        return None
    names = ["account_id", "currency", "fx_rate_to_base", "level_of_detail", "trade_id"]
    names += ["open_close_indicator", value, *dates]
    frames = [pl.DataFrame(schema=dict.fromkeys(names, pl.String))]
    frames += [table.frame.select(pl.col(f"^({'|'.join(names)})$").cast(str)) for table in chosen]
    frame = pl.concat(frames, how="diagonal")
    accounts = {name: masked(name) for name in frame["account_id"].drop_nulls().unique()}
    table = derive(
        replace(
            chosen[0], headers=names, frame=frame, rows=np.concatenate([t.rows for t in chosen])
        ),
        date=pl.coalesce(dates).str.extract(r"^(\d{8}|[^;, ]+)"),
        account=pl.col("account_id").replace(accounts),
    )
    return where(table, pl.any_horizontal(pl.col("date", value, "level_of_detail").is_not_null()))


def _closing(trades: Table) -> Table:
    """Executions, orders and lots each list the same trades again. Only the first have an ID."""
    levels = trades.frame["level_of_detail"]
    if level := next((name for name in _ELEMENTS.values() if name and name in levels), None):
        trades = where(trades, pl.col("level_of_detail") == level)
    elif trades.frame["trade_id"].is_not_null().any():
        trades = where(trades, pl.col("trade_id").is_not_null())
    side = pl.col("open_close_indicator")
    realises = (figure("fifo_pnl_realized") != 0).fill_null(side.ne_missing("O"))
    return where(trades, realises | side.str.contains("C"))


def _in_one_currency(trades: Table) -> tuple[Table, str | None]:
    """Their own if they share it, and else the account's base currency."""
    currencies = trades.frame["currency"].drop_nulls().unique()
    rate = figure("fx_rate_to_base")
    if len(currencies) != 1 and len(trades) and holds(trades, rate > 0).all():
        bases = where(trades, rate == 1).frame["currency"]
        if bases.n_unique() < 2:
            return derive(trades, fifo_pnl_realized=figure("fifo_pnl_realized") * rate), only(bases)
    if len(currencies) > 1:
        codes = listing(sorted(map(quote, currencies)))
        raise InputError(
            f"{trades.origin}: the trades are in {codes}, which cannot be added up. "
            "Run the query for one account, with the field FX Rate To Base."
        )
    return trades, only(currencies)
