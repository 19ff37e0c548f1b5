import numpy as np
from pytest import approx

from edgesieve.scoring.screen import screen
from edgesieve.scoring.shared_bet import LEAST_EXPLAINED, LEAST_SHARE, MARKET_SHARPE, shared_premium
from tests.portfolio.books import WEEKS, exact
from tests.portfolio.by_hand import universe

BETAS = np.linspace(0.5, 1.5, 20)


def premium(market_sharpe, betas=BETAS):
    """Annual, of records without alpha on a market with a volatility of 20%."""
    parts = exact([market_sharpe, *0 * betas], [0.2, *0 * betas + 0.05])
    values = parts[:, :1] * betas + parts[:, 1:]
    found = shared_premium(screen(universe(values), values, len(betas)))
    return None if found is None else 52 * found


def test_each_record_is_charged_its_beta_times_what_the_bet_paid():
    assert premium(0.5) == approx(0.1 * BETAS, rel=0.03)


def test_a_record_on_the_losing_side_is_given_back_what_it_lost():
    betas = np.append(BETAS, -1)
    assert premium(0.5, betas) == approx(0.1 * betas, rel=0.03)


def test_a_bet_that_pays_more_than_any_market_is_charged_only_a_markets_part():
    most = MARKET_SHARPE + np.sqrt(52 / WEEKS)
    assert premium(1.2 * most) == approx(0.2 * most * BETAS, rel=0.03)
    assert premium(1.2 * most / LEAST_EXPLAINED) is None


def test_a_bet_that_only_the_best_few_share_is_found():
    betas = np.append(np.ones(5), np.zeros(75))
    assert premium(0.8, betas) == approx(0.16 * betas, abs=0.01)


def test_independent_records_share_no_bet():
    assert premium(0.5, 0 * BETAS) is None


def test_a_bet_that_is_a_sliver_of_every_record_is_not_worth_the_name():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 1, (5000, 20)) + rng.normal(0.01, np.sqrt(LEAST_SHARE / 3), (5000, 1))
    assert shared_premium(screen(universe(values), values, 20)) is None
