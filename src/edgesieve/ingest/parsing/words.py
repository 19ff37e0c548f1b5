"""Headers and names, however they are spelled."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=1 << 12)
def key(header: str) -> str:
    """A header in lower_snake_case: `Net P&L ($)` and `NetPnL` are both `net_pnl`."""
    text = unicodedata.normalize("NFKC", header)
    text = re.sub(r"(?i)p ?[&/n] ?l(?![a-z])|profit ?(?:[&/]|and) ?loss", " pnl ", text)
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def tidy(name: str) -> str:
    """A name without the differences that nobody can see."""
    if name.isascii():
        return name.strip(" \t\r\n\0")
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").strip(" \t\r\n\0\ufeff\u200b")


def folded(name: str) -> str:
    """What is left of a name when letter case, letter width and a full stop are ignored."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Each list is in order of preference.
EXIT_DATES = _words(
    "exit_time exit_date exit_datetime exit_date_time exit_timestamp close_time close_date "
    "closing_time closing_date closed_at date_closed time_closed exit_dt ex_date exit_at"
)
ENTRY_DATES = _words("entry_time entry_date entry_datetime open_time open_date opened_at")
# Only a list of trades has one of these columns.
TRADE_MARKS = (
    *ENTRY_DATES,
    *EXIT_DATES,
    *_words("entry_price exit_price trade_id trade_number trade_no ticket deal"),
)
DATES = EXIT_DATES + _words(
    "date dates datetime date_time trade_date trading_day timestamp period_end month_end "
    "week_ending as_of day datum fecha data дата 日期 日付 time period month week dt ds eom "
    "yyyymm yyyymmdd quarter year"
)
STRATEGIES = _words("strategy strategy_name strategy_id strategie estrategia system name")
OTHER_NAMES = _words("algo model fund factor signal portfolio variable series id ticker symbol")
CLOCKS = _words("time time_of_day hour uhrzeit zeit")
QUANTITIES = _words("quantity qty contracts size lots shares volume")
OPENING = _words("start starting begin beginning open opening initial previous prev prior")
POINT_VALUES = _words("point_value big_point_value multiplier contract_multiplier")
MARKETS = _words("symbol instrument pair market ticker")
TYPES = _words("type action transaction_type transaction activity event kind category entry_type")
REMARKS = _words("comment comments description note notes memo symbol item")
OUTCOMES = _words("result outcome win_loss w_l status type debit_credit")
UNIT_COLUMNS = _words(
    "pnl_currency profit_currency pnl_ccy pnl_unit unit units currency ccy currency_code "
    "currency_primary curr cur währung waehrung devise moneda divisa valuta quote_currency "
    "account_currency"
)
MEASURE_COLUMNS = _words("metric measure field item type basis frequency freq scenario run account")
SAMPLE_FLAGS = _words(
    "is_backtest backtest in_sample is_in_sample out_of_sample oos is_oos live is_live simulated"
)
SAMPLE_COLUMNS = SAMPLE_FLAGS + _words(
    "sample phase period stage mode source segment split type status set regime track_record"
)
BACKTEST = r"^(?:back.?test\w*|in.?sample|is|hypothetical|pro.?forma|simulated|train(?:ing)?)$"
# Columns of words that are not the strategies' names.
NO_NAMES = (*UNIT_COLUMNS, *SAMPLE_COLUMNS, *OUTCOMES, "side", "direction", "position", "action")
# Columns that stand beside one strategy's values, and are no strategies themselves.
SIDE_COLUMNS = (
    *QUANTITIES,
    *SAMPLE_FLAGS,
    *_words("open high low price drawdown drawdown_pct position exposure trades cash turnover"),
    *UNIT_COLUMNS,
    *_words("dividend dividends stock_splits"),
)
# These may be in a strategy's name too, but not beside a column called `pnl`.
STATISTIC = re.compile(
    r"(?:^|_)(?:dd|drawdown|wins?|losses|trades|sharpe|leverage|exposure|turnover|margin|capital|"
    r"market_value|holdings|positions?|count|fees?|commissions?|start(?:ing)?|peak|aum|ytd|mtd)(?:_|$)"
)
TOTALS = re.compile(
    r"(?i)\W*(?:(?:grand |sub-?)?totals?|totale|totaal|sum|summe|somme|suma|gesamt\w*|итого|"
    r"合计|合計|average|avg|mean|median|std\w*|st\.? ?dev\w*|min|max|count|sharpe|ytd)\b"
)
