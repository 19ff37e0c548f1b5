"""`edgesieve verify`: recompute a saved run and confirm its result."""

import argparse

from edgesieve.cli.options import add_settings, settings_from
from edgesieve.runs.folder import find_run
from edgesieve.runs.verify import verify
from edgesieve.settings.operation import Operation
from edgesieve.text import printable

FAULTS_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="id or folder (default: the latest)")
    add_settings(parser, Operation, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    found = verify(find_run(settings_from(arguments).out, arguments.run))
    faults = [*found.damage, *found.differences]
    print(found.in_words, *(f"  {printable(fault)}" for fault in faults[:FAULTS_SHOWN]), sep="\n")
    if more := len(faults[FAULTS_SHOWN:]):
        print(f"  ... and {more:,} more")
    return 0 if found.confirmed else 1
