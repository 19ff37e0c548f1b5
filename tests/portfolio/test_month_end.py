"""The futures demo, from its files to the terminal."""

import numpy as np
import pytest

import edgesieve
from edgesieve.cli.summary import summary
from edgesieve.demo import futures


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return edgesieve.select(config=futures.write(tmp_path_factory.mktemp("futures")))


def test_the_generated_book_is_shaped_like_a_real_one():
    pnl, table = futures.generate()
    values = pnl.drop("date").to_numpy()
    observed = ~np.isnan(values)
    assert (len(table), table["incubation_start"].n_unique()) == (430, 24)
    assert 20 < np.median(observed.sum(0)) / 21 < 27
    assert np.mean(values[observed] == 0) == pytest.approx(0.76, abs=0.01)
    assert (table["margin"].min(), table["margin"].max()) == (400, 77_000)
    assert len(set(observed[::-1].argmax(0))) > 2


def test_the_terminal_lists_the_trades(book):
    listed = summary(book).split("\nTrades")[1]
    assert all(name in listed for name in book.trades["strategy"])
    assert len(book.sizing.frozen) == 1
    assert book.holdings["units"].min() > 0
