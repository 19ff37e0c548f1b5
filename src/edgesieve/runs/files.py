"""Files that are whole or absent, whenever the process or the machine stops."""

import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any

import polars as pl


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, document: Any, *, compact: bool = False) -> None:
    """Python indents several times as slowly as it writes, so a huge document is `compact`."""
    write_whole(path, json.dumps(document, indent=None if compact else 2, allow_nan=False) + "\n")


def write_parquet(path: Path, table: pl.DataFrame) -> None:
    """Through memory, since Polars reports a full disk as a fault of the format."""
    table.write_parquet(buffer := io.BytesIO(), statistics=False)
    path.write_bytes(buffer.getbuffer())


def write_whole(path: Path, text: str, *, private: bool = False) -> None:
    """Write beside the file, then rename."""
    staged = path.with_name(f".{path.name}.new")
    try:
        staged.touch(0o600 if private else 0o666)
        staged.write_bytes(text.encode())
        flush(staged)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
    flush(path.parent)


def make_folder(path: Path, private: bool) -> None:
    """A folder that is there already keeps its permissions."""
    path.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)


def flush(path: Path) -> None:
    """Force a file, or a folder's list of names, onto the disk."""
    if path.is_dir() and os.name == "nt":  # Windows cannot open a folder
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
