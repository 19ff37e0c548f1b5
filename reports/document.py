"""From results to the two files."""

from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2

from edgesieve import __version__, text
from edgesieve.reports import audit, formats, history, sizing
from edgesieve.reports.pdf import lay_out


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
    own = (formats.shorten, formats.money, formats.day, formats.month)
    templates.filters |= {function.__name__: function for function in (*filters, *own)}
    templates.globals["version"] = __version__
    templates.globals["draw"] = SimpleNamespace(audit=audit, history=history, sizing=sizing)
    return templates


def publish(name: str, folder: Path, **context: Any) -> Path:
    html = environment().get_template(f"{name}.html.j2").render(context)
    document = lay_out(html)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.html").write_text(html, encoding="utf-8")
    document.write_pdf(folder / f"{name}.pdf")
    return folder / f"{name}.pdf"
