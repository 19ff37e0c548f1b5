"""`edgesieve replay`: the selection, walked forward through history."""

import argparse
import json
import sys
from pathlib import Path

from edgesieve import reports
from edgesieve.cli.options import add_settings, print_json, settings_from
from edgesieve.cli.terminal import table
from edgesieve.errors import InputError
from edgesieve.pipeline import read_universe
from edgesieve.replay import Replay, replay_from
from edgesieve.text import listing, number, percent, printable

LATEST_STEPS = 12


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    parser.add_argument(
        "--report",
        metavar="DIR",
        type=Path,
        help="also write replay.pdf, replay.html and replay.json into this folder",
    )
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    universe = read_universe(settings)
    if folder := arguments.report:
        if folder.is_file():
            raise InputError(f"`--report` is {folder}, which is a file. Give a folder.")
        if settings.pdf:
            reports.require_pdf()
    result = replay_from(universe, settings)
    if folder:  # first, so that a closed pipe cannot lose it
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "replay.json").write_text(json.dumps(result.to_dict(), indent=2), "utf-8")
        report = reports.write_replay_report(result, folder, pdf=settings.pdf)
    if arguments.json:
        print_json(result.to_dict())
    else:
        print(_summary(result))
    if folder:
        print(report, file=sys.stderr if arguments.json else sys.stdout)
    return 0


def _summary(result: Replay) -> str:
    rules = [
        [
            result.labels[name],
            f"{number(rule.sharpe)} +/- {number(rule.sharpe_error)}",
            number(rule.sharpe_as_weighted),
            percent(rule.max_drawdown),
            percent(rule.turnover),
            number(rule.positions, 1),
        ]
        for name, rule in result.rules.items()
    ]
    steps = [
        [
            str(step.as_of),
            step.verdict,
            percent(step.deployed),
            *map(number, (step.naive_sharpe, step.forecast, step.outcome)),
            listing(step.added, 2),
            listing(step.dropped, 2),
        ]
        for step in result.steps[-LATEST_STEPS:]
    ]
    by_rule = ["Rule", "Sharpe", "As weighted", "Drawdown", "Turnover a year", "Positions"]
    by_step = ["Decision", "Verdict", "Deployed", "Naive", "Forecast", "Outcome", "In", "Out"]
    tables = table(by_rule, rules, "<>>>>>"), table(by_step, steps, "<<>>>><<")
    notes = (printable(item.in_words) for item in result.parameters)
    return "\n\n".join(filter(None, [result.headline, result.rules_in_words, *tables, *notes]))
