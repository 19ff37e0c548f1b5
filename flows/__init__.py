"""The Prefect flows and the service around them. Importing this package does not load Prefect."""

import importlib
import json
import os
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import edgesieve.tasks  # noqa: F401  (turns Prefect's usage reporting off)

if TYPE_CHECKING:
    from edgesieve.flows.selection import Outcome

SLOW_IMPORTS = (
    "edgesieve.flows.selection",
    "edgesieve.reports.document",
    "edgesieve.reports.views.report",
    "edgesieve.reports.workbook",
    "fastapi.encoders",  # Prefect loads this and the next as a flow starts
    "prefect.utilities.visualization",
)


def run(
    inputs: Any = None,
    *,
    config: str | Path | None = None,
    send: bool = True,
    draft: bool = False,
    **given: Any,
) -> "Outcome":
    """What `edgesieve run` does: select, save a run folder, and email it unless `send` is false.

    `inputs` is a path or several. Keywords are settings, and override those in the `config` file.
    A `draft` is a full report that is not advice: never the latest run, emailed or counted.
    Bad data or settings raise `InputError` before Prefect is loaded. If the run is saved but not
    delivered, the outcome's `undelivered` says why.
    """
    from edgesieve.flows.own_server import launched
    from edgesieve.settings import load_settings

    given = {
        name: value for name, value in ({"inputs": inputs} | given).items() if value is not None
    }
    with nullcontext() if os.getenv("PREFECT_API_URL") else launched() as server:
        from edgesieve.runs.load import load

        settings = load_settings(config, **given)
        loaded = load(settings, draft=draft, email=bool(send and settings.email))
        if server:
            server.start()
        from edgesieve.flows.server import connected

        with connected(server, meanwhile=partial(_prepare, settings.pdf)):
            from edgesieve.flows.selection import run_on

            shown = json.loads(json.dumps(given, default=str))
            shown.pop("email", None)
            return run_on(loaded, str(config) if config else None, shown, send)


def _prepare(pdf: bool) -> None:
    """The slow imports, which cost nothing while the server is starting."""
    from edgesieve.reports import require_pdf

    if pdf:
        require_pdf()
    for module in SLOW_IMPORTS:
        importlib.import_module(module)


def quieten() -> None:
    """Keep Prefect's log off the terminal, unless the user set its level. The UI still has it."""
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
