"""Which columns hold the dates, the names and the values."""

import re

import polars as pl

from edgesieve.arrays import Dates
from edgesieve.errors import InputError
from edgesieve.ingest.faults import quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.dates import looks_like_date
from edgesieve.ingest.parsing.numbers import CODES, as_text
from edgesieve.settings.reading import Format
from edgesieve.text import listing

_BY_UNIT = {
    "return": words.RETURNS,
    "percent": words.RETURNS,
    "pnl": words.PNL,
    "cumulative_pnl": words.CUMULATIVE,
    "equity": words.LEVELS,
}
_MEASURES = (*words.RETURNS, *words.PNL, *words.CUMULATIVE, *words.LEVELS)
MOST_LONG_COLUMNS = 200  # a table with more is wide, whatever its headers
_CURRENCY_SUFFIX = re.compile(f"_({CODES.lower()})$")


def holds_dates(cells: pl.Series) -> bool:
    if cells.dtype in (pl.Date, pl.Datetime):
        return True
    if cells.dtype.is_float():
        return False
    sample = as_text(cells.drop_nulls().head(9))
    return 2 * sum(map(looks_like_date, sample)) > len(sample)


def date_column(table: Table, given: Format) -> int:
    if given.date_column:
        return table.locate(given.date_column, "date_column")
    if not any(table.headers) and sum(column.is_not_null().any() for column in table.frame) > 2:
        raise InputError(
            f"{table.origin}: there is no header row. Add one, or give the columns' numbers as "
            "`date_column` and `value_column`."
        )
    rank = {name: place for place, name in enumerate(words.DATES)}
    candidates = [i for i, numeric in enumerate(table.numeric) if not numeric or i < 4]
    candidates = candidates[:MOST_LONG_COLUMNS] + candidates[-1:]
    candidates += [i for i, header in enumerate(table.headers) if header.lower() in rank]
    keys = {i: words.key(table.headers[i]) for i in candidates}
    named = sorted((i for i in keys if keys[i] in rank), key=lambda i: rank[keys[i]])
    if len(named) > 1:
        named.sort(key=lambda i: _holds_clock_times(table[i]))
    if named and rank[keys[named[0]]] <= rank["date"]:
        return named[0]
    # A strategy may well be called `day` or `month`.
    for column in [*named, *keys]:
        if keys[column] not in words.ENTRY_DATES and holds_dates(table[column]):
            return column
    if named:
        return named[0]
    raise InputError(
        f"{table.origin}: none of {table.describe_columns()} holds dates. Head one `date`, or name "
        "it with `date_column`."
    )


def strategy_column(table: Table, given: Format, dates: Dates, is_trades: bool) -> int | None:
    if given.strategy_column:
        return table.locate(given.strategy_column, "strategy_column")
    if len(table.headers) > MOST_LONG_COLUMNS or not any(table.headers):
        return None
    if is_trades:  # one strategy may trade many symbols, and its orders have names too
        return table.find([name for name in words.STRATEGIES if name != "name"])
    days = pl.Series(dates).drop_nulls()
    repeats = days.n_unique() < 0.6 * len(days)
    for name in words.STRATEGIES + words.OTHER_NAMES:
        if (column := table.find([name])) is not None and len(table.headers) > 2:
            plain = name == "strategy" and table.find(words.ANY_VALUE + _MEASURES) is not None
            if repeats or _holds_words(table[column]) or (plain and _one_value(table, column)):
                return column
    if repeats or given.layout == "long":
        worded = [i for i in range(len(table.headers)) if _holds_words(table[i])]
        if len(worded) == 1:
            return worded[0]
        if worded or given.layout == "long":
            raise InputError(
                f"{table.origin}: which of {table.describe_columns()} names the strategy? "
                "Set `strategy_column`."
            )
    return None


def value_column(
    table: Table, given: Format, when: int, who: int | None, is_trades: bool
) -> int | None:
    """None where every column is a strategy."""
    needed = is_trades or who is not None
    if given.value_column:
        return table.locate(given.value_column, "value_column")
    if not needed and (given.layout == "wide" or len(table.headers) > MOST_LONG_COLUMNS):
        return None
    keys = {
        column: _CURRENCY_SUFFIX.sub("", name)
        for column, name in enumerate(table.keys)
        if column not in (when, who) and (name or table[column].is_not_null().any())
    }
    if not any(table.headers) and len(keys) == 1:
        return next(iter(keys))
    # Beside a trade's profit, a return is on the position and not on the account.
    usual = _BY_UNIT.get(given.unit or "", words.PNL if is_trades else ())
    known = (*usual, *words.ANY_VALUE, *_MEASURES)
    if not needed:
        sides = (*known, *words.SIDE_COLUMNS, *words.DATES)
        numeric = [keys[i] for i in keys if keys[i] and not _holds_words(table[i])]
        measured = any(name in _MEASURES for name in numeric)
        if any(name not in sides for name in numeric) or (len(numeric) > 1 and not measured):
            _refuse_one_records_figures(table, keys)
            return None
    for name in known:
        columns = [column for column in keys if keys[column] == name]
        if len(columns) > 1:  # such as `Profit` and `Profit %`
            in_percent = given.unit == "percent"
            columns = [i for i in columns if ("%" in table.headers[i]) == in_percent]
            if len(columns) != 1:
                needed = True
                break
        if columns:
            return columns[0]
    else:
        rest = [i for i in keys if not _holds_words(table[i]) and not holds_dates(table[i])]
        if needed and len(rest) == 1 and keys[rest[0]] not in words.SIDE_COLUMNS:
            return rest[0]
    if not needed:
        return None
    raise InputError(
        f"{table.origin}: which of {table.describe_columns()} holds the returns or P&L? "
        "Add that column, or name it with `value_column`."
    )


def _refuse_one_records_figures(table: Table, keys: dict[int, str]) -> None:
    """Read as wide, a record's running total and its drawdown would pass for strategies."""
    measures = [i for i, name in keys.items() if name in _MEASURES and name != "total_pnl"]
    if len(keys) > 1 and (len(measures) > 1 or any("_" in keys[i] for i in measures)):
        names = listing([quote(table.headers[column]) for column in measures])
        raise InputError(
            f"{table.origin}: with {names}, the columns look like figures of one strategy. Name "
            "its result with `value_column` or, if each is a strategy, set `layout` to wide."
        )


def _holds_clock_times(cells: pl.Series) -> bool:
    return bool(as_text(cells.drop_nulls().head(9)).str.contains(r"^\d?\d:\d\d").any())


def _holds_words(cells: pl.Series) -> bool:
    if cells.dtype.is_numeric() or holds_dates(cells):
        return False
    sample = as_text(cells.drop_nulls().head(200))
    number = rf"(?i)^\W*(?:{CODES})?\W*(?:\d[\d\s.,'e+-]*\W*(?:{CODES})?\W*|n/?a|nan|null|inf)?$"
    return 2 * int(sample.str.contains(number).sum()) < len(sample)


def _one_value(table: Table, column: int) -> bool:
    return table[column].n_unique() == 1
