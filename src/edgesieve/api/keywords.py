"""Every setting as a keyword that `help` and a notebook can see, from its one definition.

Editors read signatures without running them, so `make reference` writes these to `signatures.pyi`.
"""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel

Call = TypeVar("Call", bound=Callable[..., Any])

SETTINGS_HEADING = "\n\nSettings:\n"


def takes_settings(group: type[BaseModel]) -> Callable[[Call], Call]:
    """Spell out a function's `**settings`, in its signature and its docstring."""

    def spell_out(function: Call) -> Call:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        lines, keywords = [], []
        for name, field in group.model_fields.items():
            if name != "inputs" and name not in signature.parameters:  # the first argument is that
                default = None if field.default in ((), {}) else field.default
                default = default if isinstance(default, int | float | None) else str(default)
                keywords.append(
                    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
                )
                line = f"{name}: {field.description}."
                lines += textwrap.wrap(line, 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
        function.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
        function.__doc__ = f"{inspect.getdoc(function)}{SETTINGS_HEADING}" + "\n".join(lines)
        return function

    return spell_out
