import dataclasses
import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import edgesieve
from benchmarks.worlds import draw, random_world
from edgesieve import InputError
from edgesieve.cli.main import main

SCORES = ["strategy", "sharpe", "dsr", "haircut_sharpe", "stability", "score"]


def select(data, **settings):
    return edgesieve.select(data, **{"risk_free": 0, "benchmark": "cash"} | settings)


def row(selection, name):
    return selection.strategies.row(by_predicate=pl.col("strategy") == name, named=True)


def test_the_command_prints_the_document_that_python_returns(chosen, returns_file, capsys):
    assert main(["score", returns_file, "--trials", "75", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == chosen.to_dict()


def test_order_and_shape_change_nothing(returns, chosen):
    shuffled = returns.select(returns.columns[::-1]).sample(fraction=1, shuffle=True, seed=1)
    long = shuffled.unpivot(index="date", variable_name="strategy").drop_nulls()
    for data in (shuffled, long):
        assert edgesieve.select(data, trials=75).to_dict() == chosen.to_dict()


def test_rescaling_changes_no_score(returns, chosen):
    best, worst = chosen.strategies["strategy"][[0, -1]]
    scaled = select(returns.with_columns(pl.col(best) * 0.37, pl.col(worst) * 3), trials=75)
    assert_frame_equal(*(s.strategies.select(SCORES).sort("strategy") for s in (scaled, chosen)))
    assert scaled.pbo == chosen.pbo


@pytest.mark.parametrize("max_correlation", [0.7, 1.0])
def test_an_exact_copy_does_not_double_the_exposure(returns, chosen, max_correlation):
    best = chosen.strategies["strategy"][0]
    doubled = select(returns.with_columns(copy=best), trials=76, max_correlation=max_correlation)
    weights = sorted(row(doubled, name)["weight"] for name in (best, "copy"))
    assert weights == pytest.approx([0, row(chosen, best)["weight"]], abs=0.02)


def test_what_cannot_be_scored_is_excluded_and_changes_no_other(returns, chosen):
    result = select(
        returns.with_columns(
            constant=pl.lit(0.001),
            empty=pl.lit(None, pl.Float64),
            short=pl.when(pl.int_range(pl.len()) > pl.len() - 10).then(
                pl.int_range(pl.len()) % 3 / 100
            ),
        ),
        trials=75,
    )
    for name, why in {"constant": "never varies", "empty": "empty", "short": "too short"}.items():
        assert row(result, name)["tier"] == "excluded"
        assert why in row(result, name)["reason"]
    assert_frame_equal(result.strategies.head(18), chosen.strategies)
    assert result.to_dict()["forecast"] == chosen.to_dict()["forecast"]


def test_a_stale_record_gets_no_new_money(returns, chosen):
    best = chosen.strategies["strategy"][0]
    ended = returns.with_columns(pl.when(pl.int_range(pl.len()) < pl.len() - 160).then(best))
    found = row(select(ended, trials=75), best)
    assert (found["weight"], found["mix"]) == (0, 0)
    assert "stale" in found["reason"]


def test_nothing_after_as_of_is_looked_at(returns):
    cut = returns["date"][900]
    until = select(returns.head(901), trials=75).to_dict()
    assert select(returns, trials=75, as_of=cut).to_dict() == until


def test_the_score_follows_from_the_factors_shown(chosen):
    for found in chosen.strategies.filter(pl.col("sharpe") > 0).iter_rows(named=True):
        haircut = found["haircut_sharpe"] / found["sharpe"]
        tests = (found["dsr"] + found["stability"] + haircut + 1 - chosen.pbo) / 4
        worth = found["expected_edge"] * (1 + tests) / 2
        assert found["score"] == pytest.approx(worth / (1 + worth))


def test_more_trials_never_raise_a_dsr(returns, chosen):
    tables = [
        s.strategies.sort("strategy") for s in (chosen, select(returns, trials=10**6, risk_free=0))
    ]
    assert (tables[1]["dsr"] < tables[0]["dsr"]).all()


def test_one_good_strategy_leaves_the_rest_in_cash(returns, chosen):
    result = select(returns.select("date", chosen.strategies["strategy"][0]), trials=1)
    assert (result.deployed, result.pbo, result.strategies["mix"].sum()) == (0.4, None, 1)


@pytest.mark.parametrize("seed", range(20))
def test_limits_hold_in_any_world(seed):
    rng = np.random.default_rng(seed)
    world = random_world(rng, skill=seed % 4 > 0)
    made = draw(world, rng)
    positions, cap, alike = int(rng.integers(1, 10)), rng.uniform(0.1, 1), rng.uniform(0.2, 0.9)
    limits = {"max_positions": positions, "max_weight": cap, "max_correlation": alike}
    result = select(
        made.frame, trials=world.trials, samples=200, risk_free=0, benchmark="cash", **limits
    )
    table, held = result.strategies, result.holdings["strategy"]
    assert len(table) == made.frame.width - 1
    assert len(held) <= positions
    assert 0 <= table["weight"].min() <= table["weight"].max() <= cap
    assert result.deployed <= {"strong": 1, "weak": 0.8, "none": 0}[result.verdict]
    assert table["mix"].sum() == pytest.approx(1)
    assert table["reason"].str.ends_with(".").all()
    for left in held:
        for right in held.filter(held > left):
            assert made.frame.select(pl.corr(left, right)).item() <= alike
    json.dumps(result.to_dict(), allow_nan=False)


def test_the_result_is_frozen(chosen):
    with pytest.raises(dataclasses.FrozenInstanceError):
        chosen.verdict = "none"


@pytest.mark.parametrize(("trials", "remedy"), [(None, "trials"), (5, "Count every strategy")])
def test_trials_must_cover_the_input(returns, trials, remedy):
    with pytest.raises(InputError, match=remedy):
        select(returns, trials=trials)
