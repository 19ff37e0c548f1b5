"""`edgesieve history`: the saved runs, and what went wrong between them."""

import argparse
from typing import Any

from edgesieve.cli.options import add_settings, print_json, settings_from
from edgesieve.cli.terminal import table
from edgesieve.runs import sent
from edgesieve.runs.folder import Run, latest, list_runs
from edgesieve.runs.incidents import list_incidents
from edgesieve.settings.operation import Operation
from edgesieve.text import listing, number, percent

HEADER = ("Run", "As of", "Verdict", "Deployed", "Forecast", "Email", "Note", "Holdings")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the list as JSON")
    parser.add_argument("--incidents", action="store_true", help="list only what went wrong")
    add_settings(parser, Operation, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    out = settings_from(arguments).out
    runs, incidents = list_runs(out), list_incidents(out)
    newest, email = latest(runs), sent.states(out, runs, incidents)
    entries = [_entry(saved, saved is newest, email[saved.id]) for saved in runs]
    if arguments.json:
        troubles = [i.model_dump(mode="json") | {"email": email[i.id] or None} for i in incidents]
        print_json(troubles if arguments.incidents else entries)
        return 0
    parts = []
    if not arguments.incidents:
        empty = f"{out} holds no runs. Start one with `edgesieve run`, or give --out."
        parts.append(table(HEADER, map(_cells, entries), "<<<>><<<") if entries else empty)
    if incidents:
        rows = [[f"{i.at:%Y-%m-%dT%H%M%SZ}", email[i.id], i.subject, i.cause] for i in incidents]
        parts.append(table(("Incident", "Email", "What happened", "Cause"), rows, "<<<<"))
    print("\n\n".join(parts) or f"{out} holds no incidents.")
    return 0


def _entry(saved: Run, is_latest: bool, email: str) -> dict[str, Any]:
    return {
        "id": saved.id,
        "started": saved.started.isoformat(),
        **saved.summary.model_dump(
            mode="json", include={"as_of", "verdict", "deployed", "forecast"}
        ),
        "weights": {row.strategy: row.weight for row in saved.holdings},
        "latest": is_latest,
        "rerun": saved.rerun,
        "draft": saved.draft,
        "email": email or None,
    }


def _cells(entry: dict[str, Any]) -> list[str]:
    return [
        *(entry[name] for name in ("id", "as_of", "verdict")),
        percent(entry["deployed"]),
        number(entry["forecast"]["sharpe"]),
        entry["email"] or "",
        ", ".join(note for note in ("latest", "rerun", "draft") if entry[note]),
        listing(list(entry["weights"])),
    ]
