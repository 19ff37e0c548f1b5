"""`edgesieve history`: the saved runs."""

import argparse
from typing import Any

from edgesieve.cli.options import add_settings, print_json, settings_from
from edgesieve.cli.terminal import table
from edgesieve.mail import delivery
from edgesieve.runs.folder import Run, latest, list_runs
from edgesieve.settings.operation import Operation
from edgesieve.text import listing, number, percent

HEADER = ("Run", "As of", "Verdict", "Deployed", "Forecast", "Email", "Note", "Holdings")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the list as JSON")
    add_settings(parser, Operation, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    out = settings_from(arguments).out
    runs = list_runs(out)
    newest = latest(runs)
    entries = [_entry(saved, saved is newest) for saved in runs]
    if arguments.json:
        print_json(entries)
    elif entries:
        print(table(HEADER, map(_cells, entries), "<<<>><<<"))
    else:
        print(f"{out} holds no runs. Start one with `edgesieve run`, or give --out.")
    return 0


def _entry(saved: Run, is_latest: bool) -> dict[str, Any]:
    return {
        "id": saved.id,
        "started": saved.started.isoformat(),
        **saved.summary.model_dump(
            mode="json", include={"as_of", "verdict", "deployed", "forecast"}
        ),
        "weights": {row.strategy: row.weight for row in saved.holdings},
        "latest": is_latest,
        "rerun": saved.rerun,
        "email": delivery.state(saved) or None,
    }


def _cells(entry: dict[str, Any]) -> list[str]:
    return [
        *(entry[name] for name in ("id", "as_of", "verdict")),
        percent(entry["deployed"]),
        number(entry["forecast"]["sharpe"]),
        entry["email"] or "",
        "latest" * entry["latest"] + "rerun" * entry["rerun"],
        listing(list(entry["weights"])),
    ]
