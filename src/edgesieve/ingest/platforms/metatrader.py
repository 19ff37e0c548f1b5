"""What the reports of MetaTrader 4 and 5 share.

Headers follow the terminal's language, so rows are known by their shape. A report lists the
expert's inputs, which may hold passwords: no message may quote a cell from outside the trades.
"""

import re

from edgesieve.errors import InputError
from edgesieve.ingest.grid import Grid, Rows
from edgesieve.ingest.parsing.numbers import CODES
from edgesieve.ingest.platforms.export import CENTS, beside
from edgesieve.settings.reading import Reading

STAMP = re.compile(r"\d{4}[.-]\d\d[.-]\d\d \d\d:\d\d(:\d\d)?")
AMOUNT = re.compile(r"(- ?)?\d[\d ]*(\.\d+)?")
# The types of deal that are no trade: money brought in or taken out, and else results.
TRANSFERS = r"(?i)balance|deposit|withdraw|transfer|credit|bonus|compensation|agent"
CHARGES = r"(?i)commission|charge|correction|interest|dividend|tax|swap|rollover|fee"
_DAY = r"\d{4}\.\d\d\.\d\d"
_TITLES = re.compile(rb"Strategy Tester Report|Trade History Report|Closed Transactions:")
_MARKS = re.compile(rb"(?i)metaquotes|strategy tester|client terminal")


def is_report(grid: Grid) -> bool:
    """A web page, or a sheet that was saved from one with its title."""
    if grid.name:
        return bool(_TITLES.search(" ".join(map(" ".join, grid.head[:12])).encode()))
    return grid.cells is not None or bool(_TITLES.search(grid.text[:2000]))


def refuse_other_reports(grid: Grid, settings: Reading) -> None:
    is_page = grid.cells is not None and _MARKS.search(grid.text[:2000])
    if is_page or (grid.name and is_report(grid)):
        raise InputError(
            f"{grid.origin}: this MetaTrader report lists no closed trade. Save the report of a "
            "single test or of the account's history, or take it out of the inputs."
        )


def amount(cell: str) -> float:
    return float(cell.replace(" ", "")) if AMOUNT.fullmatch(cell) else float("nan")


def net_profit(summary: Rows) -> str | None:
    """By its label or, in any language, as the sum of gross profit and gross loss."""
    if labelled := beside(summary, "total_net_profit", "closed_pnl", "closed_trade_pnl"):
        return labelled
    figures = [[cell for cell in row if AMOUNT.fullmatch(cell)] for row in summary]
    across = [row for row in figures if len(row) == 3]
    firsts = [row[0] for row in figures if row]
    for net, gain, loss in [*across, *zip(firsts, firsts[1:], firsts[2:], strict=False)]:
        if (
            amount(gain) > 0 > amount(loss)
            and abs(amount(gain) + amount(loss) - amount(net)) < 0.02
        ):
            return net
    return None


def last_day(titles: Rows) -> str | None:
    """The end of a test's period, or the day on which a statement was made."""
    for cell in (cell for row in titles[:12] for cell in row if "=" not in cell):
        if found := (
            re.search(rf"{_DAY}(?: [\d:]+)? - ({_DAY})", cell)
            or re.fullmatch(rf"({_DAY}) \d\d:\d\d", cell)
            or re.fullmatch(r"(\d{4} [A-Z][a-z]+ \d\d?), \d\d:\d\d", cell)
        ):
            return found[1]
    return None


def currency(titles: Rows) -> str | None:
    """After a label or the account's number, in any language."""
    known = "|".join([CODES, *CENTS])
    pattern = re.compile(rf"(?:[^\W\d]+: ?)?({known})|(?:\d+ \(|Currency: ?)([A-Z]{{3}}c?)(?:,.*)?")
    found = (pattern.fullmatch(cell) for row in titles for cell in row if cell)
    return next((match[1] or match[2] for match in found if match), beside(titles, "currency"))


def one_symbol(symbols: list[str]) -> str | None:
    return symbols[0] if len(set(symbols)) == 1 else None
