"""What the statistics take for a matrix."""

import numpy as np
import polars as pl
import pytest

from edgesieve import InputError, stats

NOISE = np.random.default_rng(0).normal(0, 0.01, (64, 4))


def test_a_column_of_dates_is_not_taken_for_the_best_strategy():
    frame = pl.DataFrame(NOISE)
    assert stats.pbo(frame).pbo == stats.pbo(NOISE).pbo
    with pytest.raises(InputError, match="Drop the column of dates"):
        stats.pbo(frame.with_columns(date=pl.int_range(64).cast(pl.Date)))


@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_an_infinity_is_refused(value):
    with pytest.raises(InputError, match="infinity"):
        stats.pbo(np.where(NOISE > 0.02, value, NOISE))
