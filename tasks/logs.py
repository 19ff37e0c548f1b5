"""What the stages log, sent on to the page of their task or flow run in Prefect's UI."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from prefect.context import FlowRunContext, TaskRunContext
from prefect.logging.handlers import APILogHandler

_logger, _handler = logging.getLogger("edgesieve"), APILogHandler()
_handler.addFilter(lambda _: bool(TaskRunContext.get() or FlowRunContext.get()))


def forward() -> None:
    _logger.addHandler(_handler)
    if not _logger.isEnabledFor(logging.INFO):
        _logger.setLevel(logging.INFO)


@contextmanager
def forwarded() -> Iterator[None]:
    """Leaves the logging of the program that called the flow as it was."""
    level = _logger.level
    forward()
    try:
        yield
    finally:
        _logger.removeHandler(_handler)
        _logger.setLevel(level)
