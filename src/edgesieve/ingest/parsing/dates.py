"""Dates as people and platforms write them. A timestamp counts on its own local date."""

import calendar
import re
import unicodedata
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
import polars as pl

from edgesieve.arrays import Dates
from edgesieve.errors import InputError
from edgesieve.ingest.faults import quote
from edgesieve.ingest.parsing.clock import TIME, split_clock
from edgesieve.settings.reading import Format

FIRST_YEAR, LAST_YEAR = 1800, 2199
_FIRST_DAY = (date(FIRST_YEAR, 1, 1) - date(1970, 1, 1)).days
_LAST_DAY = (date(LAST_YEAR, 12, 31) - date(1970, 1, 1)).days
_MONTH_NAMES = (
    "january januar janvier janv enero gennaio janeiro januari janner",
    "february februar fevrier fevr febrero febbraio fevereiro februari",
    "march marz mrz maerz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet juil julio luglio julho",
    "august aout agosto augustus",
    "september sept septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
    if spelling != "jui"
}
_CLOCK = re.compile(rf"{TIME}|(?<=[./-]\d{{4}}) \d\d?\.\d\d(?:\.\d\d)?$")  # or as in Finland
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_TOKENS = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d_]+)")
_SHAPE = re.compile(r"\w[\w ,./'-]{3,39}")

Readings = tuple[date | None, date | None]  # day first, month first


def month_number(name: str) -> int | None:
    plain = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode()
    return _MONTHS.get(plain.strip(" ."))


def looks_like_date(cell: str) -> bool:
    """Whether the cell is a date even with no header to say so."""
    if re.fullmatch(r"[\d.,]*", cell) and cell.count(".") != 2:
        return bool(re.fullmatch(r"(19|20)\d\d(\d\d){1,2}", cell)) and any(readings(cell))
    return len(cell) < 60 and any(readings(cell))


@lru_cache(maxsize=1 << 16)
def readings(cell: str) -> Readings:
    """The date that the text is when days come first, and when months do."""
    text = _CLOCK.sub("", unicodedata.normalize("NFKC", cell).strip()).lower()
    text = _WEEKDAY.sub("", re.sub("[年月日년월일]", " ", text)).strip()
    if not _SHAPE.fullmatch(text):
        return None, None
    if re.fullmatch(r"\d+(\.0+)?|\d{5,}\.\d+", text) and not re.fullmatch(r"\d{4}\.\d\d", text):
        return (_from_number(text.partition(".")[0]),) * 2
    tokens = _TOKENS.findall(re.sub(r"^(\d{8})[t ]\d{4,6}z?$", r"\1", text))
    numbers = [digits for digits, _ in tokens if digits]
    words = [word for _, word in tokens if word and word != "de"]
    if not words and len(numbers) == 3 and len(numbers[0]) <= 2:
        first, second, year = numbers
        return _date(year, second, first), _date(year, first, second)
    return (_from_parts(numbers, words),) * 2


def _from_parts(numbers: list[str], words: list[str]) -> date | None:
    if len(numbers) == 2 and len(numbers[1]) >= len(numbers[0]):
        numbers = numbers[::-1]  # the year leads
    match words, numbers:
        case [], [digits] if len(digits) == 8:
            return _from_number(digits)
        case [], [year, month, day]:
            return _date(year, month, day)
        case [] | ["m"], [year, month] if len(year) == 4:
            return _date(year, month)
        case ["q"], [year, quarter]:
            return _date(year, 3 * int(quarter))
        case [name], [year, *rest] if len(rest) < 2 and (number := month_number(name)):
            return _date(year, number, *rest)
    return None


def _from_number(digits: str) -> date | None:
    match len(digits):
        case 4:
            return _date(digits, 12)
        case 5:  # a spreadsheet's serial number
            return date(1899, 12, 30) + timedelta(int(digits))
        case 6:
            return _date(digits[:4], digits[4:])
        case 8 | 14:
            return _date(digits[:4], digits[4:6], digits[6:8])
        case 9 | 10 | 12 | 13 | 16 | 19 as length:  # Unix time, in seconds to nanoseconds
            seconds = int(digits) // 1000 ** ((length - 8) // 3)
            return date(1970, 1, 1) + timedelta(seconds // 86_400)
    return None


def _date(year: str, month: str | int, day: str | None = None) -> date | None:
    """Without a day, the month's last."""
    full = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 60 else 1900)
    try:
        found = date(full, int(month), int(day or calendar.monthrange(full, int(month))[1]))
    except (ValueError, OverflowError):
        return None
    return found if FIRST_YEAR <= full <= LAST_YEAR else None


def parse_dates(cells: pl.Series, origin: str, given: Format, *, spaced: bool = False) -> Dates:
    """The dates, NaT where there is none. `spaced` dates are expected at even intervals."""
    cells, _ = split_clock(cells)
    if cells.dtype != pl.Date:  # each distinct text is read once
        spellings = cells.drop_nulls().unique().sort()
        found = pl.Series(_in_one_order(spellings.to_list(), origin, given, spaced), dtype=pl.Date)
        cells = found.gather(cells.cast(pl.Enum(spellings)).to_physical())
    days = cells.to_physical().fill_null(_FIRST_DAY - 1).to_numpy().astype(np.int64)
    if len(days) and not _FIRST_DAY <= days.min() <= days.max() <= _LAST_DAY:
        days[(days < _FIRST_DAY) | (days > _LAST_DAY)] = np.datetime64("NaT").astype(np.int64)
    return days.view("datetime64[D]")


def _in_one_order(
    spellings: list[str], origin: str, given: Format, spaced: bool
) -> list[date | None]:
    both = [readings(text) for text in spellings]
    day_first, month_first = [pair[0] for pair in both], [pair[1] for pair in both]
    if day_first == month_first:
        return day_first
    only_day = [text for text, (a, b) in zip(spellings, both, strict=True) if a and not b]
    only_month = [text for text, (a, b) in zip(spellings, both, strict=True) if b and not a]
    if only_day and only_month:
        raise InputError(
            f"{origin}: {quote(only_day[0])} has the day first and {quote(only_month[0])} the "
            "month. Write all dates in one order, best as 2024-01-31."
        )
    if only_day or only_month:
        return day_first if only_day else month_first
    if given.date_order:
        return day_first if given.date_order == "day_first" else month_first
    if spaced and len(spellings) > 3:
        by_day, by_month = _unevenness(day_first), _unevenness(month_first)
        if min(by_day, by_month) <= 5 and max(by_day, by_month) > 4 * min(by_day, by_month):
            return day_first if by_day < by_month else month_first
    example = next(text for text, (a, b) in zip(spellings, both, strict=True) if a != b)
    raise InputError(
        f"{origin}: dates such as {quote(example)} could have the day or the month first. "
        "Set `date_order` to day_first or month_first."
    )


def _unevenness(days: list[date | None]) -> float:
    gaps = np.diff(sorted({day.toordinal() for day in days if day}))
    return float(gaps.max() / np.median(gaps)) if len(gaps) else 1.0
