"""Files that are whole or absent, whenever the process or the machine stops."""

import hashlib
import io
import json
import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, document: Any) -> None:
    write_whole(path, json.dumps(document, indent=2, allow_nan=False) + "\n")


def write_json_rows(path: Path, head: dict[str, Any], key: str, rows: Iterable[Any]) -> None:
    """`head`, and under `key` a line for each row, so that a huge list is never held whole."""
    encode = json.JSONEncoder(allow_nan=False).encode
    opening = json.dumps(head, indent=2, allow_nan=False).removesuffix("\n}") + f',\n  "{key}": ['
    lines = (f"{',' * (at > 0)}\n    {encode(row)}" for at, row in enumerate(rows))
    write_whole(path, chain([opening], lines, ["\n  ]\n}\n"]))


def write_parquet(path: Path, table: pl.DataFrame) -> None:
    """Through memory, since Polars reports a full disk as a fault of the format."""
    table.write_parquet(buffer := io.BytesIO(), statistics=False)
    path.write_bytes(buffer.getbuffer())


def write_whole(path: Path, text: str | Iterable[str], *, private: bool = False) -> None:
    """Write beside the file, then rename."""
    staged = path.with_name(f".{path.name}.new")
    try:
        staged.touch(0o600 if private else 0o666)
        with staged.open("w", encoding="utf-8", newline="") as file:
            file.writelines([text] if isinstance(text, str) else text)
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
