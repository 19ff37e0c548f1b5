"""A Prefect server of edgesieve's own, behind a login. This module does not load Prefect."""

import logging
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen
from typing import IO

from edgesieve.errors import EdgesieveError
from edgesieve.flows.child import child
from edgesieve.runs.files import make_folder, write_whole
from edgesieve.runs.folder import lock
from edgesieve.settings.operation import PASSWORD_VARIABLE

logger = logging.getLogger(__name__)

CHOSEN_LOGIN = "PREFECT_SERVER_API_AUTH_STRING"
REMEDY = "Check that its database, in PREFECT_HOME or ~/.edgesieve, is sound and has room."


def home() -> Path:
    """Not Prefect's default: a server upgrades its database, which locks older Prefects out."""
    return Path(os.getenv("PREFECT_HOME") or "~/.edgesieve").expanduser().absolute()


def login_file() -> Path:
    return home() / "edgesieve-login"


def read_login(path: Path) -> str | None:
    with suppress(OSError):
        return path.read_text(encoding="utf-8").strip() or None
    return None


def _new_login() -> str:
    return f"edgesieve:{secrets.token_urlsafe(24)}"


def _lasting_login() -> str:
    """The same at every start, so that a browser stays logged in."""
    make_folder(home(), private=True)
    with lock(home() / "edgesieve-login.lock", private=True):
        if not (login := read_login(login_file())):
            write_whole(login_file(), (login := _new_login()) + "\n", private=True)
    return login


@dataclass
class OwnServer:
    process: Popen[bytes]
    log: IO[bytes]
    login: str
    url: str | None = None

    def start(self) -> None:
        """Until this, its process has only loaded libraries, and has touched nothing."""
        assert self.process.stdin
        logger.info("Starting a Prefect server")
        with suppress(OSError):  # it has ended, and `wait` says why
            os.write(self.process.stdin.fileno(), b"\n")

    def wait(self) -> str:
        """Its API's address, once it answers."""
        assert self.process.stdout
        port = next((int(line) for line in self.process.stdout if line.strip().isdigit()), None)
        if port is None:
            self.log.seek(0)
            raise EdgesieveError(f"The Prefect server did not start. {_cause(self.log.read())}")
        self.url = f"http://127.0.0.1:{port}/api"
        return self.url


@contextmanager
def launched(ui_port: int | None = None) -> Iterator[OwnServer]:
    """A temporary server or, given `ui_port` (0 for any), one with a UI and a scheduler."""
    temporary = ui_port is None
    login = _new_login() if temporary else os.getenv(CHOSEN_LOGIN) or _lasting_login()
    variables = {
        "PREFECT_HOME": str(home()),
        CHOSEN_LOGIN: login,
        "PREFECT_API_AUTH_STRING": login,
        PASSWORD_VARIABLE: "",
    }
    mode = ["temporary", "0"] if temporary else ["full", str(ui_port)]
    with (
        tempfile.TemporaryFile() as log,
        child("edgesieve.flows.host", *mode, variables=variables, output=log) as process,
    ):
        server = OwnServer(process, log, login)
        try:
            yield server
        finally:
            if not server.url:
                process.kill()


def _cause(log: bytes) -> str:
    """The last exception in the server's log, or else its last word."""
    text = log.decode(errors="replace").strip()
    if raised := re.findall(r"(?m)^[\w.]+(?:Error|Exception): .*", text):
        return f"{raised[-1].strip().rstrip('.')}. {REMEDY}"
    return text.rpartition("\n")[2] or REMEDY
