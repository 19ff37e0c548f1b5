"""Each strategy's sheet, against plain sums."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from pytest import approx

import edgesieve
from tests.portfolio.books import QUICK

DATES = np.busday_offset("2019-01-01", np.arange(1218))  # to 2023-08-31
STARTS = {"s0": "2021-07-01", "s1": "all", "s2": "2023-06-15", "s3": "2024-01-01"}


@pytest.fixture(scope="module", params=["return", "pnl"])
def case(request):
    values = np.random.default_rng(5).normal(0.001, 0.01, (len(DATES), 4))
    values[-50:, 1] = np.nan
    values *= 1 if request.param == "return" else 1e4
    data = pl.DataFrame(values, list(STARTS)).fill_nan(None).with_columns(date=DATES)
    roster = pl.DataFrame({"strategy": list(STARTS), "incubation_start": list(STARTS.values())})
    settings = QUICK | {"unit": request.param, "risk_free": 0, "benchmark": "cash"}
    selection = edgesieve.select(data.select("date", *STARTS), roster=roster, **settings)

    def total(name, after, until=date.max):
        part = data.filter(pl.col("date") > after, pl.col("date") <= until)[name]
        return (1 + part).product() - 1 if request.param == "return" else part.sum()

    return selection, selection.sheets(STARTS, points=40), total


def test_months_and_years_are_plain_sums(case):
    _, sheets, total = case
    ends = {1: date(2023, 7, 31), 3: date(2023, 5, 31), 6: date(2023, 2, 28), 12: date(2022, 8, 31)}
    assert sheets["s0"].trailing == {n: approx(total("s0", end)) for n, end in ends.items()}
    edges = [date(2018, 12, 31), date(2019, 12, 31), date(2020, 12, 31), date(2021, 6, 30)]
    edges += [date(2021, 12, 31), date(2022, 12, 31), date(2023, 12, 31)]
    assert [tuple(year) for year in sheets["s0"].years] == [
        (end.year, approx(total("s0", edges[n], end)), n < 3, n in (2, 3, 5))
        for n, end in enumerate(edges[1:])
    ]


def test_months_that_the_incubation_does_not_cover_are_blank(case):
    _, sheets, _ = case
    known = {name: [n for n, gain in sheets[name].trailing.items() if gain] for name in sheets}
    assert known == {"s0": [1, 3, 6, 12], "s1": [3, 6, 12], "s2": [1], "s3": []}


def test_months_that_are_dated_by_their_first_day_fill_their_years():
    values = np.random.default_rng(0).normal(0.01, 0.02, 47)
    dates = (np.datetime64("2020-02") + np.arange(47)).astype("datetime64[D]")
    data = pl.DataFrame({"date": dates, "a": values})
    sheet = edgesieve.select(data, **QUICK | {"benchmark": "cash"}).sheets(["a"])["a"]
    assert [year.partial for year in sheet.years] == [True, False, False, False]
    assert sheet.trailing[12] == approx(np.prod(1 + values[-12:]) - 1)


def test_a_thinned_curve_keeps_its_ends_and_its_worst_falls(case):
    selection, sheets, total = case
    sheet, origin = sheets["s0"], float(selection.unit == "return")
    live = sheet.live_from
    assert len(sheet.dates) <= 40 and (np.diff(sheet.dates).astype(int) > 0).all()
    assert (sheet.dates[live].item(), sheet.equity[live]) == (date(2021, 6, 30), origin)
    assert sheet.equity[-1] - origin == approx(total("s0", date(2021, 6, 30)))
    assert sheet.drawdown[live:].min() == approx(sheet.worst_drawdown)
    assert sheet.drawdown[:live].min() == approx(sheet.backtest_drawdown)
    assert sheet.drawdown[-1] == approx(sheet.current_drawdown)
    peak = sheet.equity[live:].max()
    assert sheet.cut_equity == approx(peak + sheet.cut_level * (peak if origin else 1))
    assert sheet.cut_level == selection.strategies.filter(strategy="s0")["cut_level"][0]
    assert sheets["s1"].live_from == 0 and sheets["s3"].live_from == len(sheets["s3"].dates) - 1


def test_the_cones_start_on_the_curve_and_follow_the_forecast(case):
    selection, sheets, _ = case
    sheet, row = (
        sheets["s0"],
        selection.strategies.row(by_predicate=pl.col("strategy") == "s0", named=True),
    )
    assert sheet.expected.low[0] == sheet.expected.high[0] == approx(sheet.equity[-1])
    assert sheet.expected.dates[-1] - sheet.dates[-1] == np.timedelta64(365, "D")
    assert sheet.promised.dates[0] == sheet.dates[sheet.live_from]
    low, median, high = (np.log(x) if selection.unit == "return" else x for x in sheet.expected[1:])
    drag = row["volatility"] ** 2 / 2 * (selection.unit == "return")
    assert median[-1] - median[0] == approx(row["expected_sharpe"] * row["volatility"] - drag)
    width = 2 * 1.2816 * row["volatility"] * np.hypot(1, row["sharpe_error"])
    assert high[-1] - low[-1] == approx(width, rel=1e-4)
    assert sheets["s1"].promised is sheets["s2"].expected is sheets["s3"].promised is None
