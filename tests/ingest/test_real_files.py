"""Other people's files, where they are at hand. Totals are those that the platforms state."""

import pytest

import edgesieve
from tests.ingest.helpers import found, load, refusal

MAPPING = {"date_column": 3, "value_column": 8, "unit": "pnl"}


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("tradestation_bonds.csv", 54_138.75),
        ("tradestation_crude.csv", 125_800),
        ("multiwalk_gas.csv", 92_730),
        ("tradingview_a.csv", -1_761.78),
        ("tradingview_b.csv", -82.39),
        ("metatrader4.htm", 480.27),
        ("metatrader5.html", -499.25),
        ("ninjatrader_us.csv", 1_050.5),
        ("ninjatrader_eu.csv", 1_050.5),
        ("trades_no_header.csv", 42_025),
    ],
)
def test_totals(shared, name, total):
    frame = edgesieve.read(shared / "exports" / name, **MAPPING if "no_header" in name else {})
    assert frame["value"].sum() == pytest.approx(total, abs=0.025)


@pytest.mark.parametrize(
    ("name", "unit", "shape", "per_year"),
    [
        ("data/anomalies_monthly_percent.csv", "percent", (1188, 212), 12),
        ("data/anomalies_monthly_percent_2022.csv", "percent", (1164, 212), 12),
        ("data/anomalies_daily.parquet", None, (13_844, 55), 252),
        ("data/jkp_us_monthly_long.parquet", None, (1188, 153), 12),
        ("data/trend_followers_monthly.csv", None, (297, 26), 12),
        ("data/edhec_monthly.csv", None, (152, 13), 12),
        ("data/momentum_sweep_daily.parquet", None, (2516, 100), 252),
        ("data/french_49_industries.csv", "percent", (1147, 49), 12),
        ("exports/percent_day_first.csv", "percent", (263, 13), 12),
        ("exports/pandas_series.csv.gz", None, (1511, 1), 252),
    ],
)
def test_universes(shared, name, unit, shape, per_year):
    universe = load(shared / name, unit=unit)
    assert (universe.values.shape, universe.periods_per_year) == (shape, per_year)
    if unit:
        assert "`unit` to percent" in refusal(shared / name)


def test_a_roster(shared):
    data = shared / "data"
    universe = load(
        data / "anomalies_monthly_percent.csv", data / "anomalies_roster.csv", unit="percent"
    )
    assert universe.roster["incubation_start"].null_count() == 0
    assert len(found(universe, "stale")) == 17
