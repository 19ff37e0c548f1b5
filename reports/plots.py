"""A result's main charts on one Matplotlib figure. The charts themselves are the report's."""

import io
from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from edgesieve.audit.research import Audit
from edgesieve.replay import Replay
from edgesieve.reports.charts import audit as audit_charts
from edgesieve.reports.charts import replay as replay_charts
from edgesieve.reports.charts import selection as charts
from edgesieve.reports.charts import style
from edgesieve.reports.names import ShortNames
from edgesieve.result import Selection
from edgesieve.scoring.chart_data import cross_validation
from edgesieve.stats.cscv import Overfitting
from edgesieve.text import count, percent

WIDTH, ROW_HEIGHT, DPI = 7.6, 2.3, 130  # inches
FEWEST_ROWS, MOST_ROWS = 12, 30  # strategies
MOST_SURFACES = 3
TITLE: dict[str, Any] = {"loc": "left", "size": 8, "weight": "bold"}
ABOVE_LEGEND = 16  # points


class Plot(Figure):
    """Keeps its look whenever it is drawn, and shows in a notebook without pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        with style.styled():
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=DPI)
        return picture.getvalue()


def plot(result: Any, figure: Figure | None = None) -> Figure:
    with style.styled():
        figure = figure or Plot(dpi=DPI)
        figure.set_layout_engine("constrained", hspace=0.06, wspace=0.04)
        figure.set_facecolor("white")
        _draw(result, figure)
    return figure


@singledispatch
def _draw(result: Any, figure: Figure) -> None:
    raise TypeError(f"A {type(result).__name__} has no plot.")


@_draw.register
def _selection(selection: Selection, figure: Figure) -> None:
    scored = selection.strategies.drop_nulls("rank")
    leaders = scored.head(min(max(len(selection.holdings), FEWEST_ROWS), MOST_ROWS))
    forecast, record = selection.forecast, selection.mix_record
    heights = [0.9 + 0.15 * len(leaders), *([ROW_HEIGHT, 0.8] if forecast and record else [])]
    figure.set_size_inches(WIDTH, sum(heights))
    first, *rest = figure.subfigures(len(heights), 1, squeeze=False, height_ratios=heights).flat
    weights, luck, stability = first.subplots(1, 3, width_ratios=[2, 3, 3])
    _chart(luck, f"{selection.ratio_name} against luck", charts.luck, leaders)
    luck.set_xlabel("Annual")
    _chart(stability, "How often each is chosen again", charts.stability, leaders)
    labels = dict(selection.universe.roster.select("strategy", "label").drop_nulls().rows())
    _weights(weights, leaders, ShortNames(leaders["strategy"], labels))
    weights.set_title("Weight", pad=ABOVE_LEGEND, **TITLE)
    unseen = len(selection.holdings) - len(leaders)
    others = f",\nwith {unseen:,} more not shown" if unseen > 0 else ""
    weights.set(ylim=luck.get_ylim(), xlabel=f"{percent(selection.deployed)} deployed{others}")
    if forecast and record:
        subject = "The portfolio" if selection.mix_is_held else "The best mix on offer"
        title = f"{subject}, fully deployed: its record, which flatters it"
        _chart(rest[0].subplots(), title, charts.equity, record, selection.unit)
        _chart(rest[1].subplots(), f"{selection.ratio_name} to expect", charts.promise, forecast)


def _weights(axes: Axes, leaders: pl.DataFrame, short: ShortNames) -> None:
    rows, weights = np.arange(len(leaders)), leaders["weight"].to_numpy()
    style.bars(axes, rows, weights)
    for row in np.flatnonzero(weights):
        axes.text(weights[row], float(row), f" {percent(weights[row])}", va="center")
    axes.set_yticks(rows, [short(name) for name in leaders["strategy"]], color=style.INK)
    axes.set(xlim=(0, 1.35 * weights.max() or 1), xticks=[])
    axes.grid(False)


@_draw.register
def _replay(replay: Replay, figure: Figure) -> None:
    figure.set_size_inches(WIDTH, 2.1 * ROW_HEIGHT)
    axes = figure.subplot_mosaic("EE;CA", height_ratios=[3, 2])
    _chart(axes["E"], "Growth of 1 out of sample, at constant risk", replay_charts.equity, replay)
    _chart(axes["C"], "Forecast against outcome", replay_charts.calibration, replay)
    axes["C"].set_ylabel(replay.basis.ratio_name.capitalize())
    _chart(axes["A"], "Capital deployed and turnover", replay_charts.activity, replay)


@_draw.register
def _audit(audit: Audit, figure: Figure) -> None:
    """A sweep's surface takes a whole row."""
    pair: list[tuple[Any, ...]] = [
        ("More trials raise the bar", audit_charts.counts, audit.counts),
        ("The strongest record against luck", audit_charts.luck, audit.best),
    ]
    if audit.backtests:
        pair.append(("Backtest against incubation", audit_charts.backtests, audit.backtests))
    rows = []
    for surface in audit.surfaces[:MOST_SURFACES]:
        title = f"Sharpe ratios of {count(surface.variants, 'variant')}"
        title += f" of {style.label(surface.label)}" * bool(surface.label)
        rows.append([(title, audit_charts.surface, surface)])
    rows += [pair[:2], *([pair[2:]] if pair[2:] else [])]
    figure.set_size_inches(WIDTH, 1.1 * ROW_HEIGHT * len(rows))
    for part, row in zip(figure.subfigures(len(rows), 1, squeeze=False).flat, rows, strict=True):
        for axes, chart in zip(part.subplots(1, len(row), squeeze=False)[0], row, strict=True):
            _chart(axes, *chart)


@_draw.register
def _overfitting(result: Overfitting, figure: Figure) -> None:
    splits = cross_validation(result, periods_per_year=1)
    figure.set_size_inches(WIDTH, 1.1 * ROW_HEIGHT)
    figure.supxlabel("Sharpe ratios are per period.", size="medium", color=style.MUTED)
    ranks, decay, dominance = figure.subplots(1, 3)
    _chart(ranks, f"Where the winner ranks: PBO {percent(result.pbo)}", charts.logits, splits)
    _chart(decay, "What the winner earns later", charts.degradation, splits)
    _chart(dominance, "Whether picking pays", charts.dominance, splits)


def _chart(axes: Axes, title: str, draw: Callable[..., None], *data: Any) -> None:
    draw(axes, *data)
    pad = ABOVE_LEGEND if axes.get_legend() else None
    axes.set_title(title[0].upper() + title[1:], pad=pad, **TITLE)
