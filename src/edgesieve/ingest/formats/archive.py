"""Zip archives, whose files are read as a folder's are."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from edgesieve.errors import InputError
from edgesieve.ingest.faults import MAX_FILES, within
from edgesieve.ingest.formats.files import Content, gunzip, is_data, unpacked_limit

_WORKBOOK_PARTS = ("xl/", "content.xml", "[Content_Types].xml")


def members(content: Content) -> Iterator[Content]:
    """The data files in an archive, at any depth. Any other file is its own only member."""
    if content.data is None or not content.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield content
        return
    try:
        with zipfile.ZipFile(io.BytesIO(content.data)) as archive:
            if any(name.startswith(_WORKBOOK_PARTS) for name in archive.namelist()):
                yield content
            else:
                yield from _unpacked(archive, content)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{content.path}: this workbook or zip file is damaged or cut short. Save it again."
        ) from None
    except RuntimeError:
        raise InputError(
            f"{content.path}: this zip file has a password, or is packed in an unusual way. "
            "Unpack it, and give its files."
        ) from None


def _unpacked(archive: zipfile.ZipFile, content: Content) -> Iterator[Content]:
    origin = str(content.path)
    names = {
        entry: PurePosixPath(entry.filename.replace("\\", "/").lstrip("/"))
        for entry in archive.infolist()
    }
    wanted = sorted(
        (e for e in names if is_data(names[e]) and not e.is_dir()), key=names.__getitem__
    )
    within(origin, len(wanted), MAX_FILES, "files")
    limit, what = unpacked_limit(content.size), "bytes, once unpacked, for a file of its size"
    total = sum(entry.file_size for entry in wanted)
    within(origin, total, limit, what)
    for entry in wanted:
        path = content.path / names[entry]
        if path.suffix.lower() == ".zip":
            raise InputError(
                f"{path}: a zip file within another is not read. Unpack the outer one."
            )
        with archive.open(entry) as file:  # fails if it is longer than it claims to be
            packed = file.read(entry.file_size + 1)
        size = min(entry.compress_size, content.size)
        data = gunzip(packed, path, size)
        total += len(data) - len(packed)
        within(origin, total, limit, what)
        yield Content(path, hashlib.sha256(packed).hexdigest(), data, size)
