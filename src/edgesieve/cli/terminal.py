"""Plain tables for the terminal."""

from collections.abc import Iterable, Sequence

from edgesieve.text import printable


def table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> str:
    """Aligned columns; `align` has `<` or `>` for each."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(f"{c:{a}{w}}" for c, a, w in zip(line, align, widths, strict=True)).rstrip()
        for line in lines
    )
