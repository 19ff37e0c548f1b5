"""`edgesieve check`: what was read, and what looks wrong."""

import argparse
from dataclasses import asdict
from typing import Any

from edgesieve.cli.options import add_settings, print_json, settings_from
from edgesieve.cli.terminal import table
from edgesieve.ingest.overview import overview
from edgesieve.ingest.questions import also_asking
from edgesieve.ingest.trials import about_trials
from edgesieve.pipeline import unsettled
from edgesieve.text import UNDEFINED, count, number, percent, printable

_WORDS = ("strategy", "format", "unit", "frequency", "first", "last")
_HEADER = (*map(str.capitalize, _WORDS), "Observations", "Total", "Evidence")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the same as JSON")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    with also_asking(asked := about_trials(settings)):
        document, universe = overview(settings)
    document["questions"] = list(map(asdict, asked + unsettled(universe, settings)))
    if arguments.json:
        print_json(document)
        return 0
    strategies, findings = document["strategies"], document["findings"]
    files = count(len({row["file"] for row in strategies} - {None}), "file")
    print(f"Read {count(len(strategies), 'strategy', 'strategies')} from {files}.\n")
    print(table(_HEADER, map(_cells, strategies), "<<<<<<>>>"))
    warnings = [finding for finding in findings if not finding["stops"]]
    lists = {
        "A selection stops until these are settled": document["questions"],
        "Warnings": warnings,
    }
    for title, items in lists.items():
        if items:
            print(f"\n{title}:", *(f"- {printable(item['message'])}" for item in items), sep="\n")
    if not findings:
        print("\nNothing looks wrong in the data.")
    return 0


def _cells(row: dict[str, Any]) -> list[str]:
    is_money = row["unit"] in ("pnl", "cumulative_pnl")
    return [
        *(row[name] or UNDEFINED for name in _WORDS),
        f"{row['observations']:,}",
        number(row["total"]) if is_money else percent(row["total"], 1),
        f"{row['evidence']:,}",
    ]
