"""`edgesieve run`: the whole flow, once."""

import argparse
import gc
from typing import TYPE_CHECKING

from edgesieve import flows
from edgesieve.cli.options import add_settings, config_file, given_settings
from edgesieve.cli.summary import summary
from edgesieve.errors import DeliveryError
from edgesieve.runs.history import opening

if TYPE_CHECKING:
    from edgesieve.flows.selection import Outcome

DRAFT = "a full report that is not advice: never the latest run, emailed or counted"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-email", action="store_true", help="save the run, but send nothing")
    parser.add_argument("--draft", action="store_true", help=DRAFT)
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    gc.set_threshold(100_000)  # most objects are those of libraries being loaded, which stay
    flows.quieten()
    outcome = flows.run(
        config=config_file(arguments),
        send=not arguments.no_email,
        draft=arguments.draft,
        **given_settings(arguments),
    )
    gc.freeze()  # spares Python a search of everything Prefect loaded, on its way out
    show(outcome, *["This is a draft, and not advice."] * arguments.draft)
    if outcome.undelivered:
        raise DeliveryError(outcome.undelivered)
    return 0


def show(outcome: "Outcome", *notes: str) -> None:
    """The decision, and last of all the report's path."""
    happened, alarms = opening(outcome.run)
    print(summary(outcome.selection, rows=0, opening=[*happened, *alarms]), "", *notes, sep="\n")
    print(outcome.run.report.absolute(), flush=True)
