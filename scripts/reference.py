"""Writes what is derived from the docstrings and the settings: `make reference`.

docs/api.md is the API reference. api/signatures.pyi lets an editor complete every setting.
"""

import ast
import inspect
import textwrap
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import edgesieve
from edgesieve import stats
from edgesieve.api.keywords import SETTINGS_HEADING
from edgesieve.settings import Settings

ROOT = Path(__file__).parents[1]
WITH_SETTINGS = {
    "Selection": edgesieve.select,
    "Replay": edgesieve.replay.replay,
    "DataFrame": edgesieve.read,
}

STUB = """\
# Written by `make reference` from the settings' definitions, for editors. Do not edit.
# ruff: noqa: E501

from typing import Any, Literal

from polars import DataFrame

from edgesieve.replay import Replay
from edgesieve.result import Selection

# fmt: off
"""

PAGE = """\
# API reference

`make reference` writes this page from the docstrings. [Python](python.md) is the guide, and lists a
result's fields. `**settings` are the [settings](settings.md), which `help` lists too.
"""


def stub() -> str:
    parts = [STUB]
    for result, function in WITH_SETTINGS.items():
        first, *keywords = inspect.signature(function).parameters.values()
        lines = [f"{first.name}: Any{' = None' * (first.default is None)}", "*"]
        lines += [f"{each.name}: {_hint(each)} = {each.default!r}" for each in keywords]
        arguments = "".join(f"    {line},\n" for line in lines).replace("'", '"')
        doc = textwrap.indent(f'"""{_own_words(function)}\n"""', "    ")
        parts.append(f"def {function.__name__}(\n{arguments}) -> {result}:\n{doc}\n")
    return "\n".join(parts)


def _hint(keyword: inspect.Parameter) -> str:
    """Only for plain numbers and choices. A date, a path or a series can be given in many ways."""
    field = Settings.model_fields.get(keyword.name)
    kind = field and field.annotation
    kinds = set(get_args(kind)) - {NoneType} if get_origin(kind) in (Union, UnionType) else {kind}
    if len(kinds) == 1 and (kind := kinds.pop()) in (int, float, bool, str):
        return f"{kind.__name__} | None"
    return f"Literal{list(get_args(kind))} | None" if get_origin(kind) is Literal else "Any"


def page() -> str:
    parts = [PAGE]
    for function in (
        *WITH_SETTINGS.values(),
        edgesieve.write_report,
        edgesieve.write_replay_report,
    ):
        parts.append(f"## `{function.__name__}`\n")
        parts.append(f"```\nedgesieve.{_call(function)}\n\n{_own_words(function)}\n```\n")
    for result in (edgesieve.Selection, edgesieve.Replay):
        parts.append(f"## `{result.__name__}`\n")
        members = [(name, getattr(result, name)) for name in dir(result) if name[0] != "_"]
        parts.append(
            _table(
                (_call(member) if inspect.isfunction(member) else name, member)
                for name, member in members
                if isinstance(member, property | cached_property) or inspect.isfunction(member)
            )
        )
    parts.append("## `stats`\n\n`help` gives each one's formula, units and source.\n")
    functions = (getattr(stats, name) for name in stats.__all__)
    parts.append(_table((_call(function), function) for function in functions))
    return "\n".join(parts)


def _own_words(function) -> str:
    return inspect.getdoc(function).split(SETTINGS_HEADING)[0]


def _call(function) -> str:
    """As it is written, without the annotations."""
    arguments = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0].args
    arguments.args = [each for each in arguments.args if each.arg != "self"]
    for each in ast.walk(arguments):
        each.annotation = None
    return f"{function.__name__}({ast.unparse(arguments)})"


def _table(rows) -> str:
    """Each row is a name and something with a docstring; without one it is not listed."""
    lines = [f"| `{name}` | {it.__doc__.splitlines()[0]} |\n" for name, it in rows if it.__doc__]
    return "| Name | Gives |\n|---|---|\n" + "".join(lines)


FILES = {ROOT / "docs/api.md": page, ROOT / "src/edgesieve/api/signatures.pyi": stub}

if __name__ == "__main__":
    for path, write in FILES.items():
        path.write_text(write(), encoding="utf-8")
