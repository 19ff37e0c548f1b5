"""freqtrade's backtest result: the trades of one or more strategies, net of fees and funding."""

from typing import Any

from edgesieve.errors import InputError
from edgesieve.ingest.faults import quote
from edgesieve.ingest.platforms.export import Export, tabulate
from edgesieve.text import listing


def parse(document: dict[str, Any], origin: str) -> Export | None:
    results = document.get("strategy")
    if not isinstance(results, dict) or not any("trades" in each for each in results.values()):
        return None
    every = [(name, trade) for name, result in results.items() for trade in result["trades"]]
    closed = [(name, trade) for name, trade in every if not trade.get("is_open")]
    currencies = {result.get("stake_currency") for result in results.values()}
    if len(currencies) > 1:
        raise InputError(f"{origin}: the stakes are in different currencies. Test each apart.")
    totals = [result.get("profit_total_abs") for result in results.values()]
    idle = [quote(name) for name, result in results.items() if not result["trades"]]
    return Export(
        "freqtrade",
        tabulate(
            origin,
            strategy=[name for name, _ in closed],
            date=[str(trade["close_date"]) for _, trade in closed],
            profit=[float(trade["profit_abs"]) for _, trade in closed],
        ),
        "date",
        ["profit"],
        strategy="strategy",
        total=None if None in totals or len(closed) < len(every) else sum(map(float, totals)),
        open_trades=len(every) - len(closed),
        end=next(iter(results.values())).get("backtest_end"),
        name=closed[0][0] if len({name for name, _ in closed}) == 1 else None,
        currency=currencies.pop(),
        notes=[("no_trades", f"{listing(idle)} made no trade, and is left out.")] if idle else [],
    )
