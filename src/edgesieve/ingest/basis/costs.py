"""Each strategy's costs, and the size at which its record was traded."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults, quote
from edgesieve.ingest.records import on_calendars
from edgesieve.text import listing
from edgesieve.universe import Finding

TERMS = ("cost_per_trade", "cost_per_year", "record_size")


@dataclass(frozen=True)
class Terms:
    """The roster's figures, by column and then by strategy. They replace the settings'."""

    stated: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    origin: str = "the roster"

    def of(self, block: Block, term: str) -> Floats:
        """A figure for each of the block's strategies."""
        usual = 1.0 if term == "record_size" else getattr(block.settings, term) or 0.0
        if not (own := self.stated.get(term)):
            return np.full(len(block.names), usual)
        return np.array([own.get(name, usual) for name in block.names])

    def given(self, block: Block, term: str, neutral: float) -> list[str]:
        """The block's strategies for which the roster changes something."""
        own = self.stated.get(term)
        return [name for name in block.names if own.get(name, neutral) != neutral] if own else []


def net_records(blocks: list[Block], terms: Terms) -> list[Block]:
    """The records on their calendars, after costs, and for one contract."""
    Faults(fault for block in blocks for fault in _faults(block, terms)).stop()
    for block in blocks:
        if block.trades is not None and (cost := terms.of(block, "cost_per_trade")).any():
            scale = 100 if block.unit == "percent" else 1
            block.update(block.dates, block.values - block.trades * cost / scale)
    blocks = on_calendars(blocks)
    for block in blocks:
        cost, size = terms.of(block, "cost_per_year"), terms.of(block, "record_size")
        if cost.any() or (size != 1).any():
            block.values -= cost / (block.per_year or 252)
            block.values /= size
            block.update(block.dates, block.values)
    return blocks


def _faults(block: Block, terms: Terms) -> list[str]:
    faults = []
    if block.trades is None and (names := terms.given(block, "cost_per_trade", 0)):
        faults.append(
            f"{terms.origin}: `cost_per_trade` cannot be charged to {listing(names)}, since "
            f"{block.origin} lists no trades. Leave it blank, and give `cost_per_year` instead."
        )
    if block.compounds and (names := terms.given(block, "record_size", 1)):
        faults.append(
            f"{terms.origin}: `record_size` counts contracts, but {listing(names)} in "
            f"{block.origin} hold returns. Leave it blank, or set `unit` to pnl if they are money."
        )
    if block.compounds and (cost := terms.of(block, "cost_per_year")).max(initial=0) >= 1:
        name = block.names[cost.argmax()]
        own = name in terms.stated.get("cost_per_year", ())
        faults.append(
            f"{f'{terms.origin}, {quote(name)}' if own else block.origin}: `cost_per_year` is "
            f"{cost.max():g}, but for returns it is a share of capital. Give 0.02 for 2%."
        )
    return faults


def charged(blocks: list[Block], terms: Terms, term: str) -> tuple[float, float]:
    """The least and the most that a strategy was charged."""
    costs = np.concatenate(
        [terms.of(b, term) * (term == "cost_per_year" or b.trades is not None) for b in blocks]
    )
    return float(costs.min()), float(costs.max())


def uncharged(blocks: list[Block], terms: Terms) -> list[Finding]:
    """The records that the setting `cost_per_trade` could not reach."""
    names = sorted(
        block.names[column]
        for block in blocks
        if block.trades is None
        for column in np.flatnonzero(terms.of(block, "cost_per_trade"))
    )
    message = f"`cost_per_trade` was not charged to {listing(names)}, for want of a trade list."
    return [Finding("costs", message)] if names else []
