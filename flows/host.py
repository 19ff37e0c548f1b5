"""The process in which a Prefect server runs: `python -m edgesieve.flows.host MODE PORT`.

It listens on loopback only, prints its port once it is ready, and stops when its standard input
closes. So it never outlives the process that started it, even one that was killed.
"""

import gc
import os
import socket
import sys
import threading
from pathlib import Path
from typing import Any

SECONDS_TO_STOP = 10


def main(with_ui: bool, port: int) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        sys.exit(f"Port {port}: {os.strerror(error.errno or 0)}. Give another with --port.")
    port = listener.getsockname()[1]
    os.environ["PREFECT_SERVER_UI_API_URL"] = "/api"
    own_pages = f"http://127.0.0.1:{port},http://localhost:{port}"
    os.environ.setdefault("PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS", own_pages)
    home = Path(os.getenv("PREFECT_HOME", "~/.prefect")).expanduser()
    os.environ.setdefault("PREFECT_SERVER_UI_STATIC_DIRECTORY", str(home / "ui"))
    os.environ["PREFECT_SERVER_UI_ENABLED"] = str(with_ui)

    gc.disable()  # starting makes a great many objects, and nearly all of them stay
    import uvicorn
    from filelock import FileLock

    home.mkdir(parents=True, exist_ok=True)
    starting = FileLock(home / "edgesieve-start.lock")  # two must not set up one database at once

    class Server(uvicorn.Server):
        async def startup(self, sockets: Any = None) -> None:
            await super().startup(sockets)
            starting.release()
            gc.freeze()
            gc.enable()
            if self.started:
                print(port, flush=True)
            threading.Thread(target=self.follow_parent, daemon=True).start()

        def follow_parent(self) -> None:
            os.read(0, 1)
            self.should_exit = True
            threading.Event().wait(SECONDS_TO_STOP)
            os._exit(1)

    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    starting.acquire()
    app = create_app(ephemeral=not with_ui, final=True)
    # A web page cannot reach the server by pointing a name of its own at this machine.
    guarded = TrustedHostMiddleware(app, ["127.0.0.1", "localhost"])
    Server(uvicorn.Config(guarded, log_level="error", lifespan="on")).run([listener])


if __name__ == "__main__":
    main(sys.argv[1] == "full", int(sys.argv[2]))
    os._exit(0)  # everything is on disk, and unloading Prefect takes a second or more
