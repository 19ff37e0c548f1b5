"""A result as a notebook shows it: a few sentences and a table, in the notebook's own theme."""

from typing import Any

from edgesieve.reports.document import render
from edgesieve.reports.plots import plot

__all__ = ["html", "plot"]


def html(result: Any) -> str:
    """The template has a macro for each kind of result."""
    return render("notebook", result=result, kind=type(result).__name__)
