"""Invented numbers in the layouts of public files. The totals were worked out apart."""

from pathlib import Path

import pytest

from tests.ingest.helpers import load, refusal, totals

SAMPLES = Path(__file__).with_name("samples")
FUNDS = {"Alpha Index": 0.0401, "Beta Index": -0.0102}


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("overflow_hidden.html", {}, {"alpha": 0.082, "beta": -0.078}),
        ("deposit_long.csv", {"unit": "equity"}, {"alpha": -0.0047}),
        ("log_returns.csv", {}, {"log_returns": -0.1245}),
        ("log_returns.csv", {"unit": "return"}, {"log_returns": -0.1245}),
        ("one_strategy_figures.csv", {"unit": "pnl"}, {"one_strategy_figures": -30_200}),
        ("french_factors.csv", {"unit": "percent"}, {"Mkt-RF": 0.1435}),
        ("french.zip", {"unit": "percent"}, {"Mkt-RF": 0.1435}),
        ("french_x1.csv", {"unit": "percent"}, {"Alpha": 0.04529}),
        ("hedge_index_three_headers.csv", {"value_column": "ROR"}, FUNDS),
        ("hedge_index_three_headers.csv", {"unit": "equity"}, FUNDS),
        ("hedge_index_three_headers.csv", {}, FUNDS),
        ("hourly.csv", {}, {"hourly": -0.01247}),
    ],
)
def test_totals(name, settings, expected):
    found = totals(SAMPLES / name, **settings)
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=3e-4)
    assert name.startswith("french") or found.keys() == expected.keys()


def test_hourly_returns_become_days():
    assert len(load(SAMPLES / "hourly.csv").dates) == 8


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("cut_off.csv", {}, "line 8: the last row is incomplete"),
        ("currency_column.csv", {"unit": "pnl"}, "HKD, JPY and USD"),
        ("currency_long.csv", {"unit": "pnl"}, "JPY and USD"),
        ("deposit_long.csv", {}, "Set `unit` to equity."),
        ("one_strategy_figures.csv", {}, "Set `unit` to pnl."),
        ("french_factors.csv", {}, "Set `unit` to percent."),
        ("french.zip", {}, "Set `unit` to percent."),
        ("french_x1.csv", {}, "Set `unit` to percent."),
    ],
)
def test_stops(name, settings, cause):
    assert cause in refusal(SAMPLES / name, **settings)
