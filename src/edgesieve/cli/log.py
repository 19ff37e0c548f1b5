"""`edgesieve log`: add a row to the trial log."""

import argparse
from datetime import date
from pathlib import Path

from edgesieve.cli.options import config_file
from edgesieve.errors import InputError
from edgesieve.ingest.trial_log import (
    MOST_SHARPE,
    MOST_VARIANTS,
    STAGES,
    append,
    distinct_trials,
    stage_number,
)
from edgesieve.settings import DEFAULT_FILE, load_settings
from edgesieve.text import count, printable

DEFAULT_LOG = Path("trials.csv")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", help="the trial's name; that of its record, if it reaches the input")
    add("--stage", default=STAGES[0], help=f"{', '.join(STAGES)} (default: {STAGES[0]})")
    add("--parameters", metavar="TEXT", help='such as "fast=10 slow=50"; others make a new trial')
    add("--sharpe", type=float, help="its annual Sharpe ratio at this stage")
    add("--variants", type=int, metavar="N", help="how many were tried to find it, as in a sweep")
    add("--dropped", metavar="WHY", help="the reason, if it goes no further")
    add("--date", type=date.fromisoformat, help="when it was tried, as 2024-01-31 (default: today)")
    add(
        "--trials",
        metavar="FILE",
        help=f"the log (default: the `trials` setting, or {DEFAULT_LOG})",
    )
    add("--config", metavar="FILE", help=f"the settings file (default: {DEFAULT_FILE}, if here)")


def run(arguments: argparse.Namespace) -> int:
    settings = load_settings(config_file(arguments), trials=arguments.trials)
    path = settings.trials or DEFAULT_LOG
    if not isinstance(path, Path):
        raise InputError(
            f"`trials` is {path}, so no run would read a log. Set it to a file, such as "
            f'"{DEFAULT_LOG}", and log the earlier trials with `--variants`.'
        )
    entry = _entry(arguments)
    total = int(distinct_trials(append(path, entry, settings.for_file(path)))["count"].sum())
    print(f"Logged {entry['name']} at {entry['stage']}. {path} holds {count(total, 'trial')}.")
    if settings.trials is None:
        print(f"To use it, give `--trials {path}` or set `trials` in {DEFAULT_FILE}.")
    return 0


def _entry(arguments: argparse.Namespace) -> dict[str, object]:
    name, parameters, dropped = (
        printable(text or "").strip() or None
        for text in (arguments.name, arguments.parameters, arguments.dropped)
    )
    stage, sharpe, variants = stage_number(arguments.stage), arguments.sharpe, arguments.variants
    if not name:
        raise InputError("The name is blank. Give the trial one.")
    if stage is None:
        raise InputError(f"`--stage` is {arguments.stage!r}. Give one of {', '.join(STAGES)}.")
    if sharpe is not None and not abs(sharpe) <= MOST_SHARPE:
        raise InputError(f"`--sharpe` is {sharpe}. Give an annual Sharpe ratio, such as 0.8.")
    if variants is not None and not 1 <= variants <= MOST_VARIANTS:
        raise InputError(f"`--variants` is {variants}. Give a count from 1 to {MOST_VARIANTS:,}.")
    return {
        "name": name,
        "date": arguments.date or date.today(),
        "stage": STAGES[stage],
        "parameters": parameters,
        "sharpe": None if sharpe is None else round(sharpe, 4),
        "variants": variants,
        "dropped": dropped,
    }
