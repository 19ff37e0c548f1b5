"""The tables of a web page, laid out as a browser shows them."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from edgesieve.errors import InputError
from edgesieve.ingest.faults import MAX_SHEET_CELLS, within

# What takes no room, and a footnote's mark, which would pass for another digit.
_UNSEEN = ", ".join(
    f"{place}{mark}"
    for place in (":is(td, th)", ":is(td, th) :not(table, thead, tbody, tr)")
    for mark in ("[hidden]", ".hidden", '[style*="display:none" i]', '[style*="display: none" i]')
)
_MOST_SPANNED = 99


def table_rows(page: bytes, origin: str) -> list[list[str]]:
    """The rows of all the tables in UTF-8 markup.

    A cell that spans columns is followed by blanks. One that spans rows is repeated in each, if
    it is a name or a date: an amount must count once.
    """
    _require_whole(page, origin)
    tree = LexborHTMLParser(page)
    tree.strip_tags(["script", "style", "sup"], recursive=True)
    for node in reversed(tree.css(_UNSEEN)):
        node.decompose(recursive=False)
    for node in tree.css(":is(td, th) :is(br, p, div)"):
        node.insert_before(" ")
    frames = {node.mem_id for node in tree.css("tr:has(table)")}
    rows: list[list[str]] = []
    size = 0
    for section in tree.css("thead, tbody, tfoot"):
        above: dict[int, tuple[str, int]] = {}
        for line in section.iter():
            if line.mem_id not in frames:
                rows.append(_cells(line, above))
                size += len(rows[-1]) + 1
                within(origin, size, MAX_SHEET_CELLS, "cells")
    return rows


def _cells(line: LexborNode, above: dict[int, tuple[str, int]]) -> list[str]:
    """`above` holds, by column, the text that reaches down from earlier rows, and how far."""
    row: list[str] = []

    def take_from_above() -> None:
        while len(row) in above:
            text, left = above.pop(len(row))
            if left > 1:
                above[len(row)] = text, left - 1
            row.append(text)

    for cell in line.iter():
        if cell.tag not in ("td", "th"):
            continue
        if above:
            take_from_above()
        text, attributes = " ".join(cell.text().split()), cell.attributes
        if "colspan" not in attributes and "rowspan" not in attributes:
            row.append(text)
            continue
        across, down = (_span(attributes.get(name)) for name in ("colspan", "rowspan"))
        for shown in [text, *[""] * (min(across, _MOST_SPANNED) - 1)]:
            if down > 1:
                is_label = re.search(r"^[^\W\d]|\d[-/.]\w+[-/.]\d|^\d{4}-\d\d$", shown)
                above[len(row)] = shown if is_label else "", down - 1
            row.append(shown)
    take_from_above()
    return row


def _span(attribute: str | None) -> int:
    digits = re.match(r"\s*(\d{1,6})", attribute or "")
    return max(int(digits[1]), 1) if digits else 1


def _require_whole(page: bytes, origin: str) -> None:
    """A browser shows a page that breaks off as if it were complete."""
    page = page.lower()
    tail = page[max(page.rfind(b"<tr"), 0) :]
    if re.search(rb"</t[dr]>", page) and not re.search(rb"</(table|body|html)", tail):
        raise InputError(f"{origin}: the page is cut short inside a table. Save it again.")
