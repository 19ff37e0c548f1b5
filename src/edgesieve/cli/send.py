"""`edgesieve send`: email a saved run, or a test message."""

import argparse

from edgesieve import flows
from edgesieve.cli.options import add_settings, settings_from
from edgesieve.errors import InputError
from edgesieve.flows import mail
from edgesieve.mail import delivery
from edgesieve.runs.folder import find_run
from edgesieve.settings.operation import Operation
from edgesieve.text import listing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="its id (default: the latest)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--again", action="store_true", help="also to those who already have it")
    mode.add_argument("--test", action="store_true", help="send a test message instead")
    add_settings(parser, Operation, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    if not (email := settings.email):
        raise InputError("There is no [email] in the settings. Add one with host, sender and to.")
    flows.quieten()
    if arguments.test:
        text = "The email settings work. Reports will arrive from this address."
        delivery.send_note(email, mail.password(email), "test message", text)
        print(f"Sent a test message to {listing(delivery.recipients(email), 10)}.")
        return 0
    saved = find_run(settings.out, arguments.run)
    if reached := mail.send_report(saved, email, again=arguments.again):
        print(f"Sent run {saved.id} to {listing(reached, 10)}.")
    else:
        print(f"Everyone already has run {saved.id}. Add --again to send it once more.")
    return 0
