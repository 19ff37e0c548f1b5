"""`edgesieve score`: the selection on the terminal."""

import argparse

from edgesieve.api.selection import select_and_audit
from edgesieve.cli.options import add_settings, print_json, settings_from
from edgesieve.cli.summary import summary
from edgesieve.pipeline import read_universe
from edgesieve.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    selection = select_and_audit(read_universe(settings), settings, in_book=True)
    if arguments.json:
        print_json(selection.to_dict())
    else:
        print(summary(selection))
        if selection.audit:
            print("\nAudit", *map(printable, selection.audit.sentences), sep="\n- ")
    return 0
