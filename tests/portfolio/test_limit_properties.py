"""Each step of the sizing keeps its limits, whatever it is given."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from edgesieve.portfolio.constraints import Constraints
from edgesieve.portfolio.contracts import Rounding
from edgesieve.portfolio.mix import capped
from edgesieve.portfolio.targets import aim, fill, hold_weights, shrink
from edgesieve.settings.limits import Limits
from tests.portfolio.by_hand import correlated

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
SLACK = 1e-8
fractions = st.floats(0.05, 1)


def vectors(elements, count):
    return st.lists(elements, min_size=count, max_size=count).map(np.array)


@st.composite
def problems(draw, terms):
    """Constraints with nothing forced, a mix, and the fraction that may be deployed."""
    count, in_contracts = draw(st.integers(1, 6)), terms == "contracts"
    limits = Limits(
        capital=1000,
        target_volatility=draw(st.floats(0.02, 0.3)),
        max_weight=draw(fractions),
        max_group_weight=draw(fractions),
        max_margin=draw(fractions),
        band=draw(st.sampled_from([0.3, 0, 0.6])),
    )
    step = draw(vectors(st.sampled_from([1.0, 0.1]), count)) * in_contracts
    shares = draw(vectors(fractions, count))
    size = 10 if in_contracts else 1
    pool = Constraints(
        limits=limits,
        terms=terms,
        labels={
            "max_weight": list(map(str, range(count))),
            "max_group_weight": draw(vectors(st.sampled_from("ab"), count)).tolist(),
        },
        places=np.arange(count),
        risk=draw(vectors(fractions, count)) * (30 if in_contracts else 0.3),
        cap=draw(vectors(st.just(np.inf) | fractions, count)) * size,
        step=step,
        margin=draw(vectors(fractions, count)) * 100 * in_contracts,
        forced=np.zeros(count, bool),
        **{name: np.zeros(count) for name in ("held", "fixed", "conviction", "expected")},
        **{
            name: correlated(draw(st.floats(-0.15, 0.9)), count)
            for name in ("sample", "shrunk", "alike")
        },
    )
    shares, deployable = shares / shares.sum(), draw(fractions)
    near = aim(pool, shares, deployable).sizes * draw(vectors(st.floats(0, 1.6), count))
    pool.held[:] = near.round() if in_contracts else near
    return pool, shares, deployable


def volatility(pool, sizes):
    risk = sizes * pool.risk
    return max(risk @ pool.sample @ risk, risk @ pool.shrunk @ risk) ** 0.5


def group_weights(pool, weights):
    """Of each strategy's group."""
    groups = np.array(pool.labels["max_group_weight"])
    return (groups[:, None] == groups) @ weights


def assert_within_limits(pool, sizes, deployable):
    limits, weights = pool.limits, sizes
    used = volatility(pool, sizes) / limits.target_volatility
    if pool.terms == "contracts":
        used /= limits.capital
        weights = used * sizes * pool.risk / (sizes @ pool.risk or 1)
    assert (sizes >= 0).all()
    assert (sizes <= pool.cap + SLACK).all()
    assert max(used, weights.sum()) <= deployable + SLACK
    assert weights.max() <= limits.max_weight + SLACK
    assert group_weights(pool, weights).max() <= limits.max_group_weight + SLACK
    assert sizes @ pool.margin <= limits.max_margin * limits.capital + SLACK


@quick
@given(st.lists(st.floats(1e-3, 1e3), min_size=1, max_size=12).map(np.array), fractions)
def test_capped_shares_are_those_of_passing_on_the_excess_until_none_is_left(sizes, cap):
    most, full = max(cap, 1 / len(sizes)), np.zeros(len(sizes), bool)
    shares = sizes / sizes.sum()
    while (shares > most + 1e-12).any():
        full |= shares > most + 1e-12
        shares = np.where(full, most, sizes * (1 - most * full.sum()) / sizes[~full].sum())
    assert capped(sizes, cap) == approx(shares)


@quick
@given(problems("capital"))
def test_filling_breaks_no_cap_and_stops_each_weight_only_at_one(problem):
    pool, shares, total = problem
    weights, limits = fill(pool, 0 * shares, shares, pool.cap, total), pool.limits
    room = np.minimum.reduce(
        [
            np.minimum(pool.cap, limits.max_weight) - weights,
            limits.max_group_weight - group_weights(pool, weights),
            np.full(len(weights), total - weights.sum()),
        ]
    )
    assert room == approx(0, abs=SLACK)


@quick
@given(problems("contracts"), st.floats(0, 0.5), st.floats(1, 200))
def test_shrinking_stops_at_the_first_limit_and_leaves_the_base(problem, based, ceiling):
    pool, shares, _ = problem
    base, added = based * pool.held, 20 * shares

    def load(sizes):
        return max(volatility(pool, sizes) / ceiling, sizes @ pool.margin / pool.margin_limit)

    sizes = shrink(pool, base, base + added, ceiling)
    factor = (sizes - base).sum() / added.sum()
    assert sizes == approx(base + factor * added)
    if load(base) > 1:
        assert factor == 0
    elif load(base + added) <= 1:
        assert factor == approx(1)
    else:
        assert load(sizes) == approx(1)


@quick
@given(problems("capital"))
def test_targets_keep_every_limit_and_so_do_the_weights_that_the_band_leaves(problem):
    pool, shares, deployable = problem
    targets = aim(pool, shares, deployable)
    sizes = hold_weights(pool, targets, deployable)
    assert_within_limits(pool, targets.sizes, deployable)
    assert_within_limits(pool, sizes, deployable)
    assert (np.abs(sizes - targets.sizes) <= pool.limits.band * targets.sizes + SLACK).all()


@quick
@given(problems("contracts"), st.floats(0.5, 3))
def test_contracts_are_whole_and_keep_every_limit_even_where_the_targets_do_not(problem, times):
    pool, shares, deployable = problem
    sizes = Rounding(pool, times * aim(pool, shares, deployable).sizes, deployable).solve()
    assert sizes / pool.step == approx((sizes / pool.step).round())
    assert_within_limits(pool, sizes, deployable)


@quick
@given(problems("capital"))
def test_weights_that_were_traded_to_are_left_alone(problem):
    pool, shares, deployable = problem
    targets = aim(pool, shares, deployable)
    pool.held[:] = hold_weights(pool, targets, deployable)
    assert hold_weights(pool, targets, deployable) == approx(pool.held, abs=SLACK)
