"""Every shape and container gives the clean frame's universe."""

import gzip
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

import edgesieve
from edgesieve import ingest
from edgesieve.ingest.formats import parquet
from edgesieve.settings import load_settings
from tests.ingest.helpers import (
    as_long,
    assert_same,
    found,
    load,
    month_ends,
    record,
    refusal,
    returns,
)  # fmt: skip

RAGGED = returns().with_columns(b=pl.when(pl.int_range(200) >= 160).then("b"))
ODD_NAMES = ["^a.*$", "*", "<img src=x>", "=1+1", "$a_b_c$", "NA", "007", "index", "a,b", "year"]


def test_a_clean_frame_becomes_a_column_major_matrix():
    universe = load(RAGGED)
    np.testing.assert_array_equal(universe.values, RAGGED.drop("date").to_numpy())
    assert universe.values.flags.f_contiguous
    assert (universe.periods_per_year, universe.unit, universe.findings) == (252, "return", ())


@pytest.mark.parametrize("name", ["x.csv", "x.parquet", "x.xlsx"])
@pytest.mark.parametrize("shape", [pl.DataFrame, as_long])
def test_containers_in_any_order(save, name, shape):
    frame = shape(RAGGED).sample(fraction=1, shuffle=True, seed=1)
    assert_same(load(save(frame[:, ::-1], name)), load(RAGGED))


def test_gzipped_tabs(save):
    packed = gzip.compress(RAGGED.write_csv(separator="\t").encode())
    assert_same(load(save(packed, "x.tsv.gz")), load(RAGGED))


@pytest.mark.parametrize("entry", ["in", "in/*.csv", "**/?.csv"])
def test_one_file_for_each_strategy(save, tmp_path, entry):
    paths = [save(RAGGED["date", n].rename({n: "Return"}), f"in/{n}.csv") for n in "abc"]
    save("strategy\na\n", "in/roster.csv"), save("notes", "in/readme.md"), save("", "in/~$a.xlsx")
    assert_same(load(tmp_path / entry), load(RAGGED))
    assert ingest.input_files(load_settings(inputs=tmp_path / entry)) == paths


@pytest.mark.parametrize("date_format", ["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y"])
def test_a_large_file_with_its_dates_in_the_middle_and_a_late_starter(save, date_format):
    frame = returns(300, [f"s{i}" for i in range(300)])
    frame = frame.with_columns(s250=pl.when(pl.int_range(300) > 200).then("s250"))
    text = frame.with_columns(pl.col("date").dt.strftime(date_format))
    assert_same(load(save(text[:, np.roll(np.arange(301), 260).tolist()])), load(frame))


def test_wide_parquet_in_batches(save, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_COLUMNS", 3)
    frame = returns(names=ODD_NAMES)[::-1, ::-1]
    path = save(frame, "[x].parquet")
    for as_of in (None, "2024-08-01"):
        assert_same(load(path, as_of=as_of), load(frame, as_of=as_of))


@pytest.mark.parametrize("name", [None, "x.csv", "x.parquet"])
def test_names_stay_text(save, name):
    wide = returns(30, ODD_NAMES)
    long = edgesieve.read(wide)
    for frame in (wide, long):
        universe = load(save(frame, name) if name else frame)
        assert universe.names == tuple(sorted(ODD_NAMES))
        assert list(record(universe, "*").values()) == wide.get_column("*").to_list()


def test_read_gives_the_long_form(save):
    assert edgesieve.read(save(RAGGED)).equals(as_long(RAGGED))


def test_the_callers_frame_is_not_changed():
    frame = returns(names=["a"], scale=1)
    before = frame["a"].to_list()
    load(frame, unit="percent", risk_free=0.04, incubation_start="2024-03-01")
    assert frame["a"].to_list() == before
    assert frame.columns == ["date", "a"]


@pytest.mark.parametrize("names", ["a", "ab"])
def test_the_callers_pandas_frame_is_not_changed(names):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(returns(names=names).to_dict(as_series=False)).set_index("date")
    before = frame.copy()
    load(frame, unit="percent", incubation_start="2024-03-01")
    assert frame.equals(before)


def test_pandas_frames():
    pd = pytest.importorskip("pandas")
    wide = pd.DataFrame(RAGGED.drop("date").to_numpy(), RAGGED["date"].to_numpy(), list("abc"))
    long = wide.stack().dropna().rename_axis(["date", "strategy"]).rename("value")
    for frame in (
        wide,
        wide.tz_localize("Asia/Tokyo"),
        wide.reset_index(),
        long,
        long.reset_index(),
    ):
        assert_same(load(frame), load(RAGGED))
    assert load(wide["a"]).names == ("a",)
    assert (
        load(wide[:30].set_axis(pd.period_range("2020", periods=30, freq="M"))).periods_per_year
        == 12
    )


def test_a_timestamp_counts_on_its_own_date(save):
    late = [datetime(2024, 1, day, 23, tzinfo=ZoneInfo("America/New_York")) for day in (2, 3)]
    text = "date,a\n2024-01-02T23:00:00-05:00,0.01\n2024-01-03 00:30+09:00,0.02\n"
    for data in (pl.DataFrame({"date": late, "a": [0.01, 0.02]}), save(text)):
        assert record(load(data), "a") == {"2024-01-02": 0.01, "2024-01-03": 0.02}


def test_months_by_year(save):
    months = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"
    text = (
        f"Fund X\nYear,{months},YTD\n2021,1%,-2%{',' * 10},-1%\n2020{',' * 10},3%,4%,7.1%\nAvg,1%\n"
    )
    expected = dict(zip(map(str, month_ends(4, "2020-11")), [0.03, 0.04, 0.01, -0.02], strict=True))
    assert record(load(save(text, "fund.csv")), "fund") == pytest.approx(expected)


def test_a_mapping_reads_an_unknown_layout(save):
    frame = as_long(RAGGED).rename({"date": "When", "strategy": "Who", "value": "Gain"})
    path = save(frame.with_columns(Other=1.5, Desk=pl.lit("x")))
    assert "`strategy_column`" in refusal(path)
    assert_same(load(path, strategy_column="Who", value_column=3), load(RAGGED))


def test_settings_for_some_files(save):
    paths = [
        save(RAGGED["date", "a", "b"]),
        save(RAGGED.select("date", pl.col("c") * 100), "p.csv"),
    ]
    assert_same(load(paths, files={"p*.csv": {"unit": "percent"}}), load(RAGGED))


def test_stacked_tables(save):
    other = returns(seed=1)
    path = save(f"Net\n{RAGGED.write_csv()}\nGross\n{other.write_csv()}")
    assert_same(load(path), load(RAGGED))
    assert "2 tables" in found(load(path), "tables")[0]
    assert_same(load(path, table=2), load(other))


def test_the_same_file_counts_once(save):
    text = RAGGED.write_csv()
    universe = load(
        [save(text), save(text), save(text, "data (1).csv"), save(text, "old/data.csv")]
    )
    assert_same(universe, load(RAGGED))
    assert len(found(universe, "same_file")) == 2
