"""What the stages log, as progress: in a notebook, one line that goes when the work is done."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_UPDATES = 0.5

_logger = logging.getLogger("edgesieve")


@contextmanager
def listening(handler: logging.Handler) -> Iterator[None]:
    """Send all that the stages log to this handler, and nowhere above it."""
    level, propagate = _logger.level, _logger.propagate
    _logger.setLevel(logging.INFO)
    _logger.propagate = False
    _logger.addHandler(handler)
    try:
        yield
    finally:
        _logger.removeHandler(handler)
        _logger.setLevel(level)
        _logger.propagate = propagate


@contextmanager
def notebook_progress() -> Iterator[None]:
    """Does nothing outside a Jupyter kernel, or where the user has set the log's level."""
    ipython = sys.modules.get("IPython")
    in_kernel = ipython and hasattr(ipython.get_ipython(), "kernel")
    if not in_kernel or _logger.level or _logger.isEnabledFor(logging.INFO):
        yield
        return
    latest, done = _Latest(), threading.Event()
    ticker = threading.Thread(target=_tick, args=(latest, done), daemon=True)
    ticker.start()
    try:
        with listening(latest):
            yield
    finally:
        done.set()
        ticker.join()


class _Latest(logging.Handler):
    """Keeps the last message. A replay's count of decisions outranks the stages within each."""

    message, replaying = "Reading the data", False

    def emit(self, record: logging.LogRecord) -> None:
        of_replay = record.name.startswith("edgesieve.replay")
        if record.levelno > logging.INFO:
            logging.getLogger().handle(record)
        elif of_replay or not self.replaying:
            self.message, self.replaying = record.getMessage(), of_replay


def _tick(latest: _Latest, done: threading.Event) -> None:
    started = time.monotonic()
    if done.wait(QUIET_SECONDS):
        return

    def line() -> dict[str, Any]:
        return {"text/plain": f"[{time.monotonic() - started:.0f} s] {latest.message}"}

    shown = sys.modules["IPython.display"].display(line(), raw=True, display_id=True)
    while not done.wait(SECONDS_BETWEEN_UPDATES):
        shown.update(line(), raw=True)
    shown.update({"text/plain": ""}, raw=True)
