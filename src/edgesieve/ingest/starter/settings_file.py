"""The text of a first settings file."""

import json
import os
from datetime import date
from pathlib import Path
from typing import Any

from edgesieve.settings import Settings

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
    "risk_free": (
        "0.04",
        "Cash, which is taken off returns: an annual rate, or a column or a file of its returns.\n"
        "0 is right for futures and long-short returns.",
    ),
    "benchmark": (
        '"cash"',
        'What must be beaten: columns or files, such as ["sp500.csv"], or "cash" for none.',
    ),
    "cost_per_trade": ("12.5", "A further cost of each closed trade, for trade lists."),
    "max_positions": ("7", "The most strategies to hold. If not set, from 7 to 20."),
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

# The meaning of your own roster's headers and statuses, where `edgesieve check` asks.
# [roster_columns]
# "Start Date" = "incubation_start"
# [roster_statuses]
# "On hold" = "candidate"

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


def settings_text(settings: Settings, chosen: set[str], folder: Path) -> str:
    """The `chosen` settings are in force, and the other usual ones are comments."""
    others = {n: ("", f"{Settings.model_fields[n].description}.") for n in sorted(chosen)}
    parts = [_TITLE]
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
