"""The selection asks about cash and a benchmark where, and only where, the answer matters."""

import numpy as np
import polars as pl
import pytest

from benchmarks.worlds import to_frame
from edgesieve import InputError, select
from edgesieve.cli.main import main
from edgesieve.demo import futures

QUICK = {"trials": "all", "samples": 100, "blocks": 8}


def on_bills(seed=0):
    return to_frame(np.random.default_rng(seed).normal(0.035 / 12, 0.01, (120, 20)), 12)


def timing(seed=3):
    """Coin flips between a rising stock and cash."""
    rng = np.random.default_rng(seed)
    market = rng.normal(0.16 / 52, 0.16 / 52**0.5, (1040, 1))
    stocks = market + rng.normal(0, 0.2 / 52**0.5, (1040, 30))
    frame = to_frame(stocks * (rng.random(stocks.shape) < 0.5), 52)
    return frame, frame.with_columns(Market=market[:, 0])


def test_interest_is_asked_about_and_is_then_no_edge():
    with pytest.raises(InputError, match=r"is strong, with 100%.* it is none, with 0%.*0 is right"):
        select(on_bills(), **QUICK)
    answered = select(on_bills(), risk_free=0.035, **QUICK)
    assert answered.deployed == 0
    assert "above cash at 3.5% a year" in answered.basis_in_words
    assert select(on_bills(), risk_free=0, **QUICK).verdict == "strong"


def test_a_shared_bet_is_asked_about_and_is_then_no_edge():
    alone, with_market = timing()
    with pytest.raises(InputError, match="one bet that the records share"):
        select(alone, risk_free=0, **QUICK)
    assert select(with_market, risk_free=0, benchmark="Market", **QUICK).deployed == 0
    assert select(alone, risk_free=0, benchmark="cash", **QUICK).deployed > 0


def test_both_questions_come_at_once_with_exit_code_2(tmp_path, capsys):
    timing()[0].write_csv(tmp_path / "a.csv")
    for command in ("score", "replay"):
        assert main([command, str(tmp_path / "a.csv"), "--trials", "all"]) == 2
        said = capsys.readouterr().err
        assert "Set `risk_free`" in said
        assert "Set `benchmark`" in said


def test_interest_is_not_asked_about_where_the_benchmark_holds_as_much_of_it():
    rng = np.random.default_rng(1)
    index = rng.normal(0.008, 0.04, 180)
    funds = to_frame(index[:, None] + rng.normal(0.003, 0.01, (180, 12)), 12)
    assert select(funds.with_columns(Index=index), benchmark="Index", **QUICK).verdict == "strong"
    with pytest.raises(InputError, match="interest on cash"):  # a long-short factor holds none
        select(funds.with_columns(pl.Series("Mkt-RF", index)), benchmark="Mkt-RF", **QUICK)


def test_nothing_is_asked_of_noise_or_of_the_demos(chosen):
    assert chosen.deployed > 0
    assert select(on_bills().with_columns(pl.exclude("date") - 0.035 / 12), **QUICK).deployed == 0
    pnl, roster = futures.generate()
    assert select(pnl, roster=roster, unit="pnl", trials=600).deployed > 0


@pytest.mark.parametrize("name", ["anomalies_monthly_percent.csv", "anomalies_daily.parquet"])
def test_the_anomalies_share_no_bet(shared, name):
    unit = "percent" if "percent" in name else None
    assert select(shared / "data" / name, unit=unit, risk_free=0, **QUICK).deployed > 0


def test_the_industries_do(shared):
    with pytest.raises(InputError, match="Set `benchmark`"):
        select(
            shared / "data/french_49_industries.csv",
            unit="percent",
            table=1,
            risk_free=0.034,
            **QUICK,
        )


def test_bills_above_the_usual_rate_are_asked_about_at_their_own():
    values = np.random.default_rng(2).normal(0.052 / 12, 0.02 / 12**0.5, (120, 20))
    with pytest.raises(InputError, match="with 5% a year taken off, it is none"):
        select(to_frame(values, 12), **QUICK)


def test_a_bet_that_only_the_best_records_share_is_asked_about():
    rng = np.random.default_rng(3)
    values = rng.normal(0, 0.02, (360, 45))
    values[:, :5] += rng.normal(0.013, 0.04, (360, 1))
    with pytest.raises(InputError, match="one bet that the records share"):
        select(to_frame(values, 12), risk_free=0, **QUICK)
