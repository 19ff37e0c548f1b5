"""`edgesieve init`: a commented settings file and a roster for a folder of exports."""

import argparse
import shlex
from pathlib import Path
from typing import Any

from edgesieve.cli.options import add_settings, given_settings
from edgesieve.errors import InputError
from edgesieve.ingest import survey
from edgesieve.ingest.questions import also_asking
from edgesieve.ingest.starter.write import write_starter
from edgesieve.ingest.trials import about_trials
from edgesieve.pipeline import unsettled
from edgesieve.settings import DEFAULT_FILE, load_settings
from edgesieve.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=".", metavar="DIR", help="where the exports are (default: .)"
    )
    add_settings(parser, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    folder, given = Path(arguments.folder), given_settings(arguments)
    starter = write_starter(folder, given, arguments.config and Path(arguments.config))
    print(*map(printable, starter.done), sep="\n")
    config = shlex.quote(str(starter.config))
    flag = "" if starter.config == DEFAULT_FILE else f" --config {config}"
    if starter.has_data:
        steps = [*_questions(starter.config, given), *starter.advice]
    else:
        again = f"edgesieve init {shlex.quote(str(folder))} --config {config}"
        steps = [f"Put your exports in {folder}. Then `{again}` writes a roster."]
    steps.append(f"Run `edgesieve check{flag}`, then `edgesieve run{flag}`.")
    print(f"\nNext (settings go in {printable(str(starter.config))}):")
    print(*(f"{n}. {printable(step)}" for n, step in enumerate(steps, 1)), sep="\n")
    return 0


def _questions(config: Path, given: dict[str, Any]) -> list[str]:
    """Those that `edgesieve check` would ask of what was just written."""
    settings = load_settings(config, **given)
    try:
        with also_asking(asked := about_trials(settings)):
            universe = survey(settings)
    except InputError as error:
        return str(error).splitlines()
    return [question.message for question in asked + unsettled(universe, settings)]
