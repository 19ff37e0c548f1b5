"""The report, as one self-contained HTML file and a PDF. It displays numbers and computes none.

Matplotlib, Jinja2 and WeasyPrint load only when a report is written.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgesieve.reports.pdf import require_pdf

if TYPE_CHECKING:
    from edgesieve.replay import Replay
    from edgesieve.result import Selection
    from edgesieve.universe import Source

WORKBOOK = "report.xlsx"

__all__ = ["WORKBOOK", "require_pdf", "write_replay_report", "write_report"]


def write_report(
    selection: "Selection",
    folder: str | Path,
    *,
    history: Any = None,
    audit: Any = None,
    replay: "Replay | None" = None,
    sources: Sequence["Source"] = (),
    pdf: bool = True,
    draft: bool = False,
) -> Path:
    """Write `report.pdf`, `report.html` and the workbook into the folder.

    Returns the PDF's path or, with `pdf=False`, the HTML's. A draft is marked as one on each page.
    """
    from edgesieve.reports.document import publish
    from edgesieve.reports.views.report import Report
    from edgesieve.reports.workbook import write_workbook

    report = Report(selection, history, audit or selection.audit, replay, sources, draft)
    path = publish(report, Path(folder), pdf=pdf)
    write_workbook(report, path.with_name(WORKBOOK))
    return path


def write_replay_report(replay: "Replay", folder: str | Path, *, pdf: bool = True) -> Path:
    """Write `replay.html` and `replay.pdf`. Returns the PDF's path or, without it, the HTML's."""
    from edgesieve.reports.document import publish_replay

    return publish_replay(replay, Path(folder), pdf=pdf)
