"""The ratios that are scored are above cash."""

import numpy as np
import pytest

from benchmarks.worlds import to_frame
from edgesieve import ingest
from edgesieve.scoring.screen import screen
from edgesieve.settings import load_settings


@pytest.mark.parametrize("per_year", [12, 52, 252])
def test_an_annual_rate_is_spread_over_the_records_own_periods(per_year):
    """10% a year at a volatility of 12%, less 4%."""
    noise = np.random.default_rng(0).standard_normal((2 * per_year, 1))
    values = 0.1 / per_year + 0.12 / per_year**0.5 * (noise - noise.mean()) / noise.std(ddof=1)
    universe = ingest.load(load_settings(risk_free=0.04), to_frame(values, per_year))
    sharpe = screen(universe, universe.values, 1).estimates.sharpe
    assert sharpe * per_year**0.5 == pytest.approx(0.5)
