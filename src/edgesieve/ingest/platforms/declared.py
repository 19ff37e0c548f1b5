"""The exports that are one table, with little or nothing to it but its headers."""

import polars as pl

from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.dates import parse_dates
from edgesieve.ingest.platforms.export import Export, derive
from edgesieve.ingest.platforms.layout import Layout
from edgesieve.ingest.platforms.metatrader import CHARGES, TRANSFERS
from edgesieve.settings.reading import Reading

_UNFILLED = pl.col("type").str.contains(r"(?i)^(buy|sell) ?(stop|limit)").fill_null(False)
_IS_TRANSFER = pl.col("type").str.contains(TRANSFERS).fill_null(False)


def _not_zero(column: str) -> pl.Expr:
    return pl.col(column).str.contains("[1-9]")


# Its "Equity" is each day's P&L, marked to market.
MULTIWALK = Layout("MultiWalk", "date daily_m2m_equity", "date", "daily_m2m_equity", daily=True)

OPTION_OMEGA = Layout(
    "Option Omega",
    "date_opened date_closed pnl no_of_contracts",
    date="date_closed",
    profit="pnl",
    entry="date_opened",
    quantity="no_of_contracts",
    strategy="strategy",
    balance="funds_at_close",
)
OPTION_OMEGA_DAYS = Layout(
    "Option Omega", "date net_liquidity trading_funds pnl", "date", "pnl", daily=True
)

STRATEGYQUANT = Layout(
    "StrategyQuant X",
    "type open_time close_time pnl close_type",
    date="close_time",
    profit="pnl",
    entry="open_time",
    quantity="size",
    symbol="symbol",
    balance="balance",
    counts=~_IS_TRANSFER & (~_UNFILLED | _not_zero("pnl")),
)


def _myfxbook(table: Table) -> Table:
    """Open trades follow under a header with no Close Date, so their cells sit one to the left."""
    is_open = pl.col("symbol").str.contains("(?i)^(buy|sell|action)").fill_null(False)
    return derive(
        table,
        is_open=is_open,
        type=pl.when(is_open).then("symbol").otherwise("action"),
        close_date=pl.when(~is_open).then("close_date"),
    )


MYFXBOOK = Layout(
    "Myfxbook",
    "open_date close_date symbol action units_lots profit",
    date="close_date",
    profit="profit",  # which is net
    entry="open_date",
    quantity="units_lots",
    symbol="symbol",
    prepare=_myfxbook,
    is_open=pl.col("is_open"),
    counts=(pl.col("symbol").is_not_null() | pl.col("type").str.contains("(?i)^(buy|sell)"))
    & pl.col("symbol").ne_missing("Action")
    & ~_IS_TRANSFER
    & ~_UNFILLED,
)


def parse_signal(grid: Grid, settings: Reading) -> Export | None:
    """Entry and exit are both headed Time. A charge has only one, as do lists of open positions."""
    if (table := _SIGNAL.find(grid)) is None:
        return None
    if is_open := "time_2" not in table.frame.columns:
        table = derive(table, time_2=pl.lit(None, pl.String))
    times = ["time", "time_2"]
    both = parse_dates(pl.concat(table.frame[times]), table.origin, settings).reshape(2, -1)
    entered, left = times[::-1] if (both[0] > both[1]).sum() > (both[0] < both[1]).sum() else times
    is_trade = pl.sum_horizontal(pl.col("symbol", "price", "price_2").is_not_null()) > 1
    date = pl.when(is_trade).then(left).otherwise(pl.coalesce(entered, left))
    return _SIGNAL.read(
        derive(table, exit=date, trades=is_trade.cast(pl.Int8), is_open=is_trade & is_open)
    )


_SIGNAL = Layout(
    "MQL5 signal",
    "time type volume symbol price_2 commission swap profit",
    date="exit",
    profit="commission swap profit",
    quantity="volume",
    symbol="symbol",
    trades="trades",
    entry="time",
    is_open=pl.col("is_open"),
    # Other rows are deposits, and the broker's sums of older trades.
    counts=((pl.col("trades") == 1) | pl.col("type").str.contains(CHARGES))
    & ~_UNFILLED
    & ~_IS_TRANSFER,
)


def _amibroker(table: Table) -> Table:
    """The report puts a price under each date, and a percentage under each profit."""
    if "pos_value" in table.frame.columns:
        dates = {name: pl.col(name).str.replace(r"\s+[\d.,]+$", "") for name in ("date", "ex_date")}
        table = derive(table, **dates, profit=pl.col("profit").str.replace(r"\s+\S+%$", ""))
    frame = table.frame
    if 1 < frame["symbol"].n_unique() <= (frame["profit"] == frame["cum_profit"]).sum():
        return derive(table, cum_profit=pl.lit(None, pl.String))  # it starts anew with each symbol
    return table


AMIBROKER = Layout(
    "AmiBroker",
    "symbol trade date ex_date profit cum_profit",
    date="ex_date",
    profit="profit",
    entry="date",
    quantity="shares",
    symbol="symbol",
    running="cum_profit",
    aliases={"ticker": "symbol", "entry": "date", "exit": "ex_date", "contracts": "shares"},
    prepare=_amibroker,
    is_open=pl.col("trade").str.contains("(?i)^open"),
)
