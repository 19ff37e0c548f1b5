"""Labels in, labels out. The formulas see arrays only; `edgesieve.stats` wraps each of them here.

pandas is never imported: a caller who passes its objects has done that.
"""

import inspect
import sys
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from functools import wraps
from typing import Any

import numpy as np

from edgesieve.errors import InputError
from edgesieve.stats.parallel import as_panel

# What an argument holds goes by its name. Any other Series has a value for each strategy.
_MATRICES = ("matrix", "before", "after")  # periods x strategies
_RECORDS = ("values", "returns")  # one record, or a frame with one in each column
_CHOICES = ("best", "peak", "middle")  # fields of a result that point at one strategy
_NOTHING_BY_STRATEGY = ("block_length", "pbo_band", "record_checks", "resample")


def is_pandas(value: Any) -> bool:
    """Whether it is a pandas Series or frame."""
    return hasattr(value, "iloc")


def keeping_labels(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, matching its arguments by their labels and giving those to its result."""
    if function.__name__ in _NOTHING_BY_STRATEGY:
        return function
    signature = inspect.signature(function)

    @wraps(function)
    def labelled(*args: Any, **kwargs: Any) -> Any:
        if not any(
            is_pandas(each) or hasattr(each, "columns") for each in (*args, *kwargs.values())
        ):
            return function(*args, **kwargs)
        given = signature.bind(*args, **kwargs).arguments
        if (first := next(iter(given))) in _RECORDS:
            return _over_time(function, given.pop(first), given)
        labels = _unlabel(given)
        result = function(**given)
        return result if labels is None else _label(result, labels)

    labelled.__module__ = "edgesieve.stats"  # where pickle finds it
    return labelled


def _over_time(function: Callable[..., Any], records: Any, given: dict[str, Any]) -> Any:
    found = np.array([function(record, **given) for record in as_panel(records).matrix.T]).T
    if not is_pandas(records):
        return found
    pandas, is_curve = sys.modules["pandas"], found.ndim == 2
    if records.ndim == 1:
        return (
            pandas.Series(found[:, 0], records.index, name=records.name) if is_curve else found[0]
        )
    if is_curve:
        return pandas.DataFrame(found, records.index, records.columns)
    return pandas.Series(found, records.columns)


def _unlabel(given: dict[str, Any]) -> Any:
    """Put the arguments in the order of the first one's strategies, and give their labels."""
    labels = None
    for name, value in given.items():
        if name in _MATRICES and hasattr(value, "columns"):
            own = value.columns if is_pandas(value) else np.array(value.columns, object)
            labels = own if labels is None else labels
            order = _order(own, labels, name)
            given[name] = value.iloc[:, order] if is_pandas(value) else value[:, order]
        elif name == "benchmark" and "matrix" in given:
            if is_pandas(value) and is_pandas(periods := given["matrix"]):
                given[name] = value.iloc[_order(value.index, periods.index, name)]
        elif (
            name not in _MATRICES and is_pandas(value) and (value.ndim == 1 or name == "parameters")
        ):
            labels = value.index if labels is None else labels
            given[name] = value.to_numpy(float)[_order(value.index, labels, name)]
    return labels


def _order(own: Any, wanted: Any, name: str) -> list[int] | slice:
    """Where each wanted label stands among an argument's own."""
    own, wanted = own.tolist(), wanted.tolist()
    if own == wanted:
        return slice(None)
    place = {label: index for index, label in enumerate(own)}
    missing = [label for label in wanted if label not in place]
    if missing or len(place) < len(own):
        fault = f"has no {missing[0]!r}" if missing else "repeats a label"
        raise InputError(
            f"`{name}` {fault}, so it cannot be matched with the first argument. Give both the "
            "same labels, or give arrays to match them by position."
        )
    return [place[label] for label in wanted]


def _label(result: Any, labels: Any) -> Any:
    if isinstance(result, dict):
        return {key: _label(value, labels) for key, value in result.items()}
    if is_dataclass(result) and not isinstance(result, type):
        changes = {}
        for field in fields(result):
            value = getattr(result, field.name)
            if field.name == "labels":
                changes[field.name] = labels
            elif field.name in _CHOICES and value is not None:
                changes[field.name] = labels[[value]].tolist()[0]
            elif field.metadata.get("by") != "split":
                changes[field.name] = _label(value, labels)
        return replace(result, **changes)
    by_strategy = isinstance(result, np.ndarray) and result.shape == (len(labels),)
    if by_strategy and not isinstance(labels, np.ndarray):  # Polars has nothing like an index
        return sys.modules["pandas"].Series(result, labels)
    return result
