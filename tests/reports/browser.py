"""Headless Chromium, driven through a page of its own that holds the report in a frame."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

COMMANDS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
FLAGS = (
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--dump-dom",
)  # fmt: skip
# The browser prints this page once it has loaded, and so once each frame has.
HARNESS = """<!DOCTYPE html><meta charset="utf-8"><link rel="icon" href="data:,">
<pre></pre>{frames}<script>
const frame = (name) => document.getElementById(name).contentDocument;
addEventListener("load", () => {{
  let found;
  try {{ found = (() => {{ {script} }})(); }} catch (error) {{ found = {{ error: error.stack }}; }}
  document.querySelector("pre").textContent = JSON.stringify(found);
}});
</script>"""


def chromium():
    found = next(filter(None, map(shutil.which, (os.getenv("CHROME_BIN", ""), *COMMANDS))), None)
    if not found and os.getenv("CI") == "true" and sys.platform == "linux":
        pytest.fail("CI must have Chromium")
    return found or pytest.skip("Chromium is not installed")


def visit(folder, frames, script):
    """What the script returns, and the paths that the browser asked for.

    `frames` gives the attributes of each frame by its name; all show `folder/report.html`.
    """
    command, asked = chromium(), []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    tags = (
        f'<iframe id="{name}" src="report.html" {more}></iframe>' for name, more in frames.items()
    )
    page = HARNESS.format(frames="".join(tags), script=script)
    (folder / "harness.html").write_text(page, encoding="utf-8")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/harness.html"
        try:
            printed = subprocess.run(
                [command, *FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}", address],
                capture_output=True,
                check=True,
                encoding="utf-8",
                timeout=240,
            ).stdout
        finally:
            server.shutdown()
    found = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", printed, re.DOTALL)[1]))
    assert "error" not in found, found["error"]
    return found, asked
