import re

import pytest

import edgesieve
from tests.ingest import exports as make
from tests.ingest.helpers import found, load, refusal
from tests.ingest.platforms.samples import sample

HISTORY = sample("mt5_interest.html")


def total(save, text, **settings):
    return pytest.approx(edgesieve.read(save(text), **settings)["value"].sum())


@pytest.mark.parametrize(
    "kind", ["interest", "correction", "charge", "dividend", "tax", "daily commission"]
)
@pytest.mark.parametrize("stated", ["1125.00", "975.00"])
def test_charges_count_whether_or_not_the_total_has_them(save, kind, stated):
    assert total(save, HISTORY.replace("interest", kind).replace(">1125.00", f">{stated}")) == 975


def test_a_total_may_hold_one_kind_of_charge_and_not_another(save):
    text = HISTORY.replace("interest", "commission", 2).replace(">1125.00", ">1065.00")
    assert total(save, text) == 975
    assert "states a total" in refusal(save(text.replace(">1065.00", ">1095.00")))


@pytest.mark.parametrize("kind", ["balance", "credit", "bonus", "so compensation"])
def test_money_in_or_out_is_never_profit(save, kind):
    assert total(save, HISTORY.replace("interest", kind)) == 1125


def test_deals_of_an_unknown_type_are_reported(save):
    universe = load(save(HISTORY.replace("interest", "Zinsen")), incubation_start="all")
    assert "5 deals of -150.00 in all" in found(universe, "transfers")[0]


def test_only_closing_deals_bear_a_cost_per_trade(save):
    assert total(save, HISTORY, cost_per_trade=10) == 975 - 50


@pytest.mark.parametrize(
    "titles",
    [
        "Currency:</td><td>USC",
        "Валюта:</td><td>EUC",
        "Account:</td><td>12345678 (USC, Broker-Cent, real, Hedge)",
        "Currency: USDc",
    ],
)
def test_a_cent_account_is_read_in_whole_money(save, titles):
    assert total(save, HISTORY.replace("Currency:</td><td>USD", titles)) == 9.75


def test_a_cent_account_of_metatrader_4(save):
    assert total(save, make.page(make.metatrader4_statement()).replace("USD", "USC")) == 10.0025


def test_a_test_in_pips_stops(save):
    assert "in pips" in refusal(save(HISTORY.replace(">USD<", ">profit in pips<")))


@pytest.mark.parametrize("other", ["EUR", "THB"])
def test_accounts_in_different_currencies_are_not_added_up(save, other):
    paths = [save(HISTORY, "a.html"), save(HISTORY.replace(">USD<", f">{other}<"), "b.html")]
    assert other in refusal(paths, incubation_start="all")


def test_the_cost_of_the_spread_is_not_charged_again(save):
    rows = make.metatrader5(fee=True)
    cost = {"Time": "Cost"}
    rows = [[*r[:8], cost.get(r[0], "-9.00"), *r[8:]] if len(r) > 8 else r for r in rows]
    assert total(save, make.page(rows)) == 1000.25


def test_the_graph_is_flat_where_it_has_no_row(save):
    text = sample("mt5_equity_graph.csv").replace("03.15", "03.19")
    values = edgesieve.read(save(text.encode("utf-16")))["value"]
    assert values.to_list() == [60, -70, 0, 0, 160]


def test_a_deposit_in_the_graph_stops(save):
    text = sample("mt5_equity_graph.csv") + "2024.03.18 09:00\t7150\t7150\t0\n"
    assert "row 9: the balance jumps" in refusal(save(text))


def test_a_graph_that_falls_below_zero_has_money_but_no_returns(save):
    text = sample("mt5_equity_graph.csv").replace("4990\t4990", "-10\t-10")
    assert "`unit` to cumulative_pnl" in refusal(save(text), unit="equity")
    assert total(save, text, unit="cumulative_pnl") == 150


def test_a_graphs_points_may_group_thousands(save):
    text = re.sub(r"\t(\d)(\d{3})", r"\t\1.\2", sample("mt5_equity_graph.csv"))
    assert "`decimal_mark`" in refusal(save(text))
    assert total(save, text, decimal_mark="comma") == 150
    text += "2024.03.18 09:00\t7.150\t7.150\t0\n"
    assert "the balance jumps" in refusal(save(text), decimal_mark="comma")
