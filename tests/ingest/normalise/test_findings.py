"""Values that cannot be right are flagged, however short the record."""

import numpy as np
import pytest

from tests.ingest.helpers import column, found, load

MOVES = np.random.default_rng(1).normal(0, 0.01, 400).round(4)


@pytest.mark.parametrize("periods", [4, 19, 400])
def test_a_loss_of_more_than_everything(save, periods):
    moves = MOVES[:periods].copy()
    moves[2] = -1.5
    assert "-150.0% on 2024-01-03" in found(load(save(column(moves))), "outlier")[0]


@pytest.mark.parametrize("periods", [5, 19, 400])
@pytest.mark.parametrize("factor", [1 / 2, 1 / 3, 10])
def test_a_split_even_in_a_volatile_share(save, periods, factor):
    prices = 100 * np.cumprod(1 + 3 * MOVES[:periods])
    assert not found(load(save(column(prices)), unit="equity"), "outlier")
    prices[3:] *= factor
    assert "on 2024-01-04" in found(load(save(column(prices)), unit="equity"), "outlier")[0]
