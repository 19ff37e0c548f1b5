"""A Prefect server to talk to: the user's, or one on loopback for as long as it is needed."""

import importlib
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import urlsplit

from edgesieve.errors import EdgesieveError

logger = logging.getLogger(__name__)

SECONDS_FOR_LAST_EVENTS = 0.5


@contextmanager
def connected(*, ui_port: int | None = None, meanwhile: Sequence[str] = ()) -> Iterator[str]:
    """Make a server Prefect's current one, and yield its API's address.

    Unless Prefect's settings name a server, this starts one: a temporary one or, given `ui_port`
    (0 for any), one with a UI and a scheduler. The modules in `meanwhile` load while it starts.
    """
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    if url := get_current_settings().api.url:
        check(url, "Start it, or unset PREFECT_API_URL and edgesieve starts one of its own.")
        try:
            yield url
        finally:
            _drain()
        return
    with _own_server(ui_port, meanwhile) as url, temporary_settings({PREFECT_API_URL: url}):
        try:
            yield url
        finally:
            _drain()
            time.sleep(SECONDS_FOR_LAST_EVENTS)  # the server records the tasks from them


def check(url: str, remedy: str) -> None:
    """Fail with a plain message unless the current server answers."""
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        fault = client.api_healthcheck()
    if fault:
        place = urlsplit(url).netloc.rpartition("@")[2]
        raise EdgesieveError(f"No Prefect server answers at {place}. {remedy}")


@contextmanager
def _own_server(ui_port: int | None, meanwhile: Sequence[str]) -> Iterator[str]:
    from prefect.settings import get_current_settings

    logger.info("Starting a Prefect server")
    current = get_current_settings()
    defaults = {"PREFECT_SERVER_UI_STATIC_DIRECTORY": str(current.home / "ui")}
    mode = ["temporary", "0"] if ui_port is None else ["full", str(ui_port)]
    # A proxy named in the environment must not be sent the traffic to this machine's own server.
    os.environ["no_proxy"] = f"{os.getenv('no_proxy') or os.getenv('NO_PROXY', '')},127.0.0.1"
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "edgesieve.flows.host", *mode],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=defaults | os.environ | current.to_environment_variables(exclude_unset=True),
            start_new_session=True,  # Ctrl-C must leave it up until the run's end is recorded
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        ) as server,
    ):
        for module in meanwhile:
            importlib.import_module(module)
        assert server.stdout
        port = next((int(line) for line in server.stdout if line.strip().isdigit()), None)
        if port is None:
            log.seek(0)
            cause = log.read().decode(errors="replace").strip().splitlines()[-5:]
            raise EdgesieveError("\n".join(["The Prefect server did not start:", *cause]))
        yield f"http://127.0.0.1:{port}/api"


def _drain() -> None:
    """Send the records that Prefect still holds; at exit it would drop them, noisily."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)
