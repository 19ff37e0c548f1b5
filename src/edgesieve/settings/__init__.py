"""A setting has one name: in `edgesieve.toml`, as a flag and as a keyword."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from edgesieve.errors import InputError
from edgesieve.settings.base import FILE_ONLY
from edgesieve.settings.computing import Computing
from edgesieve.settings.limits import Limits
from edgesieve.settings.method import Method
from edgesieve.settings.operation import Operation, Running
from edgesieve.settings.reading import Reading
from edgesieve.settings.replaying import Replaying

DEFAULT_FILE = Path("edgesieve.toml")


class Settings(Computing, Replaying, Running, Operation, Limits, Method, Reading):
    """Every setting, validated."""


def load_settings(config: str | Path | None = None, /, **given: Any) -> Settings:
    """The settings file's values, overridden by those given. `None` counts as not given."""
    given = {
        name: value.item() if getattr(value, "shape", None) == () else value  # a NumPy scalar
        for name, value in given.items()
        if value is not None
    }
    stored = _read_file(Path(config)) if config else {}
    from_file = {name: Path(config or "") for name in stored.keys() - given.keys()}
    try:
        folders = {name: path.parent for name, path in from_file.items()}
        return Settings.model_validate(stored | given, context=folders)
    except ValidationError as error:
        # A union reports once for each of its members; the first says enough.
        faults = {
            str(fault["loc"][:1]) + str(fault["input"]): fault for fault in error.errors()[::-1]
        }
        lines = [_describe(fault, from_file) for fault in reversed(faults.values())]
        raise InputError("\n".join(lines)) from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}. Check the path, or write one with `edgesieve init`."
        ) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path}: {error}. Correct it and save it as UTF-8 TOML; "
            "put Windows paths in single quotes."
        ) from None


def _describe(fault: ErrorDetails, from_file: Mapping[str, Path]) -> str:
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if fault["type"].startswith("date_"):
        message = "should be a date, written as 2024-01-31"
    elif fault["type"] in ("float_parsing", "int_parsing"):
        message = f"{message.split(',')[0]}, with no percent sign or thousands separator"
    if not fault["loc"]:
        return message
    top = str(fault["loc"][0])
    field = Settings.model_fields.get(top)
    is_table = field is not None and field.json_schema_extra == FILE_ONLY
    name = ".".join(map(str, fault["loc"][: 1 + is_table]))
    place = f"{from_file[top]}: " if top in from_file else ""
    if fault["type"] == "extra_forbidden":
        near = difflib.get_close_matches(name, Settings.model_fields, 1) if name == top else []
        hint = f"Did you mean `{near[0]}`?" if near else "Remove it or correct its name."
        return f"{place}unknown setting `{name}`. {hint}"
    if fault["type"] == "missing":
        return f"{place}setting `{name}` is missing. Add it."
    meaning = f" It means: {field.description}." if field and name == top else ""
    value = "" if isinstance(fault["input"], Mapping) else f" = {fault['input']}"
    return f"{place}setting `{name}`{value}: {message.rstrip('.')}.{meaning}"
