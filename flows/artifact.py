"""The result, as the flow run's page in Prefect shows it."""

import logging
import re

from prefect.artifacts import create_markdown_artifact

from edgesieve.flows.server import API_FAULTS
from edgesieve.result import Selection
from edgesieve.runs.folder import Run
from edgesieve.text import number, percent, printable

logger = logging.getLogger(__name__)

ROWS, WARNINGS = 25, 8
FIGURES = {"sharpe": "Sharpe", "dsr": "DSR", "stability": "Stability", "score": "Score"}


def _text(text: str) -> str:
    """Markdown that shows the text as it is: no tag, link, formula or table cell comes of it."""
    return re.sub(
        r"[&<>\\`*_~|$@\[\]#!]|:(?=/)|(?<=www)\.", lambda m: f"&#{ord(m[0])};", printable(text)
    )


def markdown(selection: Selection, run: Run) -> str:
    shown = selection.strategies.head(max(ROWS, len(selection.holdings)))
    rows = [["Strategy", "Tier", "Weight", *FIGURES.values(), "Reason"]]
    rows += [["---", "---", *["---:"] * (1 + len(FIGURES)), "---"]]
    rows += [
        [_text(row["strategy"]), row["tier"], percent(row["weight"], 1)]
        + [number(row[column]) for column in FIGURES]
        + [_text(row["reason"])]
        for row in shown.iter_rows(named=True)
    ]
    paragraphs = [
        f"# Selection as of {selection.as_of}",
        f"**{_text(selection.headline)}**",
        _text(f"{selection.forecast_in_words} {selection.pbo_in_words}"),
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        *(f"Warning: {_text(finding.message)}" for finding in selection.warnings[:WARNINGS]),
        f"Report: {_text(str(run.report.absolute()))}",
    ]
    return "\n\n".join(paragraphs)


def show(selection: Selection, run: Run) -> None:
    """The run is saved by now, and a fault here must not hold up its email."""
    try:
        create_markdown_artifact(markdown(selection, run), key="edgesieve-selection")
    except API_FAULTS:
        logger.warning("Run %s is saved, but Prefect could not store its artifact", run.id)
