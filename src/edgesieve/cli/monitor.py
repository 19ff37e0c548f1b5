"""`edgesieve monitor`: the holdings against their cut levels, without a new selection."""

import argparse
import json
import sys

from edgesieve import flows
from edgesieve.cli.options import add_settings, settings_from
from edgesieve.cli.terminal import table
from edgesieve.monitor.watch import Check, check, tell
from edgesieve.settings.operation import Email
from edgesieve.text import amount, count, percent, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-email", action="store_true", help="check, but send nothing")
    parser.add_argument("--json", action="store_true", help="print the same as JSON")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    found = check(settings)
    print(json.dumps(found.to_dict(), indent=2, default=str) if arguments.json else _shown(found))
    if not settings.email or arguments.no_email:
        return 0
    if told := tell(found, settings.out, settings.email, _send):
        print(f"Emailed {count(told, 'new breach', 'new breaches')}.", file=sys.stderr)
    return 0


def _send(email: Email, subject: str, text: str) -> None:
    """Most checks send nothing, and need not load the means to."""
    from edgesieve.flows import mail

    flows.quieten()
    mail.send_note(email, subject, text)


def _shown(found: Check) -> str:
    rows = [
        [
            each.strategy,
            amount(-each.current, found.unit),
            amount(-each.limit, found.unit),
            percent(each.current / each.limit),
            f"past it since {each.crossed}" * bool(each.crossed),
            f"no data after {each.until}" * (each.until < found.as_of),
        ]
        for each in found.holdings
    ]
    header = ["Strategy", "Drawdown", "Cut level", "Used", "", ""]
    notes = [f"The last advice is run {found.advice}."] * bool(found.advice)
    notes += ["Amounts are for one contract."] * (found.unit == "pnl")
    parts = [printable(found.in_words), rows and table(header, rows, "<>>><<"), " ".join(notes)]
    return "\n\n".join(part for part in parts if part)
