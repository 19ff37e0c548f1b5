"""Flags for the settings, made from their definitions."""

import argparse
import json
from typing import Any, get_args

from pydantic import BaseModel

from edgesieve.settings import DEFAULT_FILE, Settings, load_settings
from edgesieve.settings.base import FILE_ONLY, REPEATABLE


def add_settings(
    parser: argparse.ArgumentParser, group: type[BaseModel] = Settings, *, inputs: bool = True
) -> None:
    """Add `--config`, the input paths, and a flag for each setting that is not a table."""
    if inputs:
        parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders or globs")
    flags = parser.add_argument_group("settings")
    flags.add_argument(
        "--config", metavar="FILE", help=f"the settings file (default: {DEFAULT_FILE}, if here)"
    )
    for name, field in group.model_fields.items():
        if name == "inputs" or (field.json_schema_extra == FILE_ONLY):
            continue
        flag, text = "--" + name.replace("_", "-"), (field.description or "").replace("%", "%%")
        if bool in (field.annotation, *get_args(field.annotation)):
            flags.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        elif field.json_schema_extra == REPEATABLE:
            flags.add_argument(flag, action="append", metavar="VALUE", help=f"{text} (repeatable)")
        else:
            shown = "" if field.default in (None, (), {}) else f" (default: {field.default})"
            flags.add_argument(flag, metavar="VALUE", help=text + shown)


def config_file(arguments: argparse.Namespace) -> str | None:
    """The settings file in force, if any."""
    return arguments.config or (str(DEFAULT_FILE) if DEFAULT_FILE.is_file() else None)


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings that stand on the command line."""
    given = {name: getattr(arguments, name, None) for name in Settings.model_fields}
    return {name: value for name, value in given.items() if value not in (None, [])}


def settings_from(arguments: argparse.Namespace) -> Settings:
    return load_settings(config_file(arguments), **given_settings(arguments))


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))
