"""`edgesieve trigger`: start a served run now."""

import argparse

from edgesieve import flows
from edgesieve.cli.options import add_settings, settings_from
from edgesieve.flows.trigger import trigger
from edgesieve.settings.operation import Operation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wait", action="store_true", help="wait for the run, and exit with its code"
    )
    parser.add_argument("--no-email", action="store_true", help="save the run, but send nothing")
    parser.add_argument("--draft", action="store_true", help="as for `run`")
    add_settings(parser, Operation, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    flows.quieten()
    saved = trigger(
        settings_from(arguments).out,
        wait=arguments.wait,
        send=not arguments.no_email,
        draft=arguments.draft,
    )
    if saved:
        print(saved.summary.headline, saved.report.absolute(), sep="\n")
    else:
        print("The run is queued. `edgesieve history` lists it once it is saved.")
    return 0
