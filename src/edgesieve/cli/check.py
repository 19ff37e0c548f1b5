"""`edgesieve check`: what was read, and what looks wrong."""

import argparse
from typing import Any

from edgesieve.cli.options import add_settings, print_json, settings_from
from edgesieve.cli.terminal import table
from edgesieve.ingest.overview import overview
from edgesieve.text import UNDEFINED, count, number, percent, printable

_WORDS = ("strategy", "format", "unit", "frequency", "first", "last")
_HEADER = (*map(str.capitalize, _WORDS), "Observations", "Total", "Evidence")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the same as JSON")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    document = overview(settings_from(arguments))
    if arguments.json:
        print_json(document)
        return 0
    strategies, findings = document["strategies"], document["findings"]
    files = count(len({row["file"] for row in strategies} - {None}), "file")
    print(f"Read {count(len(strategies), 'strategy', 'strategies')} from {files}.\n")
    print(table(_HEADER, map(_cells, strategies), "<<<<<<>>>"))
    for stops, title in ((True, "A selection stops until these are settled"), (False, "Warnings")):
        if lines := [f"- {printable(f['message'])}" for f in findings if f["stops"] == stops]:
            print(f"\n{title}:", *lines, sep="\n")
    if not findings:
        print("\nNothing looks wrong.")
    return 0


def _cells(row: dict[str, Any]) -> list[str]:
    is_money = row["unit"] in ("pnl", "cumulative_pnl")
    return [
        *(row[name] or UNDEFINED for name in _WORDS),
        f"{row['observations']:,}",
        number(row["total"]) if is_money else percent(row["total"], 1),
        f"{row['evidence']:,}",
    ]
