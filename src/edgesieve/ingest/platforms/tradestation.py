"""TradeStation's performance report, or only its list of trades.

A trade takes two rows: the net profit is on the entry row, and the running total on the exit row.
"""

from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import from_rows
from edgesieve.ingest.grid import Grid
from edgesieve.ingest.parsing.words import key
from edgesieve.ingest.platforms.export import Export, beside
from edgesieve.settings.reading import Reading

_DATE, _SIGNAL = 2, 3


def _is_header(row: list[str]) -> bool:
    return row[:1] == ["#"] and any(cell.lower().startswith("shares/ctrts") for cell in row[3:12])


def parse(grid: Grid, settings: Reading) -> Export | None:
    titled = any(row[0].startswith("TradeStation ") for row in grid.head[:12] if row)
    if not titled and not any(map(_is_header, grid.head)):
        return None
    rows = grid.rows
    header = next((index for index, row in enumerate(rows) if _is_header(row)), None)
    keys = [] if header is None else [key(cell) for cell in rows[header]]
    size = next((i for i, name in enumerate(keys) if name.startswith("shares_ctrts")), None)
    net = next((i for i, name in enumerate(keys) if name.startswith("net_profit")), None)
    if header is None or size is None or net is None:
        if grid.name or beside(rows, "total_net_profit") is None:
            return None  # the trades may be on another sheet
        raise InputError(
            f"{grid.origin}: this TradeStation report has no list of trades. Save all of it."
        )

    trades: list[tuple[int, list[list[str]]]] = []
    for index, row in enumerate(rows[header + 1 :], header + 1):
        row = row + [""] * (len(keys) - len(row))
        if row[0].isdigit():
            trades.append((index, [row]))
        elif row[0]:
            break
        elif trades and row[1]:
            trades[-1][1].append(row)
    closed = [(index, legs) for index, legs in trades if _is_closed(legs)]
    table = from_rows(
        grid,
        ["exit", "entry", "quantity", "net profit"],
        [(i, [legs[-1][_DATE], legs[0][_DATE], legs[0][size], legs[0][net]]) for i, legs in closed],
    )
    others = rows[:header] + rows[trades[-1][0] if trades else header :]
    return Export(
        "TradeStation",
        table,
        date=0,
        profit=[3],
        quantity=2,
        other_dates=[1],
        total=beside(others, "total_net_profit") or (closed[-1][1][-1][net] if closed else None),
        open_trades=len(trades) - len(closed),
        end=beside(others, "end_date_time"),
        symbol=beside(others, "symbol"),
    )


def _is_closed(legs: list[list[str]]) -> bool:
    """`Open` may stand in any cell but the signal's, which is the user's own word."""
    cells = [cell.lower() for leg in legs for cell in leg[:_SIGNAL] + leg[_SIGNAL + 1 :]]
    return len(legs) > 1 and "open" not in cells and legs[-1][_DATE] not in ("", "n/a")
