"""A first settings file and roster for a folder of exports."""

import json
import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults
from edgesieve.ingest.formats.files import data_files, is_roster
from edgesieve.ingest.records import interpret, read_files
from edgesieve.schemas.roster import COLUMNS
from edgesieve.schemas.sheets import write_csv
from edgesieve.settings import DEFAULT_FILE, Settings, load_settings
from edgesieve.text import printable

_TITLE = """\
# Settings for edgesieve. To use a line that starts with #, remove the #.
# Paths are relative to this file. Each setting is also a flag, such as --max-positions.
"""
# The settings that most users need: an example, and what it means.
_USUAL = {
    "inputs": ("", "Files, folders or globs to read."),
    "roster": ("", "The strategies' status, incubation start, group, margin and holding."),
    "trials": (
        "",
        "Required: how many strategies you tried, the discarded ones and every variant included.\n"
        'Give a number, the path of a trial log, or "all" if the inputs hold every one.',
    ),
    "incubation_start": (
        "2024-01-31",
        'Rows before this date are backtest, and never evidence; "all" means there is none.\n'
        "A roster column of this name gives each strategy its own date.",
    ),
    "unit": (
        '"percent"',
        "What the numbers are: return, percent, pnl, cumulative_pnl or equity.",
    ),
    "risk_free": ("0.04", "The annual risk-free rate, taken off returns."),
    "cost_per_trade": ("12.5", "A further cost of each closed trade, for trade lists."),
    "max_positions": ("7", "The most strategies to hold."),
    "max_weight": ("0.4", "The largest share of one holding."),
    "max_correlation": ("0.7", "The highest correlation between two holdings."),
    "max_group_weight": ("0.5", "The largest share of one roster group."),
    "capital": ("100000", "With `target_volatility`, turns P&L records into contracts."),
    "target_volatility": ("0.15", "Annual, as a share of capital."),
    "max_margin": ("0.5", "The most margin to use, as a share of capital."),
    "out": ('"runs"', "Where runs and their reports are saved."),
}
_TABLES = """\
# Reading settings for some of the files only.
# [files."fund_*.csv"]
# unit = "percent"
# date_order = "day_first"

# Email each report.
# [email]
# host = "smtp.example.com"
# sender = "reports@example.com"
# to = ["committee@example.com"]

# When `edgesieve serve` runs the selection.
# [schedule]
# cron = "0 7 1 * *"
# timezone = "America/New_York"
"""


@dataclass(frozen=True)
class Starter:
    roster: Path
    is_new: bool  # the roster
    strategies: int
    to_do: list[str]  # before a selection can run


def write_starter(folder: Path, given: dict[str, Any]) -> Starter:
    """Write the `given` settings too. A roster that is there is kept; nothing is overwritten."""
    config = folder / DEFAULT_FILE
    if os.path.lexists(config):
        raise InputError(f"{config} is there already. Edit it, or remove it and try again.")
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the folder that holds it.")
    settings = load_settings(**given)
    folder.mkdir(parents=True, exist_ok=True)
    found = next(filter(is_roster, sorted(folder.iterdir())), folder / "roster.csv")
    settings = settings.model_copy(update={"roster": settings.roster or found})
    settings = settings.model_copy(update={"inputs": _folders_with_data(folder, settings)})
    blocks, faults = _survey(settings)
    roster = settings.roster or found
    is_new = not os.path.lexists(roster)
    undated = any(block.is_export for block in blocks) and not settings.incubation_start
    if is_new:
        write_csv(_roster(blocks, undated), roster, bom=True)
    with config.open("x", encoding="utf-8") as file:
        file.write(_settings_text(settings, {"inputs", "roster", *given}, folder, faults))
    to_do = list(faults)
    if settings.trials is None:
        to_do.append(f"Set `trials` in {config}: how many strategies you tried in all.")
    if undated:
        to_do.append(
            f"Give each strategy its `incubation_start` in {roster}: a date, or all. Exports "
            "usually hold the backtest too, and that is no evidence."
        )
    return Starter(roster, is_new, sum(len(block.names) for block in blocks), to_do)


def _folders_with_data(folder: Path, settings: Settings) -> tuple[Path, ...]:
    inner = (path for path in sorted(folder.iterdir()) if path.is_dir())
    places = (folder, *(p for p in inner if p.name[0] != "." and p.name != settings.out.name))
    found = data_files(settings.model_copy(update={"inputs": places}))
    return (folder,) if found[folder] else tuple(filter(found.get, places)) or (folder,)


def _survey(settings: Settings) -> tuple[list[Block], Faults]:
    """A file that still needs a setting, such as `unit`, gives its strategies' names even so."""
    if not any(data_files(settings).values()):
        return [], Faults(
            [f"Put your exports in {settings.inputs[0]}, and list them in the roster."]
        )
    faults = Faults()
    records = read_files(settings, faults)
    blocks = records.blocks
    if blocks:
        with faults.gather():
            interpret(records, settings, Faults())
    return blocks, faults


def _roster(blocks: list[Block], undated: bool) -> pl.DataFrame:
    """A blank start excludes a strategy, so that column is written only if it must be filled."""
    symbols = dict(sorted((name, block.symbol or "") for block in blocks for name in block.names))
    cells: dict[str, list[Any]] = {
        "strategy": list(symbols),
        "status": ["candidate"] * len(symbols),
        "symbol": [symbol or None for symbol in symbols.values()],
    }
    headers = [name for name in COLUMNS if name != "excluded"]
    return pl.DataFrame(
        pl.Series(name, cells.get(name, [None] * len(symbols)), pl.String)
        for name in headers
        if undated or name != "incubation_start"
    )


def _settings_text(settings: Settings, chosen: set[str], folder: Path, faults: Faults) -> str:
    others = {n: ("", f"{Settings.model_fields[n].description}.") for n in sorted(chosen)}
    parts = [_TITLE + "".join(f"# To do: {printable(fault)}\n" for fault in faults)]
    for name, (example, meaning) in (_USUAL | others | _USUAL).items():
        comment = "".join(f"# {line}\n" for line in (meaning[0].upper() + meaning[1:]).split("\n"))
        if name in chosen:
            parts.append(f"{comment}{name} = {_toml(getattr(settings, name), folder)}\n")
        else:
            parts.append(f"{comment}# {name} = {example}".rstrip() + "\n")
    return "\n".join([*parts, _TABLES])


def _toml(value: Any, folder: Path) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(_toml(item, folder) for item in value)}]"
    if isinstance(value, Path):
        value = Path(os.path.relpath(value, folder)).as_posix()
    return str(value) if isinstance(value, date) else json.dumps(value, ensure_ascii=False)
