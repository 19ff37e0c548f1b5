"""Notice new data. Sizes and times are polled, which also works on network drives."""

import hashlib
import math
from pathlib import Path

from edgesieve.errors import InputError
from edgesieve.ingest import input_files
from edgesieve.runs.files import sha256
from edgesieve.runs.folder import latest, list_runs
from edgesieve.settings import Settings


class Watch:
    """Times are in seconds, on any clock that never goes back."""

    def __init__(self, known: str | None) -> None:
        self.signature = known  # None while there is no data, or a file is missing
        self.files: list[Path] = []
        self.changed = -math.inf

    def look(self, settings: Settings, now: float) -> None:
        try:
            self.files = input_files(settings)
            facts = [(str(p), (s := p.stat()).st_size, s.st_mtime_ns) for p in self.files]
        except (OSError, InputError):
            facts = []
        signature = hashlib.sha256(ascii(facts).encode()).hexdigest() if facts else None
        if signature != self.signature:
            self.signature, self.changed = signature, now

    def settled(self, seconds: float, now: float) -> bool:
        return now - self.changed >= seconds

    def already_read(self, out: Path, email: bool) -> bool:
        """Whether the latest run read just these contents, as after a copy of the same export.

        With `email`, a run that was not to be sent does not count.
        """
        if not (run := latest([run for run in list_runs(out) if run.email or not email])):
            return False
        read = {source.sha256 for source in run.manifest.inputs}
        try:
            return read == {sha256(path) for path in self.files}
        except OSError:
            return False
