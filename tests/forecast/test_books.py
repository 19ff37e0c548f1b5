"""The book that is held, beside the one advised."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.portfolio.books import CONTRACTS, exact, frame, roster, select

VALUES = exact([2.5, 2.5, 2.0, -1.0, 1.0, 1.0], 1000)
HELD = [3, 3, 0, 6, 1, 1]


@pytest.fixture(scope="module")
def selection():
    values = VALUES.copy()
    values[-30:, 4], values[:-10, 5] = np.nan, np.nan
    return select(values, roster(6, held=HELD, margin=200), **CONTRACTS)


def test_the_advised_book_agrees_with_the_rest_of_the_result(selection):
    book = selection.books.advised
    assert (book.sharpe, book.low) == approx((selection.forecast.sharpe, selection.forecast.low))
    assert book.volatility == approx(selection.sizing.volatility * CONTRACTS["capital"])
    assert book.margin == approx(selection.sizing.margin)
    assert book.profit == approx(book.sharpe * book.volatility)


def test_the_held_book_has_every_holding_and_shows_which_takes_away(selection):
    book = selection.books.held
    assert (book.positions, book.stale, book.unscored) == (5, ("s04",), ("s05",))
    assert book.volatility == approx(1000 * np.linalg.norm(HELD), rel=0.15)
    assert book.low < book.sharpe < selection.books.advised.sharpe
    best, loser = book.holdings[0], book.holdings[-1]
    assert loser.strategy == "s03" and loser.sharpe_added < 0 < best.sharpe_added
    assert loser.risk_share == approx(36 / 56, abs=0.08)
    assert sum(holding.risk_share for holding in book.holdings) == approx(1)
    assert book.capital_needed == approx(200 * sum(HELD) - book.bad_drawdown)
    assert 1 < -book.bad_drawdown / book.volatility < 2.5
    assert selection.to_dict()["books"]["held"]["positions"] == 5


@pytest.mark.parametrize("crash", [0, -3000])
def test_the_shortfall_is_the_records_own_where_that_is_worse_than_normal(crash):
    values = VALUES.copy()
    values[50, 0] += crash  # in the backtest, so the volatility knows nothing of it
    book = select(
        values, roster(6, held={0: 2}), unit="pnl", incubation_start="2024-01-01"
    ).books.held
    values[:104] -= values[:104].mean(0)
    months = frame(values).group_by(pl.col("date").dt.truncate("1mo")).agg(pl.sum("s00") * 2)
    worst = months.sort("s00").head(3)
    assert [(m.month, approx(m.result)) for m in book.worst_months] == worst.rows()
    own = months["s00"].mean() - worst["s00"].mean()  # 60 months, so the worst 5% are these
    normal = 2.0627 * book.volatility / 12**0.5
    assert book.expected_shortfall == approx(book.profit / 12 - max(own, normal), rel=1e-3)
    assert not crash or (own > 2 * normal and book.worst_months[0].backtest)


def test_a_held_book_that_beats_the_advice_is_said_to():
    books = select(exact([2.0] * 6, 1000), roster(6, held=10), max_positions=2, **CONTRACTS).books
    assert books.held.sharpe > books.advised.sharpe and "the better mix" in books.in_words


def test_advice_that_was_followed_is_one_book():
    values = VALUES / 1e4
    weights = select(values).strategies.sort("strategy")["weight"].to_list()
    books = select(values, roster(6, held=weights)).books
    assert books.held is books.advised and "keep it" in books.in_words
    assert books.held.capital_needed is None and -1 < books.held.bad_drawdown < 0
