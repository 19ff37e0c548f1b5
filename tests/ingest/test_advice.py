"""Whatever setting a message names leads to the right reading, or to another stop."""

import re

import numpy as np
import pytest

from edgesieve import InputError
from tests.ingest.helpers import csv, month_ends, totals, weekdays

RETURNS = np.append(0, np.random.default_rng(3).normal(0, 0.012, 59)).round(4)
PROFITS = 50_000 * RETURNS
EQUITY = 10_000 * np.cumprod(1 + RETURNS)
RUNNING = np.cumsum(PROFITS)
GROWTH, PROFIT = np.prod(1 + RETURNS) - 1, PROFITS.sum()
CHOICES = {
    "unit": r"\b(?:to|or) (return|percent|log_return|pnl|cumulative_pnl|equity)\b",
    "layout": r"`layout` to (\w+)",
    "value_column": r"`value_column` to '([^']+)'",
}
TABLES = {
    "percent, monthly": (csv(date=month_ends(60), a=100 * RETURNS), GROWTH),
    "percent, by its header": (csv(daily_return=100 * RETURNS), GROWTH),
    "percent, by its title": ("Daily returns\n" + csv(a=100 * RETURNS), GROWTH),
    "money": (csv(a=PROFITS), PROFIT),
    "small money, by its header": (csv(pnl=100 * RETURNS), 100 * RETURNS.sum()),
    "only wins": (csv(profit=[50, 80, 20]), 150),
    "equity": (csv(equity=EQUITY), GROWTH),
    "a short NAV": (csv(NAV=EQUITY[:5] / 1e4), EQUITY[4] / 1e4 - 1),
    "a running total": (csv(a=RUNNING - 2000), PROFIT),
    "a short running total": (csv(cum_pnl=RUNNING[:5]), RUNNING[4]),
    "an index of growth": (csv(cumulative_return=EQUITY / 1e4), GROWTH),
    "figures": (csv(pnl=PROFITS, cum_pnl=RUNNING, max_dd=abs(PROFITS), odd=EQUITY), PROFIT),
    "statistics": (csv(pnl=PROFITS, n_trades=np.arange(60) % 4), PROFIT),
    "percent beside a balance": (csv(balance=EQUITY, **{"Return %": 100 * RETURNS}), GROWTH),
    "an account": (csv(total_equity=EQUITY, cash=EQUITY / 3, market_value=EQUITY / 2), GROWTH),
    "a backtest": (csv(equity=EQUITY, drawdown=1 - EQUITY / 2e4, positions=[2] * 60), GROWTH),
    "a portfolio": (csv(portfolio_return=RETURNS, portfolio_value=EQUITY), GROWTH),
    "a statement": (csv(starting_balance=np.roll(EQUITY, 1), ending_balance=EQUITY), GROWTH),
    "trades": (csv(date=np.repeat(weekdays(30), 2), pnl=PROFITS), PROFIT),
    "trades and a balance": (csv(ticket=range(60), profit=PROFITS, balance=RUNNING), PROFIT),
}
HOPELESS = {
    "returns to date": csv(cum_return=EQUITY / 1e4 - 1),
    "a copied row": csv(date=weekdays(59)[[0, *range(59)]], pnl=[0, *PROFITS[:59]]),
    "a hole in the equity": csv(equity=np.where(np.arange(60) == 9, 0, EQUITY)),
    "levels among percent": csv(a=100 * RETURNS, b=-100 * RETURNS, index_level=EQUITY),
    "figures in rows": csv(
        date=np.tile(weekdays(60), 2),
        variable=["pnl"] * 60 + ["equity"] * 60,
        value=[*PROFITS, *EQUITY],
    ),
    "a metric in rows": csv(
        date=np.tile(weekdays(60), 2),
        strategy=["a"] * 120,
        metric=["pnl"] * 60 + ["nav"] * 60,
        value=[*PROFITS, *EQUITY],
    ),
}


def readings(path, **settings):
    """Every reading that some path through the messages ends in."""
    try:
        yield totals(path, **settings)
    except InputError as error:
        for name, pattern in CHOICES.items():
            for choice in set(re.findall(pattern, str(error)) if f"`{name}`" in str(error) else []):
                assert settings.get(name) != choice, error
                yield from readings(path, **settings | {name: choice})


@pytest.mark.parametrize("name", TABLES)
def test_the_advice_ends_in_the_right_reading(save, name):
    text, total = TABLES[name]
    found = [list(reading.values()) for reading in readings(save(text))]
    assert found == [[pytest.approx(total)]]


@pytest.mark.parametrize("name", HOPELESS)
def test_no_setting_is_named_where_the_file_must_be_corrected(save, name):
    assert list(readings(save(HOPELESS[name]))) == []


@pytest.mark.parametrize("unit", ["pnl", "percent", "return"])
def test_a_unit_meant_for_other_files_does_not_add_up_levels(save, unit):
    found = readings(save(csv(equity=EQUITY)), unit=unit)
    assert list(found) == [{"data": pytest.approx(GROWTH)}]
