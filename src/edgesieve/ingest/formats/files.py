"""Which files the settings name, and their bytes."""

import glob
import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from edgesieve.errors import InputError
from edgesieve.ingest.faults import MAX_FILES, MAX_TEXT_BYTES, MAX_UNPACKED_BYTES, within
from edgesieve.ingest.parsing.words import tidy
from edgesieve.settings.reading import Reading

_SUFFIX = re.compile(
    r"(?i)\.(csv|tsv|tab|txt|parquet|pq|xlsx|xlsm|xlsb|xls|ods|html?|json|xml|zip)(\.gz)?$"
)
# Notes, and what freqtrade, LEAN and MultiWalk write beside a result.
_NOTES = re.compile(
    r"(?i)(read_?me|licen[cs]e)\.(txt|html?)|.*(\.meta|config|-summary|-order-events)\.json"
    r"|data-monitor-report-\d+\.json"
    r"|(\d+-log|log|(failed|succeeded)-data-requests-\d+|.* ELCode)\.txt"
)
_DETAILS = re.compile(r"(?i)walkforward.*details.*\.csv")  # MultiWalk's
# Any packed file may unpack to the first; past that, to so many times its size.
_ALWAYS_UNPACKED_BYTES = 64 * 10**6
_MAX_PACKING_RATIO = 200


@dataclass(frozen=True)
class Content:
    path: Path
    sha256: str
    data: bytes | None  # unpacked; None for a Parquet file, which is read in place
    size: int  # on disk


def input_files(settings: Reading) -> list[Path]:
    """The files that the settings name now. One that is missing is listed all the same."""
    found = [path for files in data_files(settings).values() for path in files]
    found += details_beside(found) if settings.multiwalk_details else []
    return [*sorted({*found, *settings.series_files}), *filter(None, [settings.roster])]


def data_files(settings: Reading) -> dict[Path, list[Path]]:
    """The files behind each input. In a folder or a glob, the run's other files are left out."""
    others = [settings.roster, getattr(settings, "trials", None), getattr(settings, "out", None)]
    skipped = {
        path.resolve() for path in (*others, *settings.series_files) if isinstance(path, Path)
    }

    def wanted(path: Path) -> bool:
        # MultiWalk writes each record twice: by day, and by trade.
        by_day = path.with_name(path.name.replace("TradeData.", "EquityData."))
        is_twin = by_day != path and by_day.exists()
        return not (_is_aside(path) or is_twin) and path.resolve() not in skipped

    def inside(folder: Path) -> list[Path]:
        files = (path for path in folder.iterdir() if is_data(path))
        return sorted(path for path in files if wanted(path) and not path.is_dir())

    found: dict[Path, list[Path]] = {}
    for entry in settings.inputs:
        if entry.is_dir():
            found[entry] = inside(entry)
        elif entry.exists() or not re.search(r"[*?[]", str(entry)):
            found[entry] = [entry]
        else:
            found[entry] = [
                path
                for path in _matches(entry)
                if wanted(path)
                and (_SUFFIX.search(path.name) or path.suffix == entry.suffix)
                and path.is_file()
                and not any(out in path.resolve().parents for out in skipped - {Path.cwd()})
            ]
    within("inputs", sum(map(len, found.values())), MAX_FILES, "files")
    return found


def is_data(path: PurePath) -> bool:
    """Whether a file is read for being in a folder or an archive."""
    return bool(_SUFFIX.search(path.name)) and not _is_aside(path)


def _is_aside(path: PurePath) -> bool:
    is_hidden = path.name.startswith((".", "~$"))
    return is_hidden or is_roster(path) or is_details(path) or bool(_NOTES.fullmatch(path.name))


def is_details(path: PurePath) -> bool:
    return bool(_DETAILS.fullmatch(path.name))


def details_beside(files: Iterable[str | Path]) -> list[Path]:
    folders = filter(Path.is_dir, {Path(file).parent for file in files})
    return sorted(path for folder in folders for path in folder.iterdir() if is_details(path))


def is_roster(path: PurePath) -> bool:
    return _SUFFIX.sub("", path.name).lower() == "roster" != path.name.lower()


def _matches(pattern: Path) -> list[Path]:
    # The part that exists is taken as it stands, since a folder's name may hold brackets.
    root = next((folder for folder in pattern.parents if folder.is_dir()), Path())
    names = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    return sorted(root / name for name in names)


def stem(path: Path) -> str:
    """The name of the strategy in a file that holds only one."""
    name = path.name.encode(errors="surrogateescape").decode(errors="replace")
    return tidy(_SUFFIX.sub("", name)) or name


def unpacked_limit(packed_bytes: int) -> int:
    return min(MAX_UNPACKED_BYTES, max(_ALWAYS_UNPACKED_BYTES, _MAX_PACKING_RATIO * packed_bytes))


def read_content(path: Path) -> Content:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not an ordinary file. Give the path of one.")
        with path.open("rb", buffering=0) as file:
            is_parquet = file.read(4) == b"PAR1"
            file.seek(0)
            size = path.stat().st_size
            if is_parquet:
                return Content(path, hashlib.file_digest(file, "sha256").hexdigest(), None, size)
            within(str(path), size, MAX_TEXT_BYTES, "bytes")
            data = file.read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path and its permissions.") from None
    return Content(path, hashlib.sha256(data).hexdigest(), gunzip(data, path, size), size)


def gunzip(packed: bytes, path: Path, file_bytes: int) -> bytes:
    """Bytes that are not gzipped stay as they are."""
    if not packed.startswith(b"\x1f\x8b"):
        return packed
    limit = unpacked_limit(file_bytes)
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(limit + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path}: the gzip file is damaged or cut short. Save it again.") from None
    within(str(path), len(data), limit, "bytes, once unpacked, for a file of its size")
    return data
