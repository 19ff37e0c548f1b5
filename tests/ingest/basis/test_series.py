"""Cash and benchmarks: where they come from, and how they meet the strategies' periods."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

from edgesieve import InputError, ingest
from edgesieve.settings import load_settings
from tests.ingest.helpers import found, load, month_ends, record, refusal, returns, weekdays

MONTHS = month_ends(36)
FUNDS = returns(dates=MONTHS, scale=0.03)
BILLS = pl.DataFrame({"date": MONTHS, "bills": np.linspace(0.001, 0.004, 36)})
INDEX = returns(names=["index"], seed=5, dates=MONTHS, scale=0.04)
DAYS = weekdays(900, "2019-11-01")
DAILY_INDEX = returns(names=["index"], seed=6, dates=DAYS)


def values(universe, name):
    return universe.values[:, universe.names.index(name)]


def french(save):
    factors = returns(names=["Mkt-RF", "SMB", "Mom   "], seed=7, dates=MONTHS, scale=0.04)
    frame = factors.with_columns(RF=BILLS["bills"]).with_columns(
        pl.exclude("date") * 100, date=pl.col("date").dt.strftime("%Y%m")
    )
    return save(frame, "french.csv"), factors


def test_a_rate_is_taken_off_every_period_and_recorded():
    universe = load(FUNDS, risk_free=0.036)
    np.testing.assert_allclose(values(universe, "a"), FUNDS["a"] - 0.003)
    np.testing.assert_allclose(universe.cash, 0.003)
    assert (universe.basis.cash_rate, universe.basis.cash_series) == (0.036, None)
    assert load(FUNDS).basis.cash_rate is None
    assert load(FUNDS, risk_free=0).basis.cash_rate == 0


@pytest.mark.parametrize("way", ["column", "file", "folder", "polars", "pandas"])
def test_a_cash_series_is_taken_off_and_is_no_strategy(save, way):
    if way == "column":
        universe = load(FUNDS.join(BILLS, "date"), risk_free="Bills")
    elif way == "file":
        universe = load(FUNDS, risk_free=str(save(BILLS)))
    elif way == "folder":
        universe = load(save(FUNDS).parent, risk_free=save(BILLS, "bills.csv"))
    else:
        series = pd.Series(BILLS["bills"].to_numpy(), pd.DatetimeIndex(MONTHS), name="bills")
        universe = ingest.load(
            load_settings(), FUNDS, risk_free=BILLS if way == "polars" else series
        )
    assert universe.names == ("a", "b", "c")
    np.testing.assert_allclose(values(universe, "b"), FUNDS["b"] - BILLS["bills"])
    np.testing.assert_allclose(universe.cash, BILLS["bills"])
    assert universe.basis.cash_series == "bills"
    assert universe.basis.cash_rate == pytest.approx(0.03)


def test_a_column_a_file_and_the_roster_give_the_same_benchmark(save):
    both, settings = FUNDS.join(INDEX, "date"), {"risk_free": 0.012, "cost_per_year": 0.024}
    settings["incubation_start"] = "2021-01-01"
    roster = pl.DataFrame(
        {"strategy": ["a", "b", "c", "index"], "status": [None] * 3 + ["benchmark"]}
    )
    for universe in [
        load(both, benchmark="index", **settings),
        load(FUNDS, benchmark=[str(save(INDEX))], **settings),
        load(both, roster, **settings),
        ingest.load(load_settings(**settings), FUNDS, benchmark=INDEX),
    ]:
        assert universe.roster["status"].to_list() == ["candidate"] * 3 + ["benchmark"]
        np.testing.assert_allclose(values(universe, "index"), INDEX["index"] - 0.001)
        np.testing.assert_allclose(values(universe, "a")[12:], FUNDS["a"][12:] - 0.003)
        assert universe.basis.benchmarks == universe.basis.less_cash == ("index",)
        assert universe.basis.evidence == "incubation"
        assert universe.findings == ()


def test_cash_as_the_benchmark_adds_none_and_goes_with_no_other():
    assert load(FUNDS, benchmark="cash").names == ("a", "b", "c")
    assert load_settings(benchmark="cash").above_cash_only
    assert not load_settings().above_cash_only
    roster = pl.DataFrame({"strategy": ["a"], "status": ["benchmark"]})
    assert "`benchmark` is cash, but a is" in refusal(FUNDS, roster, benchmark="cash")
    assert "cash alone" in refusal(FUNDS, benchmark=["cash", "a"])


@pytest.mark.parametrize("stamp", ["month_end", "month_start"])
def test_a_daily_benchmark_is_compounded_to_months(save, stamp):
    funds = FUNDS.with_columns(getattr(pl.col("date").dt, stamp)())
    universe = load(funds, benchmark=save(DAILY_INDEX))
    by_month = DAILY_INDEX.group_by(pl.col("date").dt.month_end()).agg(
        index=(1 + pl.col("index")).product() - 1
    )
    np.testing.assert_array_equal(universe.dates, funds["date"].to_numpy())
    np.testing.assert_allclose(
        values(universe, "index"), FUNDS.join(by_month, "date").sort("date")["index"]
    )


def test_month_start_stamps_line_up_with_month_ends(save):
    early = save(INDEX.with_columns(pl.col("date").dt.month_start()))
    np.testing.assert_allclose(values(load(FUNDS, benchmark=early), "index"), INDEX["index"])


@pytest.mark.parametrize("last_day", ["2020-01-08", "2020-01-10"])
def test_a_daily_benchmark_follows_the_strategies_own_weeks(save, last_day):
    weeks = np.datetime64(last_day) + 7 * np.arange(60)
    universe = load(returns(dates=weeks), benchmark=save(DAILY_INDEX))
    moves = DAILY_INDEX["index"].to_numpy()
    wanted = [(1 + moves[(end - 7 < DAYS) & (end >= DAYS)]).prod() - 1 for end in weeks]
    np.testing.assert_allclose(values(universe, "index"), wanted)


def test_holidays_of_either_side(save):
    strategies = returns(dates=np.delete(DAYS[:300], 50))
    index = DAILY_INDEX.filter(pl.col("date") != DAYS[100].item())
    universe, moves = load(strategies, benchmark=save(index)), DAILY_INDEX["index"]
    assert len(universe.dates) == 299
    seen = record(universe, "index")
    assert seen[str(DAYS[100])] == 0
    assert seen[str(DAYS[51])] == pytest.approx((1 + moves[50]) * (1 + moves[51]) - 1)


def test_a_coarser_benchmark_stops_and_its_remedy_works(save):
    daily, index = returns(dates=weekdays(500, "2020-01-01")), save(INDEX)
    assert "is monthly, but the strategies are daily" in refusal(daily, benchmark=index)
    assert load(daily, benchmark=index, frequency="monthly").periods_per_year == 12


@pytest.mark.parametrize("setting", ["benchmark", "risk_free"])
@pytest.mark.parametrize("strategies", [FUNDS, returns(dates=DAYS[40:800])], ids=["months", "days"])
def test_a_series_that_falls_short_stops_and_its_remedy_works(save, setting, strategies):
    series = DAILY_INDEX[100:700].with_columns(pl.col("index").abs() / 100)
    given = {setting: save(series)}
    message = refusal(strategies, **given)
    assert f"runs from {DAYS[100]} to {DAYS[699]}" in message
    remedy = dict(re.findall(r"`(as_of|incubation_start)` to ([\d-]+)", message))
    assert len(remedy) == 2
    universe = load(strategies, **given, **remedy)
    assert not np.isnan(universe.values[~np.isnan(values(universe, "a"))]).any()


def test_a_missing_month_is_no_holiday(save):
    index = save(pl.concat([INDEX[:10], INDEX[11:]]))
    assert "a gap in the periods from 2020-11-30 to 2020-11-30" in refusal(FUNDS, benchmark=index)


def test_an_index_in_levels_stands_beside_money(save):
    levels = save(
        DAILY_INDEX.select("date", close=100 * (1 + pl.col("index")).cum_prod()), "spx.csv"
    )
    money = returns(dates=DAYS[10:400], scale=500)
    given = {"unit": "pnl", "benchmark": levels, "risk_free": 0.0252}
    assert '[files."spx.csv"]' in refusal(money, **given)
    universe = load(money, **given, files={"spx.csv": {"unit": "equity"}})
    assert (universe.unit, universe.cash) == ("pnl", None)
    np.testing.assert_allclose(values(universe, "a"), money["a"])
    np.testing.assert_allclose(values(universe, "spx"), DAILY_INDEX["index"][10:400] - 0.0001)


@pytest.mark.parametrize("cash", ["RF", "file"])
def test_cash_is_not_taken_off_factors_that_are_above_it_already(save, cash):
    path, factors = french(save)
    universe = load(
        FUNDS.join(INDEX, "date").with_columns(pl.exclude("date") * 100),
        unit="percent",
        benchmark=[path, "index"],
        risk_free=path if cash == "file" else cash,
    )
    assert universe.basis.benchmarks == ("Mkt-RF", "Mom", "SMB", "index")
    assert universe.basis.less_cash == ("index",)
    np.testing.assert_allclose(values(universe, "Mkt-RF"), factors["Mkt-RF"])
    np.testing.assert_allclose(values(universe, "a"), FUNDS["a"] - BILLS["bills"], atol=1e-12)
    assert [source.path for source in universe.sources] == [str(path)]


def test_the_cash_column_of_a_factor_file_is_no_benchmark(save):
    path, _ = french(save)
    universe = load(FUNDS, benchmark=path, files={"french.csv": {"unit": "percent"}})
    assert "RF" not in universe.names
    assert 'set `risk_free` to "RF"' in found(universe, "unused_cash")[0]


def test_the_general_unit_never_shrinks_a_series_of_decimals(save):
    funds = FUNDS.with_columns(pl.exclude("date") * 100)
    universe = load(funds, unit="percent", benchmark=save(INDEX, "index.csv"))
    np.testing.assert_allclose(values(universe, "index"), INDEX["index"])
    assert "percent or a decimal" in refusal(funds, unit="percent", risk_free=save(BILLS))
    bills = save(BILLS.with_columns(pl.col("bills") * 100))
    assert load(funds, unit="percent", risk_free=bills).basis.cash_rate == pytest.approx(0.03)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"risk_free": "yield"}, "earns 48% a year"),
        ({"risk_free": "a"}, "the `risk_free` series 'a'"),
        ({"risk_free": "yeild"}, "Did you mean 'yield'?"),
        ({"risk_free": "4%"}, "no percent sign"),
        ({"risk_free": 4}, "from -0.05 to 0.5"),
        ({"benchmark": "gone.csv"}, "no such column in the data, nor such a file"),
        ({"benchmark": ["a", "b", "c", "yield"]}, "every series is a benchmark"),
    ],
)
def test_what_cannot_be_cash_or_a_benchmark_is_refused(settings, message):
    assert message in refusal(FUNDS.with_columns(pl.lit(0.04).alias("yield")), **settings)


def test_a_record_that_never_varies_does_not_vary_above_cash():
    universe = load(FUNDS.join(BILLS, "date").with_columns(flat=0.0), risk_free="bills")
    assert "never varies" in universe.roster.filter(strategy="flat")["excluded"][0]


def test_files_are_relative_to_the_settings_and_are_watched(save):
    files = [save(BILLS, "bills.csv"), save(FUNDS), save(INDEX, "index.csv")]
    config = save('inputs = "."\nrisk_free = "bills.csv"\nbenchmark = "index.csv"', "my.toml")
    settings = load_settings(config)
    assert ingest.input_files(settings) == files
    assert [source.path for source in ingest.load(settings).sources] == list(map(str, files))


def test_read_takes_a_cash_series_off_too(save):
    rows = ingest.read(FUNDS, risk_free=save(BILLS))
    np.testing.assert_allclose(rows.filter(strategy="c")["value"], FUNDS["c"] - BILLS["bills"])
    with pytest.raises(InputError, match="runs from"):
        ingest.read(FUNDS, risk_free=save(BILLS[:20]))


def test_a_series_taken_from_the_data_itself_is_no_second_one():
    data = FUNDS.join(INDEX, "date").join(BILLS, "date")
    universe = ingest.load(load_settings(), data, risk_free=BILLS, benchmark=INDEX)
    assert (universe.names, universe.basis.benchmarks) == (("a", "b", "c", "index"), ("index",))
    with pytest.raises(InputError, match="duplicate name"):
        ingest.load(load_settings(), data, benchmark=INDEX.with_columns(-pl.col("index")))


def test_returns_may_stand_in_a_sheet_of_money_but_levels_may_not():
    sheet = returns(dates=MONTHS, scale=900).join(INDEX, "date").join(BILLS, "date")
    universe = load(sheet, unit="pnl", benchmark="index", risk_free="bills")
    np.testing.assert_allclose(values(universe, "index"), INDEX["index"] - BILLS["bills"])
    np.testing.assert_allclose(values(universe, "a"), sheet["a"])
    levels = sheet.with_columns(index=100 * (pl.col("index") + 1.02).cum_prod())
    assert "looks like levels" in refusal(levels, unit="pnl", benchmark="index")


def test_frames_names_and_files_mix_and_replace_the_setting(save):
    other = str(save(returns(names=["other"], seed=8, dates=MONTHS)))
    universe = ingest.load(load_settings(benchmark="b"), FUNDS, benchmark=[INDEX, "a", other])
    assert universe.basis.benchmarks == ("a", "index", "other")
