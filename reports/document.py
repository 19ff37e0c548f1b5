"""From results to the two files."""

from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from edgesieve import __version__, text, universe
from edgesieve.forecast import verdict
from edgesieve.portfolio import reasons
from edgesieve.replay import outcome
from edgesieve.reports import formats, sizing, views
from edgesieve.reports.charts import audit, history, replay, vector
from edgesieve.reports.charts import selection as figures
from edgesieve.reports.pdf import lay_out
from edgesieve.result import Selection
from edgesieve.runs.changes import VERBS
from edgesieve.scoring import composite, evidence, screen


class Fit(NamedTuple):
    """How much page one shows. What it leaves out stands in later sections."""

    rows: int
    warnings: int
    chart: bool
    points: float  # the font size


# From the roomiest to the tightest.
FITS = (
    Fit(16, 4, True, 8.4),
    Fit(16, 4, False, 8.0),
    Fit(16, 3, False, 7.4),
    Fit(10, 2, False, 7.4),
    Fit(7, 2, False, 7.0),
    Fit(4, 1, False, 6.4),
    Fit(2, 1, False, 5.0),
    Fit(1, 1, False, 3.0),
)


@cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (text.number, text.percent, text.count, text.listing)
    names = (formats.shorten, formats.clip, formats.file_name)
    own = (*names, formats.chance, formats.money, formats.units, formats.day, formats.month)
    templates.filters |= {function.__name__: function for function in (*filters, *own)}
    templates.globals |= {
        "version": __version__,
        "fonts": vector.FONTS,
        "VERBS": VERBS,
        **{name: getattr(vector, name) for name in ("svg", "Size", "FULL", "HALF", "THIRD")},
        "views": views,
        "draw": SimpleNamespace(
            audit=audit, history=history, sizing=sizing, selection=figures, replay=replay
        ),
        # The text quotes cut-offs from the modules that apply them.
        "rules": SimpleNamespace(
            evidence=evidence,
            reasons=reasons,
            replay=outcome,
            score=composite,
            screen=screen,
            universe=universe,
            verdict=verdict,
        ),
    }
    return templates


def render(name: str, **context: Any) -> str:
    return environment().get_template(f"{name}.html.j2").render(context)


def selection_html(selection: Selection, pdf: bool = True, **parts: Any) -> str:
    """Page one is laid out alone, ever more tightly, until it is one page."""
    parts = {"draft": False, "history": None, "audit": None, "replay": None, "sources": ()} | parts
    for fit in FITS:
        first = Markup(render("decision", selection=selection, fit=fit, **parts))
        if not pdf or len(lay_out(render("base", first=first)).pages) == 1:
            break
    return render("report", selection=selection, first=first, **parts)


def publish(html: str, folder: Path, name: str, pdf: bool = True) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.html").write_text(html, encoding="utf-8")
    if not pdf:
        return folder / f"{name}.html"
    lay_out(html).write_pdf(folder / f"{name}.pdf")
    return folder / f"{name}.pdf"
