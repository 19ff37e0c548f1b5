"""Current holdings, the no-trade band and the roster's overrides."""

import numpy as np
import pytest

from edgesieve.replay import replay
from tests.portfolio.books import CONTRACTS, QUICK, column, exact, frame, roster, row, select

GOOD = np.linspace(2.6, 2.0, 6)


@pytest.fixture(scope="module")
def ideal():
    return column(select(exact(GOOD, 1000), **CONTRACTS), "units")


def stale(values, place):
    values[-20:, place] = np.nan
    return values


def test_trades_start_from_the_roster_and_sales_come_first(ideal):
    held = [*ideal[:3], 0.0, 3 * ideal[4], ideal[5], 5.0]
    trades = select(exact([*GOOD, -1], 1000), roster(7, held=held), **CONTRACTS).trades
    assert trades.columns[:6] == ["strategy", "current", "target", "change", "amount", "reason"]
    assert [reason.split(".")[0] for reason in trades["reason"]] == [
        "Reduce",
        "Close",
        "Open",
        *["Hold"] * 4,
    ]
    assert trades.sort("strategy")["current"].to_list() == held
    assert (trades["target"] - trades["current"]).equals(trades["change"])


def test_the_band_leaves_a_near_miss_alone_and_zero_turns_it_off(ideal):
    values, table = exact(GOOD, 1000), roster(6, held=(0.85 * ideal).round())
    kept, moved = select(values, table, **CONTRACTS), select(values, table, band=0, **CONTRACTS)
    assert (kept.sizing.turnover, kept.trades["change"].abs().sum()) == (0, 0)
    assert column(moved, "units").tolist() == ideal.tolist()
    assert moved.sizing.turnover == pytest.approx(0.15, abs=0.02)


def test_the_band_never_excuses_a_breach(ideal):
    selection = select(exact(GOOD, 1000), roster(6, held=(1.15 * ideal).round()), **CONTRACTS)
    assert selection.sizing.volatility <= 0.1
    weights = select(exact(GOOD[:3], 0.1), roster(3, held=[0.42, 0.3, 0.28]))
    assert column(weights, "weight")[0] <= 0.4
    assert column(weights, "weight")[1:].tolist() == [0.3, 0.28]


def test_a_newcomer_must_beat_an_incumbent_by_the_margin():
    def keeps(sharpe, **settings):
        table = roster(6, held={3: 0.33})
        values = exact([2.6, 2.5, 2.4, sharpe, 0, -0.5], 0.1)
        return column(select(values, table, max_positions=3, **settings), "weight")[3] > 0

    assert keeps(2.2)
    assert not keeps(2.2, incumbent_margin=0)
    assert not keeps(0.3)


def test_no_edge_closes_what_is_held():
    selection = select(exact([0.3, 0.1, -0.2, 0], 0.1), roster(4, held={0: 0.5}), trials=100)
    assert selection.trades.select("strategy", "target", "change").rows() == [("s00", 0, -0.5)]


@pytest.mark.parametrize("settings", [{}, {"unit": "pnl"}, CONTRACTS])
@pytest.mark.parametrize("fault", ["stale", "short", "missing"])
def test_a_record_that_fails_is_held_and_flagged(fault, settings):
    values, held = stale(exact([*GOOD, -1], 1000 if settings else 0.1), 6), 3 if settings else 0.1
    if fault == "short":
        values[:-25, 6] = np.nan
    values = values[:, :6] if fault == "missing" else values
    selection = select(values, roster(7, held={6: held}), **settings)
    trade = row(selection.trades, 6)
    assert (trade["target"], trade["change"]) == (held, 0)
    assert row(selection.strategies, 6)["weight"] > 0
    assert "frozen" in trade["reason"]
    assert [finding.strategy for finding in selection.warnings if finding.kind == "frozen"] == [
        "s06"
    ]


def test_a_stale_file_sells_no_other_holding_either(ideal):
    selection = select(
        stale(exact(GOOD, 1000), 0), roster(6, held=(0.9 * ideal).round()), **CONTRACTS
    )
    assert not selection.trades["change"].to_numpy().any()


@pytest.mark.parametrize(
    "order", [{"ban": {0: True}}, {"status": {0: "retired"}}, {"pin": {0: 0.0}}, {"cap": {0: 0.0}}]
)
def test_the_roster_can_close_even_a_stale_holding(order):
    selection = select(stale(exact(GOOD, 0.1), 0), roster(6, held={0: 0.2}, **order))
    assert row(selection.trades, 0)["target"] == row(selection.strategies, 0)["mix"] == 0


def test_overrides_are_obeyed_and_recorded_with_their_reasons():
    reasons = {0: "Bad fills", 1: "Thin market", 6: "Seed deal"}
    table = roster(7, ban={0: True}, cap={1: 4.0}, pin={6: 2.0}, reason=reasons)
    selection = select(exact([*GOOD, -1], 1000), table, **CONTRACTS)
    assert column(selection, "units")[[0, 1, 6]].tolist() == [0, 4, 2]
    assert [entry["reason"] for entry in selection.to_dict()["overrides"]] == list(reasons.values())
    for place, reason in reasons.items():
        assert reason in row(selection.strategies, place)["reason"]


def test_a_pin_uses_up_the_limits_first_and_lowers_the_forecast():
    values, groups = exact([*GOOD, -1], 0.1), list("abcdefa")
    limits = {"max_positions": 4, "max_group_weight": 0.3}
    pinned = select(values, roster(7, pin={6: 0.3}, group=groups), **limits)
    held = column(pinned, "weight") > 0
    assert (held[0], held[1:6].sum(), held[6]) == (False, 3, True)
    assert not any("overlaps" in reason for reason in pinned.strategies["reason"])
    assert pinned.deployed == pytest.approx(1)
    assert not pinned.sizing.breaches
    assert (
        pinned.forecast.sharpe
        < 0.8 * select(values, roster(7, group=groups), **limits).forecast.sharpe
    )


def test_a_forced_breach_is_the_first_warning_and_nothing_is_added_to_it():
    table = roster(6, pin={0: 30.0}, margin=10_000.0)
    selection = select(exact(GOOD, 1000), table, max_margin=0.2, **CONTRACTS)
    assert column(selection, "units").tolist() == [30, 0, 0, 0, 0, 0]
    assert "max_margin: 30.0% against 20.0%" in selection.warnings[0].message


def test_pinning_the_only_edge_keeps_the_verdict_and_buys_no_junk():
    selection = select(exact([3, 0.2, 0.1, 0, -0.3], 0.1), roster(5, pin={0: 0.2}), trials=50)
    assert selection.verdict == "strong"
    assert column(selection, "weight").tolist() == [0.2, 0, 0, 0, 0]


def test_a_roster_that_retires_everything_gives_cash():
    selection = select(exact(GOOD, 0.1), roster(6, status=["retired"] * 6))
    assert (selection.verdict, selection.deployed, selection.forecast) == ("none", 0, None)


def test_the_band_halves_turnover_in_a_replay():
    rng = np.random.default_rng(0)
    data = frame(
        0.1 * (rng.uniform(1, 2.5, 24) / 52 + rng.standard_normal((260, 24)) / np.sqrt(52))
    )
    settings = QUICK | {"unit": "return", "replay_every": 2, "replay_window": 3}
    plain, banded = (
        replay(data, **settings, **band).rules["edgesieve"] for band in ({"band": 0}, {})
    )
    assert banded.turnover < plain.turnover / 2


@pytest.mark.parametrize(("settings", "pin"), [(CONTRACTS, 200), ({"max_positions": 1}, 0.3)])
def test_a_pinned_loser_that_crowds_out_the_rest_borrows_no_credit_from_them(settings, pin):
    values = exact([*GOOD, -1], 1000 if "capital" in settings else 0.1)
    selection = select(values, roster(7, pin={6: pin}), **settings)
    assert selection.headline.endswith(
        "but the limits block the best mix: hold only the 1 strategy pinned or frozen."
    )
    assert selection.forecast.high < 1
    assert "from the portfolio" in selection.forecast_in_words


def test_the_headline_says_how_much_was_not_chosen():
    selection = select(exact([*GOOD, -1], 0.1), roster(7, pin={6: 0.3}))
    assert "(including 30% pinned or frozen)" in selection.headline


def test_a_stale_winner_is_not_called_luck():
    selection = select(stale(exact([3, 0, -0.2], 0.1), 0))
    assert selection.headline.startswith("Nothing open to new money can yet be told from luck")
