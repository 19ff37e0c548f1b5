"""Random universes, rosters and limits, checked from the raw records by plain arithmetic."""

import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import edgesieve
from edgesieve.forecast.verdict import WEAK_DEPLOYS
from tests.portfolio.books import QUICK, column, frame, random_case, select


def covariance(values):
    """Annual, from each record's own deviation and each pair's common weeks."""
    correlation = np.eye(values.shape[1])
    for i, j in combinations(range(values.shape[1]), 2):
        both = values[:, [i, j]][~np.isnan(values[:, [i, j]]).any(1)]
        correlation[i, j] = correlation[j, i] = np.corrcoef(both.T)[0, 1]
    deviation = np.nanstd(values, axis=0, ddof=1) * np.sqrt(52)
    return correlation * np.outer(deviation, deviation), correlation


def breaches(values, roster, selection, sizes):
    """Each broken limit, with the strategies that use it."""
    limits, weights, held = selection.settings, column(selection, "weight"), sizes > 0
    matrix, correlation = covariance(values[:, held])
    ceiling = limits.target_volatility or np.inf
    if limits.unit == "pnl":
        ceiling *= limits.capital * selection.deployed
    found = [
        ("max_positions", held, held.sum() > limits.max_positions),
        ("target_volatility", held, sizes[held] @ matrix @ sizes[held] > (ceiling + 1e-9) ** 2),
    ]
    if limits.unit == "pnl":
        over = (
            roster["margin"].to_numpy() @ sizes / limits.capital > (limits.max_margin or 1) + 1e-9
        )
        found.append(("max_margin" if limits.max_margin else "capital", held, over))
    else:
        found.append(("evidence", held, sizes.sum() > 1 + 1e-9))
    for i, j in combinations(range(held.sum()), 2):
        pair = np.isin(np.arange(len(held)), np.flatnonzero(held)[[i, j]])
        found.append(("max_correlation", pair, correlation[i, j] > limits.max_correlation + 1e-9))
    for setting, key in [
        ("weight", "strategy"),
        ("group_weight", "group"),
        ("symbol_weight", "symbol"),
    ]:
        cap = getattr(limits, f"max_{setting}") or np.inf
        for label in roster[key].unique():
            inside = (roster[key] == label).to_numpy()
            found.append((f"max_{setting}", inside & held, weights[inside].sum() > cap + 1e-9))
    return [(setting, users) for setting, users, broken in found if broken]


@pytest.mark.parametrize("seed", range(50))
def test_every_limit_holds_unless_a_forced_holding_breaks_it_and_that_is_said(seed, capfd):
    values, roster, settings = random_case(seed)
    selection = select(values, roster, **settings)
    in_money, weights = "unit" in settings, column(selection, "weight")
    sizes = column(selection, "units") if in_money else weights
    held, pin, cap, step, ban = (
        roster[c].to_numpy() for c in ("held", "pin", "cap", "step", "ban")
    )
    stale, pinned = np.isnan(values[-1]), ~np.isnan(pin)
    frozen = stale & (held > 0) & ~pinned & ~ban
    forced = frozen | pinned

    assert sizes[pinned] == pytest.approx(pin[pinned])
    assert sizes[frozen] == pytest.approx(np.fmin(held, cap)[frozen])
    assert not sizes[ban | (stale & ~forced)].any()
    assert not (sizes > cap + 1e-9).any()
    assert (sizes >= 0).all()
    said = {usage.setting for usage in selection.sizing.breaches}
    for setting, users in breaches(values, roster, selection, sizes):
        assert setting in said
        assert not (users & ~forced).any()
    assert forced.any() or not said

    if in_money:
        risk = sizes * column(selection, "volatility")
        assert (sizes / step)[~forced] == pytest.approx((sizes / step)[~forced].round())
        assert weights == pytest.approx(selection.deployed * risk / (risk.sum() or 1))
    if sizes[~forced].any():
        assert selection.verdict != "none"
        assert selection.verdict == "strong" or selection.deployed <= WEAK_DEPLOYS[1] + 0.021
    if selection.forecast:
        assert column(selection, "mix").sum() == pytest.approx(1)
    after = dict(zip(roster["strategy"], held, strict=True))
    for name, change in selection.trades.select("strategy", "change").rows():
        after[name] += change
    assert list(after.values()) == pytest.approx(sizes)
    json.dumps(selection.to_dict(), allow_nan=False)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_the_strategies_changes_nothing(seed):
    values, roster, settings = random_case(seed)
    data = frame(values)
    data = data.select("date", *data.columns[:0:-1])
    settings = QUICK | {"unit": "return"} | settings
    reversed_ = edgesieve.select(data, roster=roster.reverse(), **settings)
    assert reversed_.to_dict() == select(values, roster, **settings).to_dict()


@pytest.mark.parametrize("seed", range(100, 108))
def test_advice_that_was_carried_out_asks_for_no_more_trades(seed):
    values, roster, settings = random_case(seed)
    settings.pop("band", None)
    first = select(values, roster, **settings)
    sizes = column(first, "units" if "unit" in settings else "weight")
    again = select(values, roster.with_columns(held=pl.Series(sizes)), **settings)
    assert not again.trades["change"].to_numpy().any()
