"""The templates' filters, beyond those of `edgesieve.text`."""

import math
from datetime import date
from pathlib import PureWindowsPath

from edgesieve.text import UNDEFINED, number, printable

ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


def shorten(name: str, width: int = 32) -> str:
    """Cut in the middle. For the names of strategies, see `names.py`."""
    name = printable(name)
    if len(name) <= width:
        return name
    tail = width // 3
    return f"{name[: width - tail - 1]}{ELLIPSIS}{name[-tail:]}"


def clip(text: str, width: int = 300) -> str:
    """Text that may quote names or a user's note of any length. It is never cut within a figure."""
    words = " ".join(shorten(word, 48) for word in text.split())
    if len(words) <= width:
        return words
    sentences, found, _ = words[:width].rpartition(". ")
    return f"{sentences}." if found else words[:width].rpartition(" ")[0] + ELLIPSIS


def money(value: float | None) -> str:
    """Whole units of the account's currency, which has no name here."""
    return number(value, 2 if value and abs(value) < 100 else 0)


def rounded(forecast: float | None) -> float | None:
    """To the three digits that a forecast deserves."""
    return forecast and float(f"{forecast:.3g}")


def brief(value: float) -> str:
    """1.25k for 1,250."""
    power = min(int(math.log10(max(abs(value), 1)) // 3), 4)
    figure = f"{round(value / 1000**power, 9):z.4g}".replace("-", "\N{MINUS SIGN}")
    return figure + ("", "k", "M", "B", "T")[power]


def day(value: date | str | None) -> str:
    """31 Dec 2026, from a date or its ISO text."""
    if value is None:
        return UNDEFINED
    value = date.fromisoformat(value[:10]) if isinstance(value, str) else value
    return f"{value.day} {value:%b %Y}"


def month(value: date | str | None) -> str:
    """Dec 2026."""
    return day(value).split(" ", 1)[-1]


def file_name(path: str) -> str:
    """Without its folders, which are no business of a report's readers."""
    return PureWindowsPath(path).name
