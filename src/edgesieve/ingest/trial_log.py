"""The trial log: a sheet with a row for each thing that happened to a trial.

A trial is a name with its parameters, so rows that follow it through the stages count once.
"""

import csv
import io
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.formats.sheet import Sheet, read_sheet
from edgesieve.ingest.parsing.words import folded, key, tidy
from edgesieve.schemas.sheets import guard
from edgesieve.settings.reading import Format

STAGES = ("idea", "optimisation", "out-of-sample", "stress", "incubation")
MOST_SHARPE, MOST_VARIANTS = 100, 10**9
LOCK_SECONDS = 60
FRAME = "the `trials` frame"
_OPTUNA = ("number", "state")  # of `study.trials_dataframe()`, whose `value` may be any objective

# Each column, with the other headers that it may have.
_HEADERS = {
    "name": ("strategy", "strategy_name", "trial", "trial_name"),
    "date": (),
    "stage": (),
    "parameters": ("params",),
    "sharpe": ("sharpe_ratio", "user_attrs_sharpe", "user_attrs_sharpe_ratio"),
    "variants": (),
    "dropped": ("reason", "why", "why_dropped", "dropped_because", "drop_reason"),
}
_STAGE_NUMBERS = {stage.replace("-", ""): number for number, stage in enumerate(STAGES)} | {
    "optimization": 1,
    "oos": 2,
    "stresstest": 3,
}


def stage_number(stage: str | None) -> int | None:
    """Its place in `STAGES`, however it is spelt; a blank is an idea."""
    return _STAGE_NUMBERS.get(re.sub(r"[\W_]", "", folded(stage or "idea")))


def read_log(source: Any, given: Format | None = None) -> tuple[pl.DataFrame, str | None]:
    """The rows of a file or a frame, and the file's SHA-256.

    `figures` joins a row's Sharpe and any other numbers.
    """
    headers = [header for name in _HEADERS for header in (name, *_HEADERS[name])]
    sheet = read_sheet(source, [*headers, *_OPTUNA], given, label=FRAME)
    is_optuna = set(_OPTUNA) <= set(sheet.columns)
    if is_optuna:
        sheet = sheet.where(
            (~sheet.text("state").str.ends_with("WAITING")).fill_null(True).to_numpy()
        )
    # A frame with no names, such as a grid of parameters, has a row for each trial.
    is_named = not {"name", *_HEADERS["name"]}.isdisjoint(sheet.columns)
    is_numbered = is_optuna or (sheet.sha256 is None and not is_named)
    found = _columns(sheet.columns, sheet.origin, needs_name=not is_numbered)
    blank = pl.repeat(None, len(sheet), dtype=pl.String, eager=True)
    text = {name: sheet.text(found[name]) if name in found else blank for name in _HEADERS}
    if is_numbered:
        text["name"] = pl.int_range(len(sheet), eager=True).cast(pl.String)
    else:
        sheet.refuse(found["name"], text["name"].is_null().to_numpy(), "the trial's name")
    stage = _translate(text["stage"], stage_number, pl.Int64)
    if stage.has_nulls():
        sheet.refuse("stage", stage.is_null().to_numpy(), f"one of {', '.join(STAGES)}")
    sharpe, variants = (_numbers(sheet, found.get(name)) for name in ("sharpe", "variants"))
    for name, bad, wanted in (
        ("sharpe", sharpe.abs() > MOST_SHARPE, "an annual Sharpe ratio, such as 0.8"),
        ("variants", ~variants.is_between(1, MOST_VARIANTS) | (variants % 1 > 0), "a count"),
    ):
        if bad.any():
            sheet.refuse(found[name], bad.fill_null(False).to_numpy(), wanted)
    own = [name for name in sheet.columns if name not in found.values() and sheet.is_numeric(name)]
    figures = pl.concat_str(sharpe, *map(sheet.text, own), separator="|", ignore_nulls=True)
    rows = pl.DataFrame(
        {
            "name": _translate(text["name"], folded_name, pl.String),
            "date": sheet.dates("date") if "date" in found else blank.cast(pl.Date),
            "stage": stage,
            "parameters": _translate(text["parameters"], _canonical, pl.String),
            "sharpe": sharpe,
            "variants": variants.fill_null(1).cast(pl.Int64),
            "dropped": text["dropped"],
            "figures": pl.select(figures).to_series().replace("", None),
        }
    )
    return rows.with_columns(is_numbered=is_numbered), sheet.sha256


def folded_name(name: str) -> str:
    return folded(tidy(name))


def distinct_trials(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of `name`, the furthest `stage`, `count`, and why it was `dropped`.

    A row without parameters is of the trial of that name that was logged last. A row's further
    `variants`, and a stage repeated with another result, are further trials that ended there.
    """
    parameters = pl.col("parameters")
    rows = rows.with_columns(parameters.forward_fill().backward_fill().over("name"))
    named = rows.group_by("name", "parameters", maintain_order=True).agg(
        pl.col("stage").max(), count=pl.lit(1, pl.Int64), dropped=pl.col("dropped").last()
    )
    results = pl.col("figures").drop_nulls().n_unique().cast(pl.Int64)
    further = rows.group_by("name", "parameters", "stage", maintain_order=True).agg(
        variants=(pl.col("variants") - 1).sum(), repeats=(results - 1).clip(0)
    )
    further = further.select(
        "name",
        "stage",
        count=pl.col("variants") + pl.col("repeats") * (pl.col("stage") < len(STAGES) - 1),
    )
    return pl.concat(
        [named.drop("parameters"), further.filter(pl.col("count") > 0)], how="diagonal"
    )


def append(path: Path, entry: dict[str, Any], given: Format | None = None) -> pl.DataFrame:
    """Add a row and return all rows. The file is replaced only by one that reads back rightly."""
    from filelock import FileLock

    path = path.resolve()
    draft = path.with_name(f".new.{path.name}")
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.parent.is_dir():
        raise InputError(f"{path}: rows can be added only to a CSV file in a folder that exists.")
    with FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_SECONDS):
        before = path.read_bytes() if path.exists() else b""
        rows = len(read_log(path, given)[0]) if before else 0
        try:
            with draft.open("wb") as file:
                file.write(_extended(before, entry, path))
                file.flush()
                os.fsync(file.fileno())
            after = read_log(draft, given)[0]
            if len(after) != rows + 1 or after["sharpe"][-1] != entry["sharpe"]:
                raise InputError(f"{path}: a new row would be misread. Add it in a spreadsheet.")
            if before:
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return after


def _extended(before: bytes, entry: dict[str, Any], path: Path) -> bytes:
    """The new row follows the file's own order of columns, separator and line ends."""
    before = before or ",".join(_HEADERS).encode()
    try:
        text = before.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8. Save it as CSV UTF-8 to add rows.") from None
    ending, first = "\r\n" if "\r\n" in text else "\n", text.splitlines()[0]
    separator = max(",;\t", key=first.count)
    headers = [key(header) for header in next(csv.reader([first], delimiter=separator))]
    found, cells = _columns(headers, path), {}
    for name, value in entry.items():
        if value is None or (name == "date" and name not in found):
            continue
        if name not in found:
            raise InputError(f"{path}: has no `{name}` column. Add that header.")
        cells[found[name]] = guard(pl.Series([value]))[0] if isinstance(value, str) else str(value)
    if entry["sharpe"] is not None and separator != "," and re.search(r"[;\t]-?\d+,\d", text):
        cells[found["sharpe"]] = cells[found["sharpe"]].replace(".", ",")
    row = io.StringIO()
    writer = csv.writer(row, delimiter=separator, lineterminator=ending)
    writer.writerow(cells.get(header, "") for header in headers)
    return before + (ending * (not before.endswith(b"\n")) + row.getvalue()).encode()


def _columns(headers: list[str], path: Path | str, *, needs_name: bool = True) -> dict[str, str]:
    """The header that each of the log's columns has here."""
    found = {
        name: present[0]
        for name, others in _HEADERS.items()
        if (present := [header for header in (name, *others) if header in headers])
    }
    if needs_name and "name" not in found:
        raise InputError(f"{path}: a trial log's first row needs the header `name`. Add it.")
    return found


def _numbers(sheet: Sheet, column: str | None) -> pl.Series:
    return sheet.numbers(column) if column else pl.Series([None] * len(sheet), dtype=pl.Float64)


def _translate(cells: pl.Series, function: Callable[[Any], Any], dtype: Any) -> pl.Series:
    known = {cell: function(cell) for cell in cells.unique().to_list()}
    return pl.Series([known[cell] for cell in cells.to_list()], dtype=dtype)


def _canonical(parameters: str | None) -> str | None:
    """Spacing, letter case and the order of `name=value` pairs make no new trial."""
    parts = re.findall(r"[^,;\s]+", re.sub(r"\s*=\s*", "=", (parameters or "").casefold()))
    return " ".join(sorted(parts) if all("=" in part for part in parts) else parts) or None
