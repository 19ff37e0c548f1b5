"""Child processes that never outlive their parent, even one that was killed."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from typing import IO


def child(
    module: str, *arguments: str, variables: Mapping[str, str], output: IO[bytes] | None = None
) -> subprocess.Popen[bytes]:
    """Run a module that calls `follow_parent`. Closing its input stops it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if output else None,
        stderr=output,
        env={**os.environ, **variables},
        start_new_session=True,  # Ctrl-C must leave it up until the run's end is recorded
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def follow_parent(stop: Callable[[], object]) -> None:
    """Call `stop` from a thread once the parent has closed this process's input, or has died.

    On Windows, loading a library such as NumPy deadlocks while a thread waits on standard input.
    So the pipe moves to a descriptor that nothing else looks at.
    """
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        os.read(pipe, 1)
        stop()

    threading.Thread(target=wait, daemon=True).start()
