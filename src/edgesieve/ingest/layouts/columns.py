"""Which columns hold the dates, the names and the values."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from edgesieve.arrays import Ints
from edgesieve.errors import InputError
from edgesieve.ingest.faults import quote
from edgesieve.ingest.formats.table import Table
from edgesieve.ingest.parsing import words
from edgesieve.ingest.parsing.dates import looks_like_date
from edgesieve.ingest.parsing.figures import FLOWS, KINDS, RESULTS, Figure, figure
from edgesieve.ingest.parsing.numbers import CODES, as_text
from edgesieve.settings.reading import Format
from edgesieve.text import listing

MOST_LONG_COLUMNS = 200  # a table with more is wide, whatever its headers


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


def clock_column(table: Table, when: int) -> int | None:
    """A column of the time of day, beside the dates."""
    column = table.find(words.CLOCKS) if len(table.headers) <= MOST_LONG_COLUMNS else None
    if column is None or column == when:
        return None
    some = as_text(table[column].drop_nulls().head(9))
    return column if some.str.contains(r"^\d?\d:\d\d|^\d{1,6}$").all() else None


def strategy_column(table: Table, given: Format, times: Ints, is_trades: bool) -> int | None:
    """`times` has a number for each row's date or time."""
    if given.strategy_column:
        return table.locate(given.strategy_column, "strategy_column")
    if len(table.headers) > MOST_LONG_COLUMNS or not any(table.headers):
        return None
    if is_trades:  # one strategy may trade many symbols, and its orders have names too
        return table.find([name for name in words.STRATEGIES if name != "name"])

    @cache
    def repeats() -> bool:
        return not (times[1:] > times[:-1]).all() and pl.Series(times).n_unique() < 0.6 * len(times)

    has_result = any(figure(header).is_a(*RESULTS, "value") for header in table.headers)
    for name in words.STRATEGIES + words.OTHER_NAMES:
        if (column := table.find([name])) is not None and len(table.headers) > 2:
            plain = name == "strategy" and has_result and table[column].n_unique() == 1
            if _holds_words(table[column]) or plain or repeats():
                return column
    if given.layout == "long" or (len(table.headers) > 2 and repeats()):
        worded = [
            column
            for column, name in enumerate(table.keys)
            if name not in words.NO_NAMES and _holds_words(table[column])
        ]
        if len(worded) == 1:
            return worded[0]
        if worded or given.layout == "long":
            choice = listing([quote(table.headers[i]) for i in worded], 8) if worded else None
            raise InputError(
                f"{table.origin}: which of {choice or table.describe_columns()} names the "
                "strategy? Set `strategy_column`."
            )
    return None


def value_column(
    table: Table, given: Format, taken: Collection[int | None], needed: bool, is_trades: bool
) -> int | None:
    """None where every column is a strategy, which it cannot be if one is `needed`."""
    if given.value_column:
        return table.locate(given.value_column, "value_column")
    if not needed and (given.layout == "wide" or len(table.headers) > MOST_LONG_COLUMNS):
        return None
    figures = {
        column: figure(header)
        for column, header in enumerate(table.headers)
        if column not in taken and (header or table[column].is_not_null().any())
    }
    if not any(table.headers) and len(figures) == 1:
        return next(iter(figures))
    figures = _in_context(
        table, given, {i: f for i, f in figures.items() if not _holds_words(table[i])}
    )
    unknown = [
        column
        for column, found in figures.items()
        if found.subject
        and not holds_dates(table[column])
        and table.keys[column] not in (*words.SIDE_COLUMNS, *words.DATES)
    ]
    results = [i for i, found in figures.items() if found.is_a(*RESULTS, "value")]
    unknown = [i for i in unknown if not (results and table.keys[i] == "amount")]
    ranks = {column: _rank(table, figures, column, given, is_trades) for column in results}
    best = [column for column in results if ranks[column] == min(ranks.values())]
    flows = [column for column, found in figures.items() if found.is_a(*FLOWS)]
    if not results and len(unknown) == 1 and (needed or (flows and given.is_level)):
        return unknown[0]
    if not needed and (unknown or not best or _lacks_a_measure(figures)):
        _refuse_one_records_figures(table, figures, best)
        return None
    if len(best) == 1:
        return best[0]
    choice = listing([quote(table.headers[i]) for i in best or unknown], 8)
    raise InputError(
        f"{table.origin}: which of {choice or table.describe_columns()} holds the returns or P&L? "
        "Add that column, or name it with `value_column`."
    )


def _in_context(table: Table, given: Format, figures: dict[int, Figure]) -> dict[int, Figure]:
    """Some headers are a figure or a strategy's name, depending on the rest of the table."""
    has_result = any(found.is_a(*RESULTS) for found in figures.values())
    kept = {}
    for column, found in figures.items():
        if has_result and found.subject in ("strategy", "portfolio"):
            found = replace(found, subject="")
        elif (
            found.is_a("equity")
            and given.unit in (None, "return", "percent")
            and len(figures) > 1
            and _has_losses(table[column])
        ):
            found = Figure(subject=table.headers[column])  # an asset class
        if not (has_result and found.kind == "equity" and found.subject in words.OPENING):
            kept[column] = found
    return kept


def _has_losses(cells: pl.Series) -> bool:
    return bool(as_text(cells.drop_nulls().head(500)).str.starts_with("-").any())


def _lacks_a_measure(figures: dict[int, Figure]) -> bool:
    """`Value` and `Size` are two factors."""
    named = [found for found in figures.values() if found.kind or found.subject]
    return len(named) > 1 and not any(
        found.is_a(*RESULTS, "deposit", "withdrawal") for found in named
    )


def _rank(
    table: Table, figures: dict[int, Figure], column: int, given: Format, is_trades: bool
) -> tuple[int, ...]:
    """The lowest is the column to read."""
    found, unit = figures[column], given.unit
    # Beside a trade's profit, a return is on the position and not on the account.
    usual = unit or ("pnl" if is_trades or _returns_add_up(table, figures) else "")
    usual = "return" if usual in ("percent", "log_return") else usual
    kind = (
        "cumulative_pnl"
        if found.kind == "pnl" and "total" in found.qualifiers and unit == "cumulative_pnl"
        else found.kind
    )
    levels = ("cumulative_pnl", "equity") if given.is_level else ()
    order = [usual, "value", *levels, *RESULTS].index(kind)
    in_percent = unit == "percent" or (unit == "return" and kind == "pnl")
    said = found.qualifiers
    return (
        order,
        found.denomination.name == "points",
        (found.denomination.name == "percent") != in_percent,
        found.is_log != (unit == "log_return"),
        bool(said & {"unrealized", "unrealised"}),
        ("gross" in said) - ("net" in said),
        bool(said & {"realized", "realised"}),
        not said & {"adj", "adjusted", "base"},
        "total" in said,
        len(said - {"daily"}),
        len(said),
        list(KINDS).index(found.noun) if found.noun else len(KINDS),
    )


def _returns_add_up(table: Table, figures: dict[int, Figure]) -> bool:
    """Then they are P&L over a fixed sum, and to compound them would misstate the record."""
    at = {found.kind: column for column, found in figures.items() if not found.subject}
    if not {"pnl", "return", "cumulative_return"} <= at.keys() or len(table) < 3:
        return False
    each, total = (
        as_text(table[at[kind]])
        .str.strip_chars("% ")
        .str.replace(",", ".")
        .cast(pl.Float64, strict=False)
        .fill_null(0)
        .to_numpy()
        for kind in ("return", "cumulative_return")
    )
    return any(np.allclose(np.cumsum(each[::way]), total[::way]) for way in (1, -1))


def _refuse_one_records_figures(table: Table, figures: dict[int, Figure], best: list[int]) -> None:
    """Read as wide, a record's running total and its drawdown would pass for strategies."""
    # `Total Return` may be a fund, and `Total PnL` the sum of the others.
    measures = [
        column
        for column, found in figures.items()
        if found.is_a(*RESULTS) and (found.kind == "equity" or "total" not in found.qualifiers)
    ]
    has_level = any(figures[column].kind == "equity" for column in measures)
    statistics = [
        column
        for column in figures
        if column not in measures
        and (
            words.STATISTIC.search(table.keys[column])
            or (has_level and "cash" in table.keys[column].split("_"))
        )
    ]
    moves = [i for i, f in figures.items() if f.noun.startswith(("deposit", "withdraw"))]
    if moves and not measures:
        raise InputError(
            f"{table.origin}: {quote(table.headers[moves[0]])} is no strategy, and it is not clear "
            "whose transfers it holds. Give each strategy its own rows, under the headers `date`, "
            "`strategy`, `equity` and `deposit`."
        )
    qualified = any(figures[i].qualifiers or figures[i].denomination.name for i in measures)
    if measures and len(figures) > 1 and (len(measures) > 1 or qualified or moves or statistics):
        names = listing([quote(table.headers[column]) for column in measures + statistics])
        remedy = f"Set `value_column` to {quote(table.headers[(best or measures)[0]])}"
        if len(measures) == 1 and not (statistics or moves):
            remedy += " or, if each is a strategy, `layout` to wide"
        raise InputError(
            f"{table.origin}: with {names}, the columns look like figures of one strategy. "
            f"{remedy}."
        )


def _holds_clock_times(cells: pl.Series) -> bool:
    return bool(as_text(cells.drop_nulls().head(9)).str.contains(r"^\d?\d:\d\d").any())


def _holds_words(cells: pl.Series) -> bool:
    if cells.dtype.is_numeric() or holds_dates(cells) or _holds_clock_times(cells):
        return False
    sample = as_text(cells.drop_nulls().head(200))
    sign = rf"[^\w%]*(?:{CODES})?[^\w%]*"
    number = rf"(?i)^{sign}(?:%?\d[\d\s.,'e+-]*%?{sign}|n/?a|nan|null|inf)?$"
    return 2 * int(sample.str.contains(number).sum()) < len(sample)
