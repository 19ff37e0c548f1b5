import io
import json
import pickle
import zipfile

import polars as pl
import pytest

import edgesieve
from tests.ingest.helpers import found, load, refusal
from tests.ingest.platforms.samples import sample

FREQTRADE, LEAN = sample("freqtrade.json"), sample("lean.json")
START = 1_710_388_800  # 14 March 2024, at midnight in New York


def lean(points, net_profit="1.500%"):
    charts = {"Strategy Equity": {"series": {"Equity": {"values": points}}}}
    return json.dumps(
        {"rollingWindow": {}, "charts": charts, "statistics": {"Net Profit": net_profit}}
    )


def test_freqtrades_zip_is_read_without_its_other_files(save):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("backtest-result-2024.json", FREQTRADE)
        archive.writestr("backtest-result-2024_config.json", '{"strategy": "Example", "key": "k"}')
        archive.writestr("backtest-result-2024_Example.json", '{"strategy_name": "Example"}')
        archive.writestr("backtest-result-2024_Example.py", "raise SystemExit")
        archive.writestr("backtest-result-2024_signals.pkl", pickle.dumps({}))
    folder = save(data.getvalue(), "results/backtest-result-2024.zip").parent
    save('{"Example": {"run_id": "1"}}', "results/backtest-result-2024.meta.json")
    save('{"latest_backtest": "x"}', "results/.last_result.json")
    universe = load(folder, incubation_start="all")
    assert (universe.names, universe.values.sum()) == (("Example",), 23.5)
    assert not found(universe, "no_data")


def test_freqtrade_gives_a_record_for_each_strategy_up_to_the_end_of_the_test(save):
    one = json.loads(FREQTRADE)["strategy"]["Example"] | {"backtest_end": "2024-03-20 00:00:00"}
    idle = one | {"trades": [], "profit_total_abs": 0}
    other = one | {"trades": one["trades"][1:], "profit_total_abs": 11}
    path = save(json.dumps({"strategy": {"A": one, "B": other, "C": idle}}), "x.json")
    frame = edgesieve.read(path).group_by("strategy").agg(pl.sum("value"), pl.max("date").dt.day())
    assert sorted(frame.rows()) == [("A", 23.5, 20), ("B", 11, 20)]
    assert "'C' made no trade" in found(load(path, incubation_start="all"), "no_trades")[0]


@pytest.mark.parametrize(
    "text", [FREQTRADE.replace("23.5", "33.5"), LEAN.replace("1.500", "2.500")]
)
def test_a_total_that_does_not_match_stops(save, text):
    assert "states a total of" in refusal(save(text, "x.json"))


@pytest.mark.parametrize(
    "hours", [0, -4, -9.5, -13, 3], ids=["New York", "UTC", "India", "Japan", "California"]
)
def test_leans_days_are_those_of_the_algorithms_zone(save, hours):
    levels = {0: 1000, 0.1: 1000, 16: 990, 24: 1010, 34: 1200, 39: None, 40: 1015}
    points = [{"x": int(START + 3600 * (hours + at)), "y": level} for at, level in levels.items()]
    frame = edgesieve.read(save(lean(points), "x.json"), unit="pnl")
    assert frame.select(pl.col("date").dt.day(), "value").rows() == [(14, 10), (15, 5)]


def test_leans_folder_gives_one_record(save):
    save('[{"orderId": 1}]', "test/123-order-events.json")
    save("2024-03-14 Launching analysis\n", "test/123-log.txt")
    save(LEAN, "test/123-summary.json")
    assert load(save(LEAN, "test/123.json").parent, incubation_start="all").names == ("123",)


def test_other_documents_stop_only_if_they_are_named(save):
    path = save('{"password": "hunter2"}', "folder/settings.json")
    assert "not a backtest result" in refusal(path)
    save(LEAN, "folder/lean.json")
    assert load(path.parent, incubation_start="all").names == ("lean",)


@pytest.mark.parametrize(
    "text", [FREQTRADE[:300], LEAN[:200], FREQTRADE.replace("close_date", "x")]
)
def test_a_damaged_result_stops_even_in_a_folder(save, text):
    assert "damaged or cut short" in refusal(save(text, "folder/x.json").parent)


def test_a_pickle_is_never_opened(save, tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "opened"), "w")

    assert "as CSV" in refusal(save(pickle.dumps(Writes()), "perf.pickle"))
    assert not (tmp_path / "opened").exists()
