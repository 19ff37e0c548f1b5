"""The roster's costs and sizes, strategy by strategy."""

import numpy as np
import pytest

from tests.ingest.helpers import found, load, record, refusal, returns

TRADES = (
    "strategy,exit_time,pnl,quantity\n"
    "a,2024-01-02,300,3\na,2024-01-02,-90,3\na,2024-01-04,60,3\nb,2024-01-03,50,1\n"
)
MONEY = {"unit": "pnl", "incubation_start": "all"}


def test_the_rosters_running_cost_replaces_the_settings(save):
    data = returns()
    universe = load(data, save("strategy,cost_per_year\na,5.04%\nb,0\nc,\n"), cost_per_year=0.0252)
    np.testing.assert_allclose(
        data.drop("date").to_numpy() - universe.values, np.tile([2e-4, 0, 1e-4], (200, 1))
    )
    assert universe.basis.cost_per_year == pytest.approx((0, 0.0504))


def test_each_strategy_pays_for_its_own_trades(save):
    roster = save("strategy,cost_per_trade\na,10\nb,\n", "r.csv")
    universe = load(save(TRADES), roster, cost_per_trade=2, **MONEY)
    assert list(record(universe, "a").values()) == [190, 0, 50]
    assert list(record(universe, "b").values()) == [48, 0]
    assert universe.basis.cost_per_trade == (2, 10)


def test_a_record_of_several_contracts_is_divided_after_its_costs(save):
    assert found(load(save(TRADES), **MONEY), "quantity")
    roster = save("strategy,record_size,cost_per_trade,held\na,3,15,3\nb,,,\n", "r.csv")
    universe = load(save(TRADES), roster, **MONEY)
    assert list(record(universe, "a").values()) == [60, 0, 15]
    assert universe.roster["held"].to_list() == [3, 0]
    assert not found(universe, "quantity")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("cost_per_trade\na,5", "cannot be charged to a"),
        ("cost_per_year\na,2", "Give 0.02 for 2%"),
        ("cost_per_year\na,-1", "zero or more"),
        ("record_size\na,2", "hold returns"),
        ("record_size\na,0", "above zero"),
        ("cost_per_yr\na,0.02", "meant to be `cost_per_year`"),
        ("risk_free\na,0.04", "named like the setting `risk_free`"),
        ("Max Weight\na,0.2", "named like the setting `max_weight`"),
    ],
)
def test_what_cannot_be_charged_stops(save, cells, message):
    assert message in refusal(returns(), save(f"strategy,{cells}\n"))


def test_any_list_of_trades_needs_a_start(save):
    assert "needs an `incubation_start` for a and b" in refusal(save(TRADES), unit="pnl")
