"""CSV files that are safe to open in a spreadsheet."""

from pathlib import Path

import polars as pl

# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
# Text that already has such apostrophes gets one more, so that the guard can always be undone.
_FORMULA = r"('*(?:\s*[=+\-@]|[\t\r]))"


def guard(text: pl.Series) -> pl.Series:
    """The text, with an apostrophe before whatever a spreadsheet would run."""
    return text.str.replace(f"^{_FORMULA}", "'${1}")


def unguard(text: pl.Series) -> pl.Series:
    """The inverse of `guard`."""
    return text.str.replace(f"^'{_FORMULA}", "${1}")


def write_csv(frame: pl.DataFrame, path: str | Path, *, bom: bool = False) -> None:
    """Write UTF-8 CSV whose headers and text cells stay text. Excel needs `bom` for accents."""
    headers = guard(pl.Series(frame.columns, dtype=pl.String))
    columns = [guard(column) if column.dtype == pl.String else column for column in frame]
    with Path(path).open("wb") as file:
        pl.DataFrame(dict(zip(headers, columns, strict=True))).write_csv(file, include_bom=bom)
