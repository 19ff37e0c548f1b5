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
TRANSFERS = _words("balance deposit withdrawal withdraw credit transfer")
DATES = EXIT_DATES + _words(
    "date dates datetime date_time trade_date trading_day timestamp period_end month_end "
    "week_ending as_of day datum fecha data дата 日期 日付 time period month week dt ds eom "
    "yyyymm yyyymmdd quarter year"
)
STRATEGIES = _words("strategy strategy_name strategy_id strategie estrategia system name")
OTHER_NAMES = _words("algo model fund factor signal portfolio variable series id ticker symbol")
RETURNS = _words(
    "net_return return returns ret daily_return daily_returns weekly_return monthly_return "
    "return_pct return_percent pct_return percent rendite performance"
)
PNL = _words(
    "net_pnl pnl_net net_profit pnl profit daily_pnl realized_pnl realised_pnl pl gross_pnl "
    "gross_profit"
)
CUMULATIVE = _words("cumulative_pnl cum_pnl cumulative_profit cum_profit cum_net_profit total_pnl")
LEVELS = _words("equity nav equity_curve portfolio_value account_value balance adj_close close")
ANY_VALUE = _words("value values result 0")
QUANTITIES = _words("quantity qty contracts size lots shares volume")
COSTS = _words("commission commissions comm fee fees cost costs slippage")
# Columns that stand beside one strategy's values, and are no strategies themselves.
SIDE_COLUMNS = (
    *QUANTITIES,
    *COSTS,
    *_words("open high low price drawdown drawdown_pct position exposure trades cash turnover"),
    *_words("cumulative_return cum_return currency"),
)
TOTALS = re.compile(
    r"(?i)\W*(?:(?:grand |sub-?)?totals?|totale|totaal|sum|summe|somme|suma|gesamt\w*|итого|"
    r"合计|合計|average|avg|mean|median|std\w*|st\.? ?dev\w*|min|max|count|sharpe|ytd)\b"
)
