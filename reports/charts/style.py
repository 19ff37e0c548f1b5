"""What every chart shares: the palette, the look and the kinds of axis."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import rcsetup, style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import LogLocator
from numpy.typing import ArrayLike

from edgesieve.arrays import Floats, Ints
from edgesieve.reports.formats import brief, shorten

# The stylesheet has the same colours.
INK, MUTED, GREY, RULE = "#1b2430", "#5f6b7a", "#a9b2bd", "#e3e7ec"
ACCENT, SOFT, TINT = "#17456e", "#6f9cc4", "#dce8f3"
GOOD, WARN, BAD = "#1f7a5c", "#b7791f", "#b23a3a"
SERIES = (ACCENT, WARN, GOOD, SOFT, "#7a5c99", BAD, MUTED, "#8a9a3b")


STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "edgesieve",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 7,
    "axes.prop_cycle": rcsetup.cycler(color=SERIES),
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.labelcolor": MUTED,
    "axes.labelpad": 3,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.facecolor": "none",
    "axes.formatter.useoffset": False,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    "figure.facecolor": "none",
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0,
    "patch.linewidth": 0,
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
    **{f"{axis}tick.minor.size": 0 for axis in "xy"},
}

_DRAWING = threading.RLock()  # Matplotlib's settings are global


@contextmanager
def styled() -> Iterator[None]:
    """The report's look, whatever the user's own Matplotlib settings."""
    with _DRAWING, style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the page picks the fonts
        yield


def label(name: str, width: int = 40) -> str:
    """A user's name for a tick or a legend. Matplotlib would drop one that starts with `_`."""
    return shorten(name, width).replace("_", "\N{ZERO WIDTH SPACE}_", name.startswith("_"))


def legend(axes: Axes, columns: int = 6) -> None:
    """Above the plot."""
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1.02),
        ncols=columns,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        handlelength=1.3,
        handletextpad=0.5,
        columnspacing=1.0,
        labelcolor=MUTED,
    )


def bars(axes: Axes, rows: ArrayLike, lengths: ArrayLike, **look: Any) -> None:
    """Horizontal bars as one shape, which is drawn many times faster than a patch for each."""
    corners = np.add.outer(rows, [-0.33, -0.33, 0.33, 0.33]).ravel()
    shape = axes.fill(np.outer(np.asarray(lengths), [0, 1, 1, 0]).ravel(), corners, **look)
    shape[0].sticky_edges.x.append(0)


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, lw: float = 1.9, **look: Any) -> None:
    """A scatter as one line of tiny strokes with round ends, which prints many times faster."""
    x, y = np.asarray(x), np.asarray(y)
    across = np.add.outer(x, [0, 1e-5 * np.ptp(x) + 1e-4 * np.abs(x).max() + 1e-9, np.nan]).ravel()
    axes.plot(across, np.repeat(y, 3), lw=lw, solid_capstyle="round", **look)


def growth_axis(axes: Axes, growth: ArrayLike) -> None:
    """For the growth of 1: a log scale where a linear one would hide the early years."""
    low, high = np.min(growth), np.max(growth)
    if low > 0 and high > 8 * low:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
        axes.minorticks_off()
    money_axis(axes.yaxis)


def percent_axis(axis: Axis) -> None:
    axis.set_major_formatter(lambda value, _: f"{brief(100 * value)}%")


def money_axis(axis: Axis) -> None:
    axis.set_major_formatter(lambda value, _: brief(value))


def date_axis(axis: Axis) -> None:
    most = 8 if axis.axes.bbox.width > 500 else 5  # pixels: only a full-width chart has more
    locator = AutoDateLocator(minticks=2, maxticks=most)  # type: ignore[no-untyped-call]
    axis.set_major_locator(locator)
    formats = ["%Y", "%b %Y", "%d %b", "%d %b", "%d %b", "%d %b"]
    axis.set_major_formatter(
        ConciseDateFormatter(locator, formats=formats, show_offset=False)  # type: ignore[no-untyped-call]
    )


def outline(series: Floats, spans: int = 250) -> Ints:
    """The places that keep a long curve's look: its ends, and each span's low and high."""
    parts = np.array_split(np.arange(len(series)), min(spans, len(series)))
    extremes = [part[[series[part].argmin(), series[part].argmax()]] for part in parts]
    return np.unique(np.concatenate([[0, len(series) - 1], *extremes]))
