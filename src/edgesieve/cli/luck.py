"""`edgesieve luck`: what the best of many trials shows without skill, and what follows."""

import argparse
import csv
import json
import sys
from dataclasses import asdict
from itertools import product

from edgesieve.cli.terminal import table
from edgesieve.errors import InputError
from edgesieve.stats.order_statistics import Luck, luck
from edgesieve.text import count, number

MOST_CASES = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Several values make a grid: --trials 10 100 1000 --periods 252,504"
    for flag, letter, text in (
        ("--trials", "N", "how many independent strategies were tried"),
        ("--periods", "T", "how many periods each was tested on"),
        ("--holdout", "H", "how many further periods the best is tested on (default: as many)"),
    ):
        required = flag != "--holdout"
        parser.add_argument(flag, metavar=letter, nargs="+", required=required, help=text)
    parser.add_argument(
        "--periods-per-year", type=int, default=252, metavar="Q", help="(default: 252)"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON: an object, or a grid's list")
    form.add_argument("--csv", action="store_true", help="print CSV")


def run(arguments: argparse.Namespace) -> int:
    trials, periods, holdouts = (_counts(arguments, n) for n in ("trials", "periods", "holdout"))
    if len(trials) * len(periods) * max(len(holdouts), 1) > MOST_CASES:
        raise InputError(f"The grid has more than {MOST_CASES:,} cases. Give fewer values.")
    cases = [
        luck(tried, length, holdout, arguments.periods_per_year)
        for tried, length in product(trials, periods)
        for holdout in holdouts or [length]
    ]
    rows = [asdict(case) for case in cases]
    if arguments.json:
        print(json.dumps(rows if len(rows) > 1 else rows[0], indent=2, allow_nan=False))
    elif arguments.csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows([rows[0], *map(dict.values, rows)])
    else:
        print(_table(cases), _in_words(cases[0]), sep="\n\n")
    return 0


def _counts(arguments: argparse.Namespace, name: str) -> list[int]:
    words = " ".join(getattr(arguments, name) or []).replace(",", " ").split()
    for word in words:
        if not word.isdecimal() or word.startswith("0") or len(word) > 13:
            raise InputError(
                f"`--{name}` has {word!r}. Give whole numbers from 1 to 10^12; a comma parts two "
                "values, so write a thousand as 1000."
            )
    if not words and name != "holdout":
        raise InputError(f"`--{name}` is empty. Give a whole number.")
    return [int(word) for word in words]


def _table(cases: list[Luck]) -> str:
    header = ["Trials", "Periods", "Holdout", "Median best", "90% range", "Holdout matches it"]
    rows = [
        [
            *(f"{figure:,}" for figure in (case.trials, case.periods, case.holdout)),
            number(case.median_best_sharpe),
            f"{number(case.low_best_sharpe)} to {number(case.high_best_sharpe)}",
            _chance(case.holdout_match_probability),
        ]
        for case in cases
    ]
    return table(header, rows, ">" * len(header))


def _in_words(case: Luck) -> str:
    return (
        f"With no skill at all, the best of {count(int(case.trials), 'trial')} of "
        f"{case.periods:,} periods typically shows an annual Sharpe of "
        f"{number(case.median_best_sharpe)}.\nA holdout of {case.holdout:,} periods then typically "
        f"shows 0, stays below {number(case.holdout_high_sharpe)} 95% of the time, and matches "
        f"that best {_chance(case.holdout_match_probability)} of the time."
    )


def _chance(probability: float) -> str:
    return f"{100 * probability:.2g}%" if probability >= 1e-6 else "under 0.0001%"
