"""The trading platforms' exports. Each parser returns None for a file that is not its own."""

from collections.abc import Callable

from edgesieve.ingest.grid import Grid
from edgesieve.ingest.platforms import (
    declared,
    metatrader,
    metatrader4,
    metatrader5,
    ninjatrader,
    tradestation,
    tradingview,
    zipline,
)
from edgesieve.ingest.platforms.export import Export
from edgesieve.ingest.platforms.ibkr import activity, flex
from edgesieve.settings.reading import Reading

PARSERS: list[Callable[[Grid, Reading], Export | None]] = [
    tradestation.parse,
    tradingview.parse,
    activity.parse,
    flex.parse,
    ninjatrader.parse_trades,
    ninjatrader.parse_periods,
    metatrader5.parse,
    metatrader5.parse_graph,
    metatrader4.parse,
    metatrader.refuse_other_reports,
    zipline.parse,
    declared.MULTIWALK,
    declared.AMIBROKER,
    declared.parse_signal,
    declared.MYFXBOOK,
    declared.OPTION_OMEGA,
    declared.OPTION_OMEGA_DAYS,
    declared.STRATEGYQUANT,
]


def find_export(grids: list[Grid], settings: Reading) -> Export | None:
    found = (parse(grid, settings) for grid in grids for parse in PARSERS)
    return next(filter(None, found), None)
