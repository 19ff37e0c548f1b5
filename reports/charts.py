"""What every chart shares: the palette, the sizes and the way to inline SVG.

    @chart(HALF)
    def weights(axes: Axes, history: History) -> None:
        axes.plot(..., color=ACCENT, label=label(name))
        percent_axis(axes.yaxis)
        legend(axes)

A template calls `weights(history)` and gets markup. Titles belong in the template, not the chart.
"""

import io
import threading
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec

import numpy as np
from markupsafe import Markup
from matplotlib import rcsetup, style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from edgesieve.reports.formats import brief, shorten
from edgesieve.reports.vector import inline

# The stylesheet has the same colours.
INK, MUTED, GREY, RULE = "#1b2430", "#5f6b7a", "#a9b2bd", "#e3e7ec"
ACCENT, SOFT, TINT = "#17456e", "#6f9cc4", "#dce8f3"
GOOD, WARN, BAD = "#1f7a5c", "#b7791f", "#b23a3a"
SERIES = (ACCENT, WARN, GOOD, SOFT, "#7a5c99", BAD, MUTED, "#8a9a3b")


class Size(NamedTuple):
    """In points, with the margins that hold tick labels, axis labels and the legend."""

    width: float
    height: float
    left: float = 36
    bottom: float = 28
    top: float = 16
    right: float = 8


FULL, HALF, THIRD = Size(504, 150), Size(243, 150), Size(158, 135, left=30)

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
_Arguments = ParamSpec("_Arguments")


def chart(
    size: Size,
) -> Callable[[Callable[Concatenate[Axes, _Arguments], None]], Callable[_Arguments, Markup]]:
    """Turn a function that draws on axes into one that returns SVG."""

    def decorate(
        draw: Callable[Concatenate[Axes, _Arguments], None],
    ) -> Callable[_Arguments, Markup]:
        @wraps(draw)
        def drawn(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Markup:
            return svg(size, lambda axes: draw(axes, *args, **kwargs))

        return drawn

    return decorate


def svg(size: Size, draw: Callable[[Axes], None]) -> Markup:
    """The same drawing gives the same text, whatever the user's own Matplotlib settings."""
    width, height, left, bottom, top, right = size
    with _DRAWING, style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the page picks the fonts
        figure = Figure((width / 72, height / 72))
        inner = (width - left - right) / width, (height - bottom - top) / height
        axes = figure.add_axes((left / width, bottom / height, *inner))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(_ticks())
        draw(axes)
        text = io.StringIO()
        FigureCanvasSVG(figure).print_svg(text)  # type: ignore[no-untyped-call]
    return inline(text.getvalue())


def _ticks() -> MaxNLocator:
    return MaxNLocator(5, steps=[1, 2, 5, 10])


def label(name: str, width: int = 24) -> str:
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


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, **look: Any) -> None:
    """A scatter as one line of tiny strokes with round ends, for the same reason."""
    across = np.add.outer(x, [0, 1e-5 * np.ptp(np.asarray(x)) + 1e-9, np.nan]).ravel()
    axes.plot(across, np.repeat(y, 3), lw=1.9, solid_capstyle="round", **look)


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
