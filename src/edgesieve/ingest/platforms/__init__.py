"""One module for each trading platform. Its `parse` returns None for a file that is not its own."""

from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms import (
    metatrader4,
    metatrader5,
    multiwalk,
    ninjatrader,
    tradestation,
    tradingview,
)
from edgesieve.ingest.platforms.export import Export
from edgesieve.ingest.platforms.metatrader import refuse_other_reports
from edgesieve.settings.reading import Reading

PARSERS = [
    tradestation.parse,
    multiwalk.parse,
    ninjatrader.parse,
    tradingview.parse,
    metatrader5.parse,
    metatrader4.parse,
]


def find_export(grids: list[Grid], settings: Reading) -> Export | None:
    for grid in grids:
        for parse in PARSERS:
            if export := parse(grid, settings):
                return export
        refuse_other_reports(grid)
    return None
