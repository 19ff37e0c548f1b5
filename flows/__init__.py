"""The Prefect flow and the service around it. Importing this package does not load Prefect."""

import importlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import edgesieve.tasks  # noqa: F401  (turns Prefect's usage reporting off)

if TYPE_CHECKING:
    from edgesieve.flows.selection import Outcome


def run(
    inputs: Any = None, *, config: str | Path | None = None, send: bool = True, **given: Any
) -> "Outcome":
    """What `edgesieve run` does: select, save a run folder, and email it unless `send` is false.

    `inputs` is a path or several. Keywords are settings, and override those in the `config` file.
    Bad data or settings raise `InputError` before Prefect is loaded. If the run is saved but not
    delivered, the outcome's `undelivered` says why.
    """
    from edgesieve.runs.load import load
    from edgesieve.settings import load_settings

    given = {
        name: value for name, value in ({"inputs": inputs} | given).items() if value is not None
    }
    loaded = load(load_settings(config, **given))
    from edgesieve.flows.server import connected

    with connected(meanwhile=_load):
        from edgesieve.flows.selection import run_on

        shown = json.loads(json.dumps(given, default=str))
        shown.pop("email", None)
        return run_on(loaded, str(config) if config else None, shown, send)


def _load() -> None:
    """The slow imports, which cost nothing while the server is starting."""
    from edgesieve.reports import require_pdf

    require_pdf()
    for module in ("edgesieve.flows.selection", "edgesieve.reports.document"):
        importlib.import_module(module)


def quieten() -> None:
    """Keep Prefect's log off the terminal, unless the user set its level. The UI still has it."""
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
