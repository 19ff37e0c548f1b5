"""A Prefect server to talk to: the user's, or one on loopback for as long as it is needed."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx
from prefect.exceptions import PrefectException
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    get_current_settings,
    temporary_settings,
)

from edgesieve.errors import EdgesieveError
from edgesieve.flows.own_server import OwnServer, launched, login_file, read_login
from edgesieve.settings.operation import THIS_MACHINE

SECONDS_FOR_LAST_EVENTS = 0.5
API_FAULTS = (httpx.HTTPError, PrefectException)


@contextmanager
def connected(
    started: OwnServer | None = None,
    *,
    ui_port: int | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> Iterator[str]:
    """Make a server Prefect's current one, and yield its API's address.

    Unless Prefect's settings name a server, it is the one that the caller has `started`, or a new
    one; see `launched` for `ui_port`. `meanwhile` is called while it starts.
    """
    api = get_current_settings().api
    with ExitStack() as stack:
        if url := api.url:
            if started:
                started.process.kill()
            local = urlsplit(url).hostname in THIS_MACHINE and not api.auth_string
            stack.enter_context(using(url, read_login(login_file()) if local else None))
            _check(url)
            meanwhile()
        else:
            if not started:
                (started := stack.enter_context(launched(ui_port))).start()
            meanwhile()
            stack.enter_context(using(url := started.wait(), started.login))
            stack.callback(time.sleep, SECONDS_FOR_LAST_EVENTS)  # it records the tasks from them
        stack.callback(drain)
        yield url


def using(url: str, login: str | None) -> AbstractContextManager[Any]:
    """Without a `login`, the one in Prefect's settings stands."""
    # A proxy named in the environment must not be sent the traffic to this machine's own server.
    exempt = os.getenv("no_proxy") or os.getenv("NO_PROXY", "")
    if exempt != "*" and "127.0.0.1" not in exempt.split(","):
        os.environ["no_proxy"] = f"{exempt},127.0.0.1".lstrip(",")
    return temporary_settings(
        {PREFECT_API_URL: url, **({PREFECT_API_AUTH_STRING: login} if login else {})}
    )


def _check(url: str) -> None:
    from prefect.client.orchestration import get_client

    place = urlsplit(url).netloc.rpartition("@")[2]
    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except API_FAULTS as fault:
        if isinstance(fault, httpx.HTTPStatusError) and fault.response.status_code in (401, 403):
            raise EdgesieveError(
                f"The Prefect server at {place} refused the login. Give its user:password in "
                "PREFECT_API_AUTH_STRING."
            ) from None
        raise EdgesieveError(
            f"No Prefect server answers at {place}. Start it, or unset PREFECT_API_URL and "
            "edgesieve starts one of its own."
        ) from None


def drain() -> None:
    """Send the records that Prefect still holds; at exit it would drop them, noisily."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (APILogWorker, EventsWorker):  # each would warn that it is still sending
        logging.getLogger(worker.__name__).setLevel(logging.ERROR)
        worker.drain_all(timeout=10)
