"""Numbers and names as people read them."""

import math
from collections.abc import Sequence

UNDEFINED = "\N{EN DASH}"


def number(value: float | None, digits: int = 2) -> str:
    return UNDEFINED if value is None or math.isnan(value) else f"{value:z,.{digits}f}"


def percent(value: float | None, digits: int = 0) -> str:
    return UNDEFINED if value is None or math.isnan(value) else f"{value:z,.{digits}%}"


def chance(value: float | None) -> str:
    """A model's probability. It is never shown as a certainty, nor rounded up to a high cut-off."""
    if value is not None and 0.95 < value <= 0.99:
        return percent(math.floor(round(1000 * value, 6)) / 1000, 1)
    shown = percent(value)
    return {"100%": ">99%", "99%": ">99%", "0%": "<1%"}.get(shown, shown)


def count(how_many: int, singular: str, plural: str | None = None) -> str:
    return f"{how_many:,} {singular if how_many == 1 else plural or singular + 's'}"


def listing(names: Sequence[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def printable(text: str) -> str:
    """The text on one line, without characters that would steer a terminal or a mail header."""
    return "".join(character if character.isprintable() else " " for character in text)


def amount(value: float | None, unit: str, *, forecast: bool = False) -> str:
    """A gain or a loss: a percentage for returns, or money, with cents only where they matter.

    Money that is only a `forecast` has three digits.
    """
    if unit == "return":
        return percent(value, 1)
    value = float(f"{value:.3g}") if forecast and value else value
    return number(value, 2 if value and abs(value) < 100 else 0)
