"""The price of concentration: the forecast for each number of positions."""

from dataclasses import replace

import numpy as np

from edgesieve.forecast.forecaster import Forecast, Forecaster, Width
from edgesieve.portfolio.allocation import allocate
from edgesieve.portfolio.mix import Mix, pick, weigh

WIDTHS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100)
# A wider portfolio is clearly better if it adds this much, and does so this surely.
CLEAR_GAIN, CLEAR_ODDS = 0.15, 0.75
NEARLY_BEST = 0.95


def with_widths(forecast: Forecast, forecaster: Forecaster, mix: Mix) -> Forecast:
    """`by_positions` knows only the limits on weight and correlation; `wider` keeps every limit."""
    candidates, settings = forecaster.candidates, forecaster.settings
    unlimited = settings.with_positions(max(WIDTHS))
    order = pick(candidates, candidates.credible, unlimited)
    counts = sorted({min(width, len(order)) for width in WIDTHS} - {0}, reverse=True)
    mixes = [*(weigh(candidates, order[:count], unlimited) for count in counts), mix]
    widths = {len(other.members): (forecaster.width(other), other) for other in mixes}
    better = [width for width, other in widths.values() if _is_better(forecaster, other, mix)]
    best = max((width.sharpe for width in better), default=0.0)
    enough = [width.positions for width in better if width.sharpe >= NEARLY_BEST * best]
    return replace(
        forecast,
        by_positions=tuple(widths[positions][0] for positions in sorted(widths)),
        wider=_within_reach(forecaster, min(enough), mix) if enough else None,
    )


def _is_better(forecaster: Forecaster, other: Mix, mix: Mix) -> bool:
    if len(other.members) <= forecaster.settings.positions:
        return False
    theirs, ours = forecaster.draws(other), forecaster.draws(mix)
    return bool(
        forecaster.deployed_fraction(other)
        and theirs.mean() > (1 + CLEAR_GAIN) * ours.mean()
        and np.mean((theirs > ours)[theirs != ours]) >= CLEAR_ODDS
    )


def _within_reach(forecaster: Forecaster, positions: int, mix: Mix) -> Width | None:
    """What that `max_positions` really gives, with the user's capital and limits."""
    settings = forecaster.settings.with_positions(positions)
    wider = allocate(forecaster.candidates, settings, forecaster).mix
    if not _is_better(forecaster, wider, mix):
        return None
    if len(wider.members) < NEARLY_BEST * positions:
        return _within_reach(forecaster, len(wider.members), mix)
    return replace(forecaster.width(wider), positions=positions)
