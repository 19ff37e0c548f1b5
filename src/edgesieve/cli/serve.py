"""`edgesieve serve`: run the flow on a schedule, on a trigger and when data changes."""

import argparse
import signal
from datetime import datetime
from threading import Event

from edgesieve import flows
from edgesieve.cli.options import add_settings, config_file, given_settings, settings_from
from edgesieve.errors import InputError
from edgesieve.ingest.trials import require_trials
from edgesieve.reports import require_pdf
from edgesieve.runs.folder import check_destination
from edgesieve.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=4200, help="of Prefect's UI; 0 for any (default: 4200)"
    )
    parser.add_argument("--no-email", action="store_true", help="save the runs, but send nothing")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    require_trials(settings)
    if not settings.inputs:
        raise InputError("`inputs` is not set. Name the data in the settings file.")
    if not 0 <= arguments.port < 2**16:
        raise InputError(f"--port {arguments.port}: should be from 0 to 65535.")
    check_destination(settings.out)
    if settings.pdf:
        require_pdf()
    stop = Event()
    for name in (signal.SIGINT, getattr(signal, "SIGBREAK", signal.SIGTERM)):  # Windows has no TERM
        signal.signal(name, lambda *_: stop.set())
    flows.quieten()
    from edgesieve.flows.serve import Service

    parameters = {
        "config": config_file(arguments),
        "settings": given_settings(arguments),
        "send": not arguments.no_email,
    }
    Service(parameters, settings, arguments.port, stop, _say).run()
    _say("Stopped")
    return 0


def _say(text: str) -> None:
    lines = "\n  ".join(map(printable, text.splitlines()))
    print(f"{datetime.now():%Y-%m-%d %H:%M:%S} {lines}", flush=True)
