"""The `edgesieve` command. Each subcommand is a module with `configure` and `run`."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence

from edgesieve import __version__
from edgesieve.cli.progress import show_progress
from edgesieve.errors import EdgesieveError

COMMANDS = {
    "demo": "run a generated universe through the whole flow",
    "init": "write a commented settings file and roster for a folder of exports",
    "check": "show what was read, and what looks wrong",
    "score": "show the selection on the terminal, writing no files",
    "run": "run the Prefect flow: run folder, report and email",
    "monitor": "check the holdings against their cut levels, and email new breaches",
    "replay": "walk the selection forward through history",
    "luck": "show the best Sharpe ratio to expect from trials without skill",
    "log": "add a trial to the trial log",
    "serve": "run the flow on a schedule and when data changes",
    "trigger": "start a served run now",
    "send": "email a saved run again, or send a test message",
    "history": "list the saved runs",
    "diff": "compare two saved runs",
    "verify": "recompute a saved run and confirm its result",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exit codes: 0 done, 1 failed, 2 bad input or settings, 3 saved but not emailed."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it lacks most alphabets
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="edgesieve",
        description="Which strategies deserve money, how much, and what to honestly expect.",
    )
    parser.add_argument("--version", action="version", version=f"edgesieve {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [name]:  # only the chosen command pays for its imports
            module = importlib.import_module(f"edgesieve.cli.{name}")
            module.configure(command)
    arguments = parser.parse_args(words)
    try:
        with show_progress():
            return int(module.run(arguments))
    except EdgesieveError as error:
        print(f"edgesieve: {error}", file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stderr.close()
        return 0
    except OSError as error:
        print(f"edgesieve: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
