"""What the caller's own objects say beyond their numbers: labels, and a sweep's parameters."""

import sys
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.formats.table import name_of
from edgesieve.ingest.parsing.words import tidy
from edgesieve.schemas.roster import COLUMNS
from edgesieve.stats.labels import is_pandas
from edgesieve.universe import Universe

_ROSTER_LEVELS = ("symbol", "group")  # a level of these names means what the roster's column does


def as_frame(data: Any, argument: str = "data") -> Any:
    """A dict of Series side by side, blank where one has no value. Anything else as it is."""
    if not isinstance(data, Mapping):
        return data
    if not data:
        raise InputError(f"`{argument}` is an empty dict. Give a pandas Series for each strategy.")
    records = [_record(f"`{argument}`[{key!r}]", value) for key, value in data.items()]
    if len({record.index.dtype.kind for record in records if len(record)}) > 1:
        raise InputError(
            f"`{argument}` mixes kinds of index. Give every Series a DatetimeIndex of its dates."
        )
    frame = sys.modules["pandas"].concat(records, axis=1, ignore_index=True, sort=True)
    return frame.set_axis([_name(key) for key in data], axis=1)


def _record(place: str, value: Any) -> Any:
    if is_pandas(value) and value.ndim == 2 and value.shape[1] == 1:
        value = value.iloc[:, 0]
    if not is_pandas(value) or value.ndim != 1:
        raise InputError(f"{place} is a {type(value).__name__}. Give a pandas Series, by date.")
    if len(value) and value.infer_objects().dtype.kind not in "fiu":
        raise InputError(
            f"{place} holds more than numbers. Give its returns, P&L or equity by date."
        )
    if getattr(value.index, "tz", None):  # each counts on its own local date
        value = value.tz_localize(None)
    if not value.index.is_unique:
        twice = value.index[value.index.duplicated()][0]
        raise InputError(f"{place} has two values for {twice}. Keep one, or add them up.")
    return value


def _name(label: Any) -> str:
    return tidy(name_of(label))


def labels_of(data: Any, names: Sequence[str]) -> dict[str, Hashable]:
    """The caller's own label for each strategy whose name is not that already."""
    wanted = set(names)
    found: dict[str, Hashable] = {}
    for labels in _label_sources(data):
        found = {name: label for label in labels if (name := _name(label)) in wanted}
        if found:
            break
    return {name: label for name, label in found.items() if label != name}


def _label_sources(data: Any) -> Iterator[Sequence[Any]]:
    """The keys or headers and then, for a long table, what each column holds."""
    if isinstance(data, Mapping):
        yield list(data)
    elif isinstance(data, pl.DataFrame):
        yield data.columns
        yield from (c.unique().to_list() for c in data if c.dtype.is_integer())
    elif is_pandas(data):
        frame = data.to_frame() if data.ndim == 1 else data
        yield frame.columns.tolist()
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        columns = [*(column for _, column in frame.items()), *levels]
        yield from (c.unique().tolist() for c in columns if c.dtype.kind in "iuO")


def with_parameters(universe: Universe, data: Any) -> Universe:
    """Named levels of the labels become columns of the roster. What it says itself stands."""
    if isinstance(data, Mapping):
        labels, levels = list(data), getattr(next(iter(data)), "_fields", ())  # named tuples
    elif is_pandas(data) and data.ndim == 2:
        labels, levels = data.columns.tolist(), data.columns.names
    else:
        return universe
    if not any(levels):
        return universe
    rows = {_name(label): label if isinstance(label, tuple) else (label,) for label in labels}
    roster = universe.roster
    ordered = [rows.get(name, ()) for name in universe.names]
    for place, level in enumerate(levels):
        if level is not None:
            cells = _column(
                str(level), [row[place] if place < len(row) else None for row in ordered]
            )
            if cells.name in _ROSTER_LEVELS:
                roster = roster.with_columns(roster[cells.name].fill_null(cells))
            elif cells.name not in roster:
                roster = roster.with_columns(cells)
    return replace(universe, roster=roster)


def _column(level: str, cells: list[Any]) -> pl.Series:
    """A parameter that happens to be called `step` or `cap` is no instruction to the roster."""
    name = f"{level} (parameter)" if level in COLUMNS and level not in _ROSTER_LEVELS else level
    given = [cell for cell in cells if cell is not None]
    numeric = all(isinstance(cell, Real) and not isinstance(cell, bool) for cell in given)
    if numeric and level not in _ROSTER_LEVELS:
        numbers = pl.Series(
            name, [cell if cell is None else float(cell) for cell in cells], pl.Float64
        )
        return numbers.set(~numbers.is_finite().fill_null(True), None)
    return pl.Series(name, [cell if cell is None else str(cell) for cell in cells], pl.String)
