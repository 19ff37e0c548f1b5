"""`edgesieve send`: email a saved run, or a test message."""

import argparse

from edgesieve import flows
from edgesieve.cli.options import add_settings, settings_from
from edgesieve.errors import DeliveryError, InputError
from edgesieve.flows import mail
from edgesieve.mail import delivery
from edgesieve.mail.outbox import Outbox, title
from edgesieve.runs.folder import Run, find_run, latest, list_runs
from edgesieve.settings.operation import Operation
from edgesieve.text import listing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", metavar="RUN", help="its id (default: the latest, and all that waits)"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--again", action="store_true", help="also to those who already have it")
    mode.add_argument("--test", action="store_true", help="send a test message instead")
    add_settings(parser, Operation, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    if not (email := settings.email):
        raise InputError("There is no [email] in the settings. Add one with host, sender and to.")
    flows.quieten()
    password = mail.password(email)
    if arguments.test:
        text = "The email settings work. Reports will arrive from this address."
        delivery.send_note(email, password, "test message", text)
        print(f"Sent a test message to {listing(delivery.recipients(email), 10)}.")
        return 0
    owed = [] if arguments.run else Outbox(settings).owed()
    saved = latest(list_runs(settings.out)) if owed else find_run(settings.out, arguments.run)
    faults = []
    for item in [*(each for each in owed if each != saved), *filter(None, [saved])]:
        try:
            if isinstance(item, Run):
                again = arguments.again and item == saved
                reached = delivery.deliver(item, email, password, again=again)
            else:
                reached = delivery.notify(item, settings.out, email, password)
        except DeliveryError as error:
            faults.append(str(error))
            continue
        if reached:
            print(f"Sent {title(item)} to {listing(reached, 10)}.")
        else:
            print(f"Everyone already has {title(item)}. Add --again to send it once more.")
    if faults:
        raise DeliveryError("\n".join(faults))
    return 0
