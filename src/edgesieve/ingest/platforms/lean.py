"""The backtest result of QuantConnect's LEAN: its equity chart, and its net profit in percent."""

from typing import Any

import numpy as np

from edgesieve.arrays import Dates, Ints
from edgesieve.errors import InputError
from edgesieve.ingest.platforms.export import Export, in_money, tabulate
from edgesieve.settings.reading import Reading

_HOUR, _DAY = 3600, 86_400


def parse(document: dict[str, Any], origin: str, settings: Reading) -> Export | None:
    result = _get(document, "backtest") or _get(document, "results") or document
    if (chart := _get(result, "charts", "strategy equity")) is None:
        return None
    # A point is {x, y}, [time, value] or [time, open, high, low, close].
    points = [
        (point["x"], point["y"]) if isinstance(point, dict) else (point[0], point[-1])
        for point in _get(chart, "series", "equity", "values") or []
    ]
    points = [point for point in points if point[1] is not None]
    if len(points) < 2:
        raise InputError(
            f"{origin}: this LEAN result has no equity curve. Save the whole result of a finished "
            "backtest, or take it out of the inputs."
        )
    times, equity = zip(*sorted(points, key=lambda point: point[0]), strict=True)
    return Export(
        "LEAN",
        tabulate(origin, date=_days(np.array(times, np.int64)), equity=np.array(equity, float)),
        "date",
        ["equity"],
        daily=True,
        unit="cumulative_pnl" if in_money(settings, default=False) else "equity",
        total=_net_profit(result),
        currency=_get(result, "algorithmconfiguration", "accountcurrency"),
    )


def _days(times: Ints) -> Dates:
    """Times are in UTC. The first is the midnight on which the algorithm starts, in its own zone.

    The equity at midnight closes the day before; the clocks may have gone back an hour since.
    """
    start = times[0]
    if start % (_HOUR // 2):  # no midnight, so take its default zone, which is New York's
        start = start // _DAY * _DAY + 4 * _HOUR
    days_in = np.where(times > start, np.maximum(times - start - _HOUR - 1, 0) // _DAY, -1)
    return np.array((start + _DAY // 2) // _DAY + days_in, "datetime64[D]")


def _net_profit(result: Any) -> float | None:
    stated = _get(result, "statistics", "net profit")
    return None if stated is None else float(str(stated).rstrip("% ").replace(",", ""))


def _get(node: Any, *path: str) -> Any:
    """Older versions write their keys with capitals."""
    for name in path:
        node = {k.lower(): v for k, v in node.items()}.get(name) if isinstance(node, dict) else None
    return node
