"""A strategy's equity curve. A report has up to 2,000, so these are written without Matplotlib."""

import numpy as np
from markupsafe import Markup

from edgesieve.arrays import Dates, Floats
from edgesieve.portfolio.sheets import Band, Sheet
from edgesieve.reports.charts.style import ACCENT, BAD, GREY, MUTED, TINT
from edgesieve.reports.formats import brief, month

# In half points: the plot, and the room for labels to its left and beneath it.
WIDTH, HEIGHT, LEFT, BENEATH = 318, 116, 54, 20
# A longer backtest would crowd out what follows it.
BACKTEST_SHOWN = np.timedelta64(5 * 365, "D")
SAND = "#f6eedd"
LEAST_GROWTH = 1e-6

Shape = tuple[Dates, Floats, str]  # and how it is painted


def curve(sheet: Sheet, in_money: bool) -> Markup:
    """Growth is on a log scale. No text of the user's goes into it."""
    shapes, promised = _shapes(sheet), [_area(sheet.promised, SAND)] if sheet.promised else []
    days = np.concatenate([dates for dates, _, _ in (*promised, *shapes)]).astype(np.int64)
    equity = np.concatenate([values for _, values, _ in (*promised, *shapes)])
    heights = equity if in_money else np.log(np.maximum(equity, LEAST_GROWTH))
    own = slice(len(promised[0][0]) if promised else 0, None)  # a promise may run off the chart
    first, low, high = days.min(), heights[own].min(), heights[own].max()
    across = WIDTH / max(days.max() - first, 1)
    points = np.empty((len(days), 2), int)
    points[:, 0] = (days - first) * across
    points[:, 1] = 2 + (high - heights) * ((HEIGHT - 4) / (high - low or 1))
    figures, paths = list(map(str, points.ravel().tolist())), []
    for dates, _, paint in (*promised, *shapes):
        path, figures = figures[: 2 * len(dates)], figures[2 * len(dates) :]
        paths.append(f'<path d="M{" ".join(path)}" {paint}/>')
    today = LEFT + (sheet.dates[-1].astype(np.int64) - first) * across
    least, most = (
        f"{end:.{2 if in_money else 3}g}" for end in (equity[own].min(), equity[own].max())
    )
    labels = [
        (LEFT - 6, 11, brief(float(most))),
        (LEFT - 6, HEIGHT, brief(float(least))),
        (LEFT + 58, HEIGHT + 16, month(first.astype("datetime64[D]").item())),
        (int(min(max(today + 29, 180), LEFT + WIDTH)), HEIGHT + 16, month(sheet.dates[-1].item())),
    ]
    return Markup(
        f'<svg viewBox="0 0 {LEFT + WIDTH} {HEIGHT + BENEATH}" fill="{MUTED}" font-size="14" '
        f'font-family="Arial,sans-serif" text-anchor="end"><svg x="{LEFT}" width="{WIDTH}" '
        f'height="{HEIGHT}" fill="none" stroke-width="1.6" stroke-linejoin="round">'
        + "".join(paths)
        + "</svg>"
        + "".join(f'<text x="{x}" y="{y}">{text}</text>' for x, y, text in labels)
        + "</svg>"
    )


def _shapes(sheet: Sheet) -> list[Shape]:
    """The cone, the backtest, the incubation and the cut level, where there is one."""
    dates, start = sheet.dates, sheet.live_from
    end = sheet.expected.dates[-1] if sheet.expected else dates[-1]
    shapes = [_area(sheet.expected, TINT)] if sheet.expected else []
    first = 0
    if start:
        first = max(int(dates.searchsorted(dates[start] - BACKTEST_SHOWN)) - 1, 0)
        shapes += [(dates[first : start + 1], sheet.equity[first : start + 1], f'stroke="{GREY}"')]
    shapes += [(dates[start:], sheet.equity[start:], f'stroke="{ACCENT}"')]
    if sheet.cut_equity is not None:
        span = np.array([dates[-1] - (dates[-1] - dates[first]) // 5, end])
        shapes += [(span, np.full(2, sheet.cut_equity), f'stroke="{BAD}" stroke-dasharray="4 3"')]
    return shapes


def _area(band: Band, colour: str) -> Shape:
    dates = np.concatenate([band.dates, band.dates[::-1]])
    return dates, np.concatenate([band.low, band.high[::-1]]), f'fill="{colour}"'
