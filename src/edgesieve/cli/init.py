"""`edgesieve init`: a commented settings file and a roster for a folder of exports."""

import argparse
import shlex
from pathlib import Path

from edgesieve.cli.options import add_settings, given_settings
from edgesieve.ingest.starter import write_starter
from edgesieve.settings import DEFAULT_FILE
from edgesieve.text import count, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=".", metavar="DIR", help="where the exports are (default: .)"
    )
    add_settings(parser, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.folder)
    starter = write_starter(folder, given_settings(arguments))
    config, names = folder / DEFAULT_FILE, count(starter.strategies, "strategy", "strategies")
    print(f"Wrote {config}.")
    print(f"Wrote {starter.roster}, with {names}." if starter.is_new else f"Kept {starter.roster}.")
    flag = "" if config == DEFAULT_FILE else f" --config {shlex.quote(str(config))}"
    steps = [*starter.to_do, f"Run `edgesieve check{flag}`, then `edgesieve run{flag}`."]
    print("\nNext:", *(f"{n}. {printable(step)}" for n, step in enumerate(steps, 1)), sep="\n")
    return 0
