"""`edgesieve init`: everything is worked out first, so that a failure leaves nothing behind."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults
from edgesieve.ingest.formats.files import data_files
from edgesieve.ingest.questions import holds_backtest
from edgesieve.ingest.records import read_files
from edgesieve.ingest.roster.headers import GIVEN
from edgesieve.ingest.roster.multiwalk import read_details
from edgesieve.ingest.starter.search import find_inputs, find_roster
from edgesieve.ingest.starter.settings_file import settings_text
from edgesieve.schemas.sheets import write_csv
from edgesieve.settings import DEFAULT_FILE, Settings, load_settings
from edgesieve.text import count, listing


@dataclass(frozen=True)
class Starter:
    config: Path
    done: list[str]
    advice: list[str] = field(default_factory=list)  # worth doing, though nothing stops for it
    has_data: bool = True


def write_starter(folder: Path, given: dict[str, Any], kept: Path | None = None) -> Starter:
    """Write the `given` settings too. Nothing is overwritten.

    With `kept`, a settings file that is there already, only a roster is written.
    """
    config = kept or folder / DEFAULT_FILE
    if not kept and os.path.lexists(config):
        raise InputError(
            f"{config} is there already. Edit it, or remove it and try again. To keep it and "
            "write only a roster, name it with --config."
        )
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the folder that holds it.")
    settings = load_settings(kept, **given)
    roster = settings.roster or find_roster(folder) or folder / "roster.csv"
    settings = settings.model_copy(update={"roster": roster})
    inputs, copies = (settings.inputs, []) if settings.inputs else find_inputs(folder, settings)
    settings = settings.model_copy(update={"inputs": inputs})
    blocks, details = _survey(settings)
    is_new, chosen = not os.path.lexists(roster), {"inputs", "roster", *given}
    if is_new and not blocks:
        chosen.remove("roster")
    if not is_new and len(details) and not kept:
        settings = settings.model_copy(update={"multiwalk_details": True})
        chosen.add("multiwalk_details")
    table = _roster(blocks, details, settings) if is_new and blocks else None
    _write(table, roster, None if kept else settings_text(settings, chosen, folder), config)

    done = [f"Kept {config}." if kept else f"Wrote {config}."]
    if table is not None:
        done.append(f"Wrote {roster}, with {count(len(table), 'strategy', 'strategies')}.")
    elif not is_new:
        done.append(f"Kept {roster}.")
    if copies:
        done.append(
            f"Left out {listing(list(map(str, copies)))}, where the same files' names recur."
        )
    advice = _advice(table, details, roster) if blocks else []
    if kept and table is not None and load_settings(kept).roster is None:
        advice.append(f"Set `roster` in {config} to the new roster.")
    return Starter(config, done, advice, bool(blocks))


def _survey(settings: Settings) -> tuple[list[Block], pl.DataFrame]:
    """A file that still needs its `unit` gives its strategies' names even so. Other faults stop."""
    faults, blocks = Faults(), []
    if any(path.exists() for files in data_files(settings).values() for path in files):
        blocks = read_files(settings, faults).blocks
    with faults.gather():
        details = read_details(blocks, settings)
    if faults:
        faults.insert(
            0,
            "Nothing was written, as a roster would lack these files' strategies. Move a file that "
            "is no record out of the folder. Give a setting as a flag, such as --date-order, or "
            "in a settings file named by --config.",
        )
    faults.stop()
    return blocks, details


def _roster(blocks: list[Block], details: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """A start is left blank, which excludes the strategy, only where the user must give it."""
    named = {name for name in (*settings.benchmark, settings.risk_free) if isinstance(name, str)}
    rows = {
        name: {
            "strategy": name,
            "status": "candidate",
            "symbol": block.symbol,
            "incubation_start": None
            if holds_backtest(block) and not settings.incubation_start
            else "default",
        }
        for block in blocks
        for name in block.names
        if name not in named
    }
    margin = pl.col("margin").cast(pl.String).str.strip_suffix(".0")
    for row in details.with_columns(margin).cast(pl.String).iter_rows(named=True):
        rows.get(row["strategy"], {}).update({name: cell for name, cell in row.items() if cell})
    return pl.DataFrame([rows[name] for name in sorted(rows)], dict.fromkeys(GIVEN, pl.String))


def _write(table: pl.DataFrame | None, roster: Path, text: str | None, config: Path) -> None:
    """Both files or neither."""
    made = []
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        if text is not None:
            with config.open("x", encoding="utf-8") as file:
                made.append(config)
                file.write(text)
        if table is not None:
            if roster.suffix.lower() != ".csv":
                raise InputError(f"{roster}: there is no such file. Name a new roster *.csv.")
            made.append(roster)
            write_csv(table, roster, bom=True)
    except BaseException:
        for path in made:
            path.unlink(missing_ok=True)
        raise


def _advice(table: pl.DataFrame | None, details: pl.DataFrame, roster: Path) -> list[str]:
    advice = []
    if dated := details["incubation_start"].count():
        advice.append(
            f"MultiWalk's out-of-sample date is the `incubation_start` of "
            f"{count(dated, 'strategy', 'strategies')}. Where the rules were changed after it, "
            f"give the later date in {roster}"
            + (
                "."
                if table is not None
                else ", in a column of that name, and default in the other rows."
            )
        )
    if table is not None and table["incubation_start"].eq_missing("default").any():
        advice.append(
            f"Where `incubation_start` is default in {roster}, the setting of that name holds or, "
            "without it, the whole record counts. If part of a record is backtest, give its date."
        )
    return advice
