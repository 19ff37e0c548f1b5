"""A Prefect server to talk to: the user's, or one on loopback for as long as it is needed."""

import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Any
from urllib.parse import urlsplit

import httpx
from prefect.exceptions import PrefectException
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from edgesieve.errors import EdgesieveError
from edgesieve.settings.operation import PASSWORD_VARIABLE

logger = logging.getLogger(__name__)

SECONDS_FOR_LAST_EVENTS = 0.5
API_FAULTS = (httpx.HTTPError, PrefectException)
REMEDY = "Check that its database, by default in PREFECT_HOME (~/.prefect), is sound and has room."


@contextmanager
def connected(
    *, ui_port: int | None = None, meanwhile: Callable[[], None] = lambda: None
) -> Iterator[str]:
    """Make a server Prefect's current one, and yield its API's address.

    Unless Prefect's settings name a server, this starts one: a temporary one or, given `ui_port`
    (0 for any), one with a UI and a scheduler. `meanwhile` is called while it starts.
    """
    if url := get_current_settings().api.url:
        _check(url)
        meanwhile()
        try:
            yield url
        finally:
            _drain()
        return
    with _own_server(ui_port, meanwhile) as url, using(url):
        try:
            yield url
        finally:
            _drain()
            time.sleep(SECONDS_FOR_LAST_EVENTS)  # the server records the tasks from them


def using(url: str) -> AbstractContextManager[Any]:
    # A proxy named in the environment must not be sent the traffic to this machine's own server.
    exempt = os.getenv("no_proxy") or os.getenv("NO_PROXY", "")
    if exempt != "*" and "127.0.0.1" not in exempt.split(","):
        os.environ["no_proxy"] = f"{exempt},127.0.0.1".lstrip(",")
    return temporary_settings({PREFECT_API_URL: url})


def child(
    module: str, *arguments: str, log: IO[bytes] | None = None, **variables: str
) -> subprocess.Popen[bytes]:
    """Run a module with Prefect's current settings. It must stop when its input closes."""
    settings = get_current_settings().to_environment_variables(exclude_unset=True)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=os.environ | settings | variables,
        start_new_session=True,  # Ctrl-C must leave it up until the run's end is recorded
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _check(url: str) -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        fault = client.api_healthcheck()
    if fault:
        raise EdgesieveError(
            f"No Prefect server answers at {urlsplit(url).netloc.rpartition('@')[2]}. Start it, "
            "or unset PREFECT_API_URL and edgesieve starts one of its own."
        )


@contextmanager
def _own_server(ui_port: int | None, meanwhile: Callable[[], None]) -> Iterator[str]:
    logger.info("Starting a Prefect server")
    mode = ["temporary", "0"] if ui_port is None else ["full", str(ui_port)]
    with (
        tempfile.TemporaryFile() as log,
        child("edgesieve.flows.host", *mode, log=log, **{PASSWORD_VARIABLE: ""}) as server,
    ):
        meanwhile()
        assert server.stdout
        port = next((int(line) for line in server.stdout if line.strip().isdigit()), None)
        if port is None:
            log.seek(0)
            raise EdgesieveError(f"The Prefect server did not start. {_cause(log.read())}")
        yield f"http://127.0.0.1:{port}/api"


def _cause(log: bytes) -> str:
    """The last exception in the server's log, or else its last word."""
    text = log.decode(errors="replace").strip()
    if raised := re.findall(r"(?m)^[\w.]+(?:Error|Exception): .*", text):
        return f"{raised[-1].rstrip('.')}. {REMEDY}"
    return text.rpartition("\n")[2] or REMEDY


def _drain() -> None:
    """Send the records that Prefect still holds; at exit it would drop them, noisily."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)
