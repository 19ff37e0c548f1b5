"""The `luck` command."""

import csv
import json
import subprocess
import sys

import pytest
from pytest import approx

CASE = ("luck", "--trials", 100, "--periods", 252)


def test_one_case_as_json_and_as_a_table(command):
    document = json.loads(command(*CASE, "--json")[1])
    assert document["median_best_sharpe"] == approx(2.48, abs=0.005)
    assert document["holdout_match_probability"] == approx(0.0069, abs=0.00005)
    row = command(*CASE)[1].splitlines()[1].split()
    assert (row[3], row[-1]) == ("2.48", "0.69%")


def test_a_grid_is_the_same_in_csv_and_json(command):
    grid = ("luck", "--trials", "10,100", 1000, "--periods", 24, 60, "--holdout", 12)
    cases = json.loads(command(*grid, "--json")[1])
    rows = list(csv.DictReader(command(*grid, "--csv")[1].splitlines()))
    assert len(cases) == 6
    assert [{name: float(cell) for name, cell in row.items()} for row in rows] == cases


@pytest.mark.parametrize(
    "words",
    [
        ("--trials", 0),
        ("--trials", "1,000"),
        ("--trials", "all"),
        ("--trials", "9" * 400),
        ("--periods", 2),
        ("--holdout", 1),
        ("--periods-per-year", 0),
        ("--trials", *range(1, 200), "--periods", *range(3, 200)),
    ],
)
def test_bad_values_are_refused(command, words):
    code, printed = command(*CASE, *words)
    assert (code, "Give" in printed) == (2, True)


def test_it_loads_no_heavy_library():
    script = (
        "import sys; from edgesieve.cli.main import main\n"
        "main(['luck', '--trials', '9', '--periods', '9'])\n"
        "assert not {'polars', 'pydantic', 'scipy.stats'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
