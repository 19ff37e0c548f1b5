"""Faults are gathered, so that the user sees them all at once; and the limits on input."""

from collections.abc import Iterator
from contextlib import contextmanager

from edgesieve.errors import InputError
from edgesieve.text import printable

MAX_FILES = 200_000
MAX_TEXT_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 10**9
MAX_ROWS = 50_000_000
MAX_PARQUET_ROWS = 300_000_000
MAX_TEXT_COLUMNS = 200_000
MAX_SHEET_CELLS = 50_000_000  # of a workbook, a web page, or text with uneven rows
MAX_STRATEGIES = 2_000_000
MAX_CELLS = 3 * 10**9  # periods x strategies
MAX_SPARSE_CELLS = 2 * 10**8  # the same, where under a hundredth of them stand in the input
# Any file may hold the first; past that, so many for each of its bytes, however it is packed.
_ALWAYS_CELLS, _MAX_CELLS_PER_BYTE = 5_000_000, 50

MOST_LINES = 60


def within(origin: str, amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(
            f"{origin}: more than the limit of {limit:,} {what}. Give a smaller part of it; "
            "Parquet files can be the largest."
        )


def check_packing(origin: str, cells: int, file_bytes: int) -> None:
    limit = max(_ALWAYS_CELLS, _MAX_CELLS_PER_BYTE * file_bytes)
    within(origin, cells, limit, "cells, blank ones included, for a file of its size")


def check_size(origin: str, periods: int, strategies: int, given: int) -> None:
    """Refuse a matrix before it is made from `given` values."""
    within(origin, strategies, MAX_STRATEGIES, "strategies")
    limit = min(MAX_CELLS, max(MAX_SPARSE_CELLS, 100 * given))
    within(origin, periods * strategies, limit, "dates times strategies")


def quote(text: object) -> str:
    """A user's text, short and on one line."""
    shown = printable(str(text)[:81])
    return f"'{shown[:77]}...'" if len(shown) > 80 else f"'{shown}'"


class Faults(list[str]):
    """One line for each fault."""

    @contextmanager
    def gather(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.extend(str(error).splitlines())

    def stop(self) -> None:
        """Raise them, if there are any."""
        lines = list(dict.fromkeys(self))
        if len(lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = ["There are more faults; correct these first."]
        if lines:
            raise InputError("\n".join(lines))
