"""The time of day in a timestamp, which tells the bars of one day apart and puts them in order."""

import re

import numpy as np
import polars as pl

from edgesieve.arrays import Dates, Ints
from edgesieve.ingest.parsing.numbers import as_text

TIME = r"(?:T|,? +|_|;)((?:[AaPp][Mm] |[上下]午 ?|[가-힣]+ )?\d{1,2}:\d\d.*)$"
_YEAR_FIRST = re.compile(r"\d{4}([-./])\d\d\1\d\d(?:([ T])\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_COMPACT = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d([ T;]?)[0-2]\d[0-5]\d([0-5]\d)?")
DAY = 86_400 * 10**6  # in microseconds


def split_clock(cells: pl.Series) -> tuple[pl.Series, pl.Series | None]:
    """The cells without their times, as dates or as text; and the times, if there are any."""
    if cells.dtype != pl.Date and not isinstance(cells.dtype, pl.Datetime):
        cells = _in_one_format(cells)
    if isinstance(cells.dtype, pl.Datetime):
        return cells.dt.date(), cells
    if cells.dtype == pl.Date or not (some := _some(cells)).str.contains(TIME).any():
        return cells, None
    if some.str.contains(r"^[\w./-]+ \d\d?:\d\d").all():  # which spares the patterns below
        days, times = cells.str.splitn(" ", 2).struct.unnest()
        if times.unique().str.contains(r"^\d\d?:\d\d").all():
            return days, times
    return cells.str.replace(TIME, ""), cells.str.extract(TIME)


def _some(cells: pl.Series) -> pl.Series:
    return cells.drop_nulls().head(9)


def _in_one_format(cells: pl.Series) -> pl.Series:
    """Timestamps, if Polars can read them all by the first one's pattern; otherwise text."""
    first = str(next(iter(_some(cells)), ""))
    if found := _YEAR_FIRST.fullmatch(first):
        mark, gap, seconds, fraction = found.groups()
        clock = f"{gap}%H:%M{':%S' * bool(seconds)}{'%.f' * bool(fraction)}" if gap else ""
        pattern = f"%Y{mark}%m{mark}%d{clock}"
    elif found := _COMPACT.fullmatch(first):
        pattern = f"%Y%m%d{found[1]}%H%M{'%S' * bool(found[2])}"
    elif re.fullmatch(r"1\d{9}(\d{3}){0,3}(\.\d+)?|\d{5}(\.\d+)?", first):
        return _from_count(cells)
    else:
        return as_text(cells)
    cells = as_text(cells)
    kind = pl.Datetime if "%H" in pattern else pl.Date
    text = pl.first()
    stamps = text.str.strptime(kind, pattern, strict=False, cache=kind == pl.Date)
    if "%.f" not in pattern:  # Polars would take 24-01-02 for the year 24
        stamps = pl.when(text.str.len_bytes() == len(first)).then(stamps)
    parsed = cells.to_frame().lazy().select(stamps).collect().to_series()  # on every core
    return parsed if parsed.null_count() == cells.null_count() else cells


def _from_count(cells: pl.Series) -> pl.Series:
    """Unix time, in seconds to nanoseconds, or a spreadsheet's days since 1900."""
    counts = cells.cast(pl.Float64, strict=False)
    low, high = np.array([counts.min(), counts.max()], float)
    if counts.null_count() == cells.null_count():
        for least, most, micros, start in [
            (1e4, 1e5, DAY, 25_569),
            *((1e9 * 1e3**n, 1.9e9 * 1e3**n, 1e6 / 1e3**n, 0) for n in range(4)),
        ]:
            if least <= low <= high < most:
                return (
                    ((counts - start) * micros)
                    .round()
                    .cast(pl.Int64, strict=False)
                    .cast(pl.Datetime)
                )
    return as_text(cells)


def instants(days: Dates, times: pl.Series) -> Ints:
    """Numbers that rise with time. `times` are timestamps, or text such as `9:30 PM` or `0930`."""
    if isinstance(times.dtype, pl.Datetime):
        return times.to_physical().fill_null(0).to_numpy()
    times = as_text(times).fill_null("")
    spellings = times.unique()
    micros = np.array([_microseconds(text) for text in spellings], np.int64)
    places = times.cast(pl.Enum(spellings)).to_physical().to_numpy()
    found: Ints = days.view(np.int64) * 4 * DAY + micros[places]
    return found


def _microseconds(text: str) -> int:
    """Since midnight; in UTC if there is an offset, as an hour repeats when the clocks go back."""
    if text.isdecimal():
        return int(text[:9])
    if not (found := re.search(r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?(.*)", text)):
        return 0
    hours, minutes = int(found[1]), int(found[2])
    if half := re.search(r"(?i)(p\.?m|下午|오후)|a\.?m|上午|오전", text):
        hours = hours % 12 + 12 * bool(half[1])
    if offset := re.search(r"([-+])([01]\d):?(\d\d)?", found[4]):
        minutes -= int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3] or 0))
    return round(1e6 * (3600 * hours + 60 * minutes + float(found[3] or 0)))
