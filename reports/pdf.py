"""HTML to pages, through WeasyPrint."""

import contextlib
import gc
import importlib
import io
import sys
from collections.abc import Iterator
from typing import Any

from edgesieve.errors import EdgesieveError

INSTALL_PANGO = {
    "darwin": "`brew install pango`, and on Apple Silicon also "
    "`export DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib`",
    "win32": "MSYS2 and then `pacman -S mingw-w64-x86_64-pango`, and set "
    "WEASYPRINT_DLL_DIRECTORIES to its mingw64\\bin folder",
    "linux": "`sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` "
    "or `sudo dnf install pango`",
}


def require_pdf() -> None:
    """Fail with the remedy, before any long work, where no PDF can be written."""
    banner = io.StringIO()
    try:
        with contextlib.redirect_stdout(banner), contextlib.redirect_stderr(banner):
            importlib.import_module("weasyprint")
    except OSError:
        remedy = INSTALL_PANGO.get(sys.platform, INSTALL_PANGO["linux"])
        raise EdgesieveError(
            f"The PDF needs the Pango library, which could not be loaded. Install it with "
            f"{remedy}. Or set `pdf = false` (--no-pdf): a run then saves and emails the rest."
        ) from None


def lay_out(html: str) -> Any:
    """A WeasyPrint document. It reads no file and fetches no address that the HTML names."""
    require_pdf()
    from weasyprint import HTML
    from weasyprint.urls import URLFetcher

    return HTML(string=html, url_fetcher=URLFetcher(allowed_protocols={"data"})).render()


@contextlib.contextmanager
def without_garbage_collection() -> Iterator[None]:
    """A layout makes many small objects and drops few, so collecting them only takes time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
