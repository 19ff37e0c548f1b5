"""What the data leaves open, and only the user can say. A selection stops until they do."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl

from edgesieve.arrays import Bools
from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults
from edgesieve.text import listing, printable
from edgesieve.universe import Finding, Universe

# Findings of these kinds stop a selection.
STOPS = ("incubation_start", "mixed_units", "mixed_currency", "risk_free", "benchmark")


def stops(universe: Universe) -> list[Finding]:
    return [finding for finding in universe.findings if finding.kind in STOPS]


def stop(questions: list[Finding]) -> None:
    """Raise them, if there are any."""
    Faults(printable(asked.message) for asked in questions).stop()


@contextmanager
def also_asking(questions: list[Finding]) -> Iterator[None]:
    """Whatever stops the work names these too."""
    try:
        yield
    except InputError as error:
        lines = [str(error), *(printable(asked.message) for asked in questions)]
        raise InputError("\n".join(lines)) from None


def holds_backtest(block: Block) -> bool:
    """Whether a record is apt to: a platform's export, or any list of trades."""
    return block.is_export or block.trades is not None


def about_starts(blocks: list[Block], table: pl.DataFrame, settled: Bools) -> Iterator[Finding]:
    """`table` is the roster, and `settled` says where anything gives a strategy's start."""
    undated = set(table["strategy"].filter(~settled)) if any(map(holds_backtest, blocks)) else set()
    asked = [b for b in blocks if holds_backtest(b) and not undated.isdisjoint(b.names)]
    if asked:
        names = sorted(name for block in asked for name in block.names if name in undated)
        yield Finding(
            "incubation_start",
            f"{listing(sorted({block.origin for block in asked}))}: a platform's export or a list "
            "of trades usually holds the backtest too, so a selection needs an `incubation_start` "
            f"for {listing(names, 10)}: a date, or all, as a setting or in the roster.",
        )
    candidates = table.filter(status="candidate")
    blank = candidates.filter(pl.col("excluded").is_not_null())["strategy"].to_list()
    if not blank:
        return
    message = (
        f"The roster gives no `incubation_start` for {listing(blank)}, so "
        f"{'it is' if len(blank) == 1 else 'they are'} excluded."
    )
    if table.filter(pl.col("status") != "benchmark")["excluded"].is_null().any():
        yield Finding("no_start", message, blank[0] if len(blank) == 1 else None)
    else:
        remedy = "Give each the date on which its backtest ends, or all if it holds no backtest."
        yield Finding("incubation_start", f"{message} {remedy}")


def about_units(blocks: list[Block]) -> Iterator[Finding]:
    returns, money = (
        listing(sorted({block.origin for block in blocks if block.compounds == kind}))
        for kind in (True, False)
    )
    if returns and money:
        yield Finding(
            "mixed_units",
            f"Returns ({returns}) and money P&L ({money}) cannot share a selection. Run them "
            "apart, or give each file's `unit` under `files`; equity in money can be read "
            "as cumulative_pnl.",
        )


def about_cash(universe: Universe, steady: Bools) -> Iterator[Finding]:
    """`steady` marks the records that earn as cash does."""
    if steady.any():
        roster = universe.roster
        steady &= ((roster["status"] != "benchmark") & roster["excluded"].is_null()).to_numpy()
    for column in np.flatnonzero(steady):
        yield Finding(
            "risk_free",
            f"{universe.names[column]} earns as steadily as cash, and interest is no edge. Set "
            "`risk_free` to the annual rate, such as 0.04; to this column's name if it is the "
            "return on cash; or to 0 if the returns are above cash.",
            universe.names[column],
        )
