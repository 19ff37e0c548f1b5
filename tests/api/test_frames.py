"""The caller's own labels come back, and a sweep describes itself."""

import sys
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pytest

import edgesieve
from edgesieve import InputError
from edgesieve.api.inputs import open_inputs

PLAIN = {"trials": "all", "risk_free": 0, "benchmark": "cash", "samples": 100, "blocks": 4}


def select(data, **settings):
    return edgesieve.select(data, **PLAIN | settings)


@pytest.fixture(scope="module")
def selection(sweep):
    return select(sweep, audit=True)


def test_the_weights_index_the_frame_that_was_given(sweep, selection):
    weights = pd.Series(selection.weights)
    assert (20, 200) in selection.weights
    assert weights.tolist() == selection.holdings["weight"].to_list()
    by_hand = sum(sweep[label] * weight for label, weight in selection.weights.items())
    np.testing.assert_allclose(sweep[weights.index] @ weights, by_hand)


@pytest.mark.parametrize(
    "label",
    [lambda n: n + 100, lambda n: n / 4, lambda n: f" s{n}\xa0", lambda n: ("a/b", n, True)],
    ids=["whole", "decimal", "padded", "mixed tuple"],
)
def test_any_label_comes_back_as_it_was(sweep, label):
    frame = sweep.set_axis([label(n) for n in range(20)], axis=1)
    weights = select(frame).weights
    assert label(7) in weights
    assert set(weights) <= set(frame.columns)


@pytest.mark.parametrize("library", ["pandas", "pandas index", "polars"])
def test_the_numbers_that_name_a_long_table_s_strategies_stay_numbers(sweep, library):
    columns = {
        "date": np.repeat(sweep.index.to_numpy("datetime64[ms]"), 20),
        "strategy": np.tile(np.arange(20), 60),
        "return": sweep.to_numpy().ravel(),
    }
    long = (pl if library == "polars" else pd).DataFrame(columns)
    assert 7 in select(long.set_index(["date", "strategy"]) if "index" in library else long).weights


@pytest.mark.parametrize("columns", [1500, 1999])  # with the dates, two whole thousands
def test_more_than_a_thousand_columns_are_read_whole(sweep, columns, tmp_path):
    values = np.random.default_rng(2).normal(0, 0.01, (6, columns)).round(4)
    frame = pd.DataFrame(values, sweep.index[:6], [f"s{n:04}" for n in range(columns)])
    frame.to_csv(tmp_path / "wide.csv")
    for source in (frame, tmp_path / "wide.csv"):
        np.testing.assert_array_equal(edgesieve.read(source)["value"], values.ravel("F"))


def test_a_file_s_labels_are_its_names(chosen):
    assert chosen.weights == dict(chosen.holdings.select("strategy", "weight").rows())


def test_the_table_reaches_pandas_without_pyarrow(selection, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    table = selection.to_pandas()
    assert table.loc[(20, 200), "strategy"] == "20/200"
    assert table["weight"][lambda weight: weight > 0].to_dict() == selection.weights


def test_a_replay_s_weights_have_the_labels_too(sweep):
    replay = edgesieve.replay(sweep, replay_start=2023, **PLAIN)
    weights = pd.DataFrame(replay.weights)
    assert list(weights) == [step.as_of for step in replay.steps]
    assert set(weights.index) <= set(sweep.columns)
    assert weights.sum().tolist() == pytest.approx([step.deployed for step in replay.steps])
    assert replay.parameters[0].parameters == ("slow", "fast")


def test_named_levels_are_the_parameters_of_the_plateau(sweep, selection):
    (surface,) = selection.audit.surfaces
    assert (surface.parameters, surface.variants) == (("slow", "fast"), 20)
    roster = sweep.columns.to_frame(index=False).assign(
        strategy=[f"{fast}/{slow}" for fast, slow in sweep.columns]
    )
    by_roster = select(sweep.rename_axis(columns=[None, None]), roster=roster, audit=True)
    assert by_roster.audit.surfaces[0].in_words == surface.in_words


def test_levels_never_instruct_the_roster_and_never_overrule_it(sweep):
    labels = [(fast, slow, "ES", None if fast < 20 else 0.1, True) for fast, slow in sweep.columns]
    names = ["cap", "slow", "symbol", "stop", "short"]
    frame = sweep.set_axis(pd.MultiIndex.from_tuples(labels, names=names), axis=1)
    roster = pl.DataFrame({"strategy": ["10/100/ES/nan/True"], "slow": [1], "symbol": ["NQ"]})
    table = open_inputs(frame, roster, None, **PLAIN)[0].roster
    assert table["cap"].is_null().all()
    assert table["cap (parameter)"].unique().sort().to_list() == [10, 20, 30, 40]
    assert table["symbol"].to_list() == ["NQ", *["ES"] * 19]
    assert table["slow"][0] == 1
    assert (table["stop"].null_count(), table["short"].dtype) == (5, pl.String)


def test_a_dict_of_series_is_a_universe(sweep):
    variant = namedtuple("variant", sweep.columns.names)
    ragged = sweep.copy()
    ragged.iloc[:9, 3] = np.nan
    zones = ["Asia/Tokyo", "America/New_York", None]
    records = {
        variant(*label): ragged[label].dropna().tz_localize(zones[place % 3])[::-1]
        for place, label in enumerate(ragged)
    }
    found, expected = (select(data, audit=True) for data in (records, ragged))
    assert found.to_dict() == expected.to_dict()
    assert found.weights == expected.weights
    assert edgesieve.read(records).equals(edgesieve.read(ragged))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda record: record.to_numpy(), r"`data`\['b'\] is a ndarray. Give a pandas Series"),
        (lambda record: pd.concat([record, record[:1]]), "has two values for 2020-01-31"),
        (lambda record: pd.Series({"Start": record.index[0], "Sharpe": 1}), "more than numbers"),
        (lambda record: record.reset_index(drop=True), "mixes kinds of index"),
    ],
)
def test_a_bad_record_in_a_dict_is_named(sweep, change, cause):
    with pytest.raises(InputError, match=cause):
        select({"a": sweep[10, 100], "b": change(sweep[10, 150])})


def test_a_roster_can_be_keyed_by_the_same_tuples(sweep):
    roster = pd.DataFrame({"status": "candidate"}, sweep.columns)
    roster.loc[(20, 200), "status"] = "retired"
    found = select(sweep, roster=roster, audit=True)
    assert (20, 200) not in found.weights
    assert found.audit.surfaces[0].parameters == ("slow", "fast")


def test_the_trials_can_be_a_frame(sweep):
    log = pd.DataFrame({"name": [f"{fast}/{slow}" for fast, slow in sweep] + [*"abcdefghij"]})
    assert select(sweep, trials=log).trials == 30
    by_log, by_count = (
        edgesieve.replay(sweep, replay_start=2024, **PLAIN | {"trials": trials})
        for trials in (log, 30)
    )
    assert by_log.to_dict() == by_count.to_dict()


def test_cash_and_benchmarks_can_be_series_or_frames(sweep):
    rng = np.random.default_rng(1)
    cash = pd.Series(rng.uniform(0.001, 0.003, 60), sweep.index, name="bills")
    market = pd.Series(rng.normal(0.005, 0.04, 60), sweep.index, name="market")
    flat = sweep.set_axis([f"s{n}" for n in range(20)], axis=1)
    expected = select(
        pd.concat([flat, cash, market], axis=1), risk_free="bills", benchmark="market"
    )
    assert expected.holdings["beta"].is_not_null().all()
    for benchmark in (market, market.to_frame(), [market], {"market": market.rename(None)}):
        assert select(flat, risk_free=cash, benchmark=benchmark).weights == expected.weights
