"""Progress on standard error, once a command has run long enough to need it."""

import logging
import sys
import time
from contextlib import AbstractContextManager

from edgesieve.api.progress import listening

QUIET_SECONDS = 2.0
SECONDS_BETWEEN_LINES = 0.5


class _Progress(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.started = time.monotonic()
        self.next_line = self.started + QUIET_SECONDS

    def emit(self, record: logging.LogRecord) -> None:
        now = time.monotonic()
        if record.levelno > logging.INFO:
            print(f"edgesieve: {record.getMessage()}", file=sys.stderr)
        elif now >= self.next_line:
            self.next_line = now + SECONDS_BETWEEN_LINES
            print(f"[{now - self.started:4.0f} s] {record.getMessage()}", file=sys.stderr)


def show_progress() -> AbstractContextManager[None]:
    """Show what the stages log under `edgesieve`: warnings at once, progress when slow."""
    return listening(_Progress())
