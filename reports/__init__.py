"""The report, as one self-contained HTML file and a PDF. It displays numbers and computes none.

Matplotlib, Jinja2 and WeasyPrint load only when a report is written.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgesieve.reports.pdf import require_pdf

if TYPE_CHECKING:
    from edgesieve.result import Selection
    from edgesieve.universe import Source

__all__ = ["require_pdf", "write_report"]


def write_report(
    selection: "Selection",
    folder: str | Path,
    *,
    history: Any = None,
    audit: Any = None,
    replay: Any = None,
    sources: Sequence["Source"] = (),
) -> Path:
    """Write `report.html` and `report.pdf` into the folder, and return the PDF's path."""
    from edgesieve.reports.document import publish

    parts = {"history": history, "audit": audit, "replay": replay, "sources": sources}
    return publish("report", Path(folder), selection=selection, **parts)
