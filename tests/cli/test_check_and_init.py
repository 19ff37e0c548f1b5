"""`edgesieve check` and `edgesieve init`."""

import json
import re
import tomllib

import polars as pl

from edgesieve.settings import load_settings
from tests.ingest import exports as make
from tests.ingest.helpers import returns


def test_check_shows_what_was_understood(run, save):
    save(make.text(make.tradestation()), "es.csv")
    output = run("check es.csv")
    assert re.search(r"es +TradeStation +pnl +daily +2024-03-11 +2024-03-15 +5 +1,000.25", output)
    assert "A selection stops" in output
    document = json.loads(run("check es.csv --json --incubation-start 2024-03-13"))
    row = document["strategies"][0]
    assert (row["total"], row["observations"], row["evidence"]) == (1000.25, 5, 3)
    assert [(f["kind"], f["stops"]) for f in document["findings"]] == [("closed_trades", False)]


def test_the_same_findings_reach_the_selection(run, save):
    save(returns(300).with_columns(b=pl.when(pl.int_range(300) < 200).then("b")))
    (finding,) = json.loads(run("check data.csv --json"))["findings"]
    assert finding["message"] in run("score data.csv --trials 9 --json")


def test_check_keeps_names_from_steering_the_terminal(run, save):
    save(returns(names=["\x1b[2Jx", "b"]).with_columns(twin=pl.nth(1), empty=None))
    assert "\x1b" not in run("check data.csv")


def test_check_exits_with_2_on_bad_data(run, save):
    save("date,a\n2024-01-02,oops\n2024-01-03,0.01\n")
    assert "row 2, a, 2024-01-02" in run("check data.csv", 2)


def test_init_works_once_trials_are_given(run, save, tmp_path):
    save(returns(names=["=1+1", "b"]), "book/returns.csv")
    assert "Set `trials`" in run("init book")
    assert "trials" not in tomllib.loads((tmp_path / "book/edgesieve.toml").read_text())
    assert "`trials`" in run("score --config book/edgesieve.toml", 2)
    assert "Nothing looks wrong" in run("check --config book/edgesieve.toml")
    assert "2 strategies, 9 trials" in run("score --config book/edgesieve.toml --trials 9")


def test_init_leaves_the_starts_of_exports_to_the_user(run, save, tmp_path):
    save(make.text(make.tradestation()), "exports/es.csv")
    assert "`incubation_start`" in run("init")
    roster = pl.read_csv(tmp_path / "roster.csv")
    assert roster.select("strategy", "incubation_start", "symbol").rows() == [("es", None, "'@ES")]
    assert "no `incubation_start` for es" in run("check")


def test_init_names_a_missing_setting_and_stores_those_given(run, save, tmp_path):
    save(returns(scale=2), "one/x.csv"), save(returns(scale=2), "two/x.csv")
    assert "Set `unit` to percent" in run("init one")
    assert pl.read_csv(tmp_path / "one/roster.csv")["strategy"].to_list() == ["a", "b", "c"]
    run("init two --unit percent --trials 40 --as-of 2024-09-02")
    assert "As of 2024-09-02: 3 strategies, 40 trials" in run("score --config two/edgesieve.toml")


def test_init_never_overwrites(run, save):
    roster = save("strategy\nmine\n", "roster.csv")
    assert "Kept roster.csv" in run("init")
    config = save("seed = 1\n", "edgesieve.toml")
    assert "there already" in run("init", 2)
    assert (roster.read_text(), config.read_text()) == ("strategy\nmine\n", "seed = 1\n")


def test_every_example_in_the_settings_file_is_valid(run, tmp_path):
    run("init new")
    config = tmp_path / "new/edgesieve.toml"
    config.write_text(re.sub(r"(?m)^# (\w+ = .+|\[.+\])$", r"\1", config.read_text()))
    settings = load_settings(config)
    assert (settings.capital, settings.email.host) == (100_000, "smtp.example.com")
