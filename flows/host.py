"""The process in which a Prefect server runs: `python -m edgesieve.flows.host MODE PORT`.

It loads its libraries and waits for a byte on standard input. Then it listens on loopback only,
prints its port once it is ready, and stops when its standard input closes.
"""

import gc
import importlib
import os
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from edgesieve.flows.child import follow_parent

SECONDS_TO_STOP = 10
# The slowest of those that Prefect's server uses.
LIBRARIES = (
    "uvicorn",
    "fastapi",
    "httpx",
    "sqlalchemy.orm",
    "alembic.command",
    "asyncpg",
    "docket",
)


def main(with_ui: bool, port: int) -> None:
    gc.disable()  # starting makes a great many objects, and nearly all of them stay
    for library in LIBRARIES:
        with suppress(ImportError):
            importlib.import_module(library)
    if not os.read(0, 1):
        return
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        sys.exit(f"Port {port}: {os.strerror(error.errno or 0)}. Give another with --port.")
    os.umask(0o077)  # the database holds secrets and holdings
    home = Path(os.environ["PREFECT_HOME"])
    home.mkdir(parents=True, exist_ok=True)
    _configure(home, with_ui, listener.getsockname()[1])
    _serve(home, with_ui, listener)


def _configure(home: Path, with_ui: bool, port: int) -> None:
    own_pages = f"http://127.0.0.1:{port},http://localhost:{port}"
    os.environ.setdefault("PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS", own_pages)
    os.environ.setdefault("PREFECT_SERVER_UI_STATIC_DIRECTORY", str(home / "ui"))
    os.environ["PREFECT_SERVER_UI_API_URL"] = "/api"
    for name in ("UI_ENABLED", "REGISTER_BLOCKS_ON_START", "MEMOIZE_BLOCK_AUTO_REGISTRATION"):
        os.environ[f"PREFECT_SERVER_{name}"] = str(with_ui)  # blocks are added in the UI


def _serve(home: Path, with_ui: bool, listener: socket.socket) -> None:
    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    starting = FileLock(home / "edgesieve-start.lock")  # two must not set up one database at once

    class Server(uvicorn.Server):
        async def startup(self, sockets: Any = None) -> None:
            await super().startup(sockets)
            starting.release()
            gc.freeze()
            gc.enable()
            follow_parent(self.stop)
            if self.started:
                print(listener.getsockname()[1], flush=True)

        def stop(self) -> None:
            self.should_exit = True
            time.sleep(SECONDS_TO_STOP)
            os._exit(1)

    starting.acquire()
    app = create_app(ephemeral=not with_ui, final=True)
    # A web page cannot reach the server by pointing a name of its own at this machine.
    guarded = TrustedHostMiddleware(app, ["127.0.0.1", "localhost"])
    Server(uvicorn.Config(guarded, log_level="error", lifespan="on")).run([listener])


if __name__ == "__main__":
    main(sys.argv[1] == "full", int(sys.argv[2]))
    os._exit(0)  # everything is on disk, and unloading Prefect takes a second or more
