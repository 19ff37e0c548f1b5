"""From results to the HTML file and the PDF."""

import base64
import hashlib
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType, SimpleNamespace
from typing import Any

import jinja2
from markupsafe import Markup

from edgesieve import __version__, text
from edgesieve.forecast import verdict
from edgesieve.portfolio import reasons
from edgesieve.replay import Replay, outcome
from edgesieve.reports import charts, formats, views
from edgesieve.reports.charts import vector
from edgesieve.reports.pdf import lay_out, without_garbage_collection
from edgesieve.reports.views import decision
from edgesieve.reports.views.report import Report
from edgesieve.runs import changes
from edgesieve.scoring import composite, evidence

TEMPLATES = Path(__file__).with_name("templates")


@cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (text.number, text.percent, text.count, text.listing)
    names = (formats.shorten, formats.clip, formats.file_name)
    own = (*names, text.chance, formats.money, formats.day, formats.month)
    templates.filters |= {function.__name__: function for function in (*filters, *own)}
    script = (TEMPLATES / "table.js").read_text(encoding="utf-8")
    templates.globals |= {
        "version": __version__,
        "fonts": vector.FONTS,
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "views": _modules(views),
        "draw": _modules(charts),
        **{name: getattr(vector, name) for name in ("svg", "FULL", "HALF", "DATED", "THIRD")},
        # The text quotes cut-offs and labels from the modules that apply them.
        "rules": SimpleNamespace(
            changes=changes,
            evidence=evidence,
            reasons=reasons,
            replay=outcome,
            score=composite,
            verdict=verdict,
        ),
    }
    return templates


def _modules(package: ModuleType) -> SimpleNamespace:
    names = (module.name for module in iter_modules(package.__path__))
    return SimpleNamespace(**{name: import_module(f"{package.__name__}.{name}") for name in names})


def render(name: str, **context: Any) -> Markup:
    return Markup(environment().get_template(f"{name}.html.j2").render(context))


@without_garbage_collection()
def publish(report: Report, folder: Path, *, pdf: bool) -> Path:
    """The two files share their sections, so each chart is drawn once."""
    folder.mkdir(parents=True, exist_ok=True)
    parts = {name: render(name, report=report) for name in ("brief", "appendix")}
    first = render("decision", report=report, fit=decision.ON_SCREEN)
    page = render("report", report=report, first=first, screen=True, **parts)
    (folder / "report.html").write_text(page, encoding="utf-8")
    if not pdf:
        return folder / "report.html"
    page = render("report", report=report, first=_page_one(report), screen=False, **parts)
    lay_out(page).write_pdf(folder / "report.pdf")
    return folder / "report.pdf"


def _page_one(report: Report) -> Markup:
    """It is laid out alone, ever more tightly, until it is one page."""
    for fit in decision.fits(report):
        first = render("decision", report=report, fit=fit)
        if len(lay_out(render("base", first=first, screen=False)).pages) == 1:
            break
    return first


@without_garbage_collection()
def publish_replay(replay: Replay, folder: Path, *, pdf: bool) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    page = render("replay_report", replay=replay, screen=True)
    (folder / "replay.html").write_text(page, encoding="utf-8")
    if not pdf:
        return folder / "replay.html"
    lay_out(page).write_pdf(folder / "replay.pdf")
    return folder / "replay.pdf"
