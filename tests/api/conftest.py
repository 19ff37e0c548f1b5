import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def sweep():
    """Five years of months for 4 x 5 variants, the best at (20, 200)."""
    columns = pd.MultiIndex.from_product(
        [[10, 20, 30, 40], [100, 150, 200, 250, 300]], names=["fast", "slow"]
    )
    edge = [0.03 - abs(fast - 20) / 1000 - abs(slow - 200) / 5000 for fast, slow in columns]
    noise = np.random.default_rng(0).normal(0, 0.02, (60, len(columns)))
    dates = pd.date_range("2020-01-31", periods=60, freq="ME")
    return pd.DataFrame(noise - noise.mean(0) + edge, dates, columns)
