"""Many small wins and a rare large loss, without an edge."""

import numpy as np
import pytest

from benchmarks.worlds import to_frame
from edgesieve import select
from edgesieve.scoring.hidden_risk import hidden_risk
from edgesieve.stats import moments
from edgesieve.stats.parallel import Panel


def sellers(rng, periods, chance, noise, count=30):
    crash = rng.random((periods, count)) < chance
    return np.where(crash, 1 - 1 / chance, 1) + rng.normal(0, noise, crash.shape)


def factors(values):
    return hidden_risk(Panel(values), moments(values))


@pytest.mark.parametrize(
    ("per_year", "periods", "chance", "noise"),
    [(12, 36, 0.03, 0.2), (12, 48, 0.04, 1), (52, 104, 0.01, 2), (252, 504, 0.002, 3)],
)
def test_sellers_who_have_not_crashed_yet_rarely_get_money(per_year, periods, chance, noise):
    rng = np.random.default_rng(periods)
    frames = [to_frame(100 * sellers(rng, periods, chance, noise), per_year) for _ in range(20)]
    results = [select(frame, trials="all", unit="pnl", samples=100) for frame in frames]
    assert all(result.verdict != "strong" for result in results)
    assert np.mean([result.deployed for result in results]) <= 0.05
    assert "hidden_risk" in {finding.kind for finding in results[0].warnings}


def test_a_lone_record_without_a_loss_proves_nothing():
    values = np.random.default_rng(0).normal(100, 20, (36, 1))
    assert select(to_frame(values, 12), trials=1, unit="pnl").verdict == "none"


def test_ordinary_records_are_left_alone():
    values = np.random.default_rng(1).standard_t(3, (120, 40)) + 0.3
    assert (factors(values) == 1).all()


def test_a_long_clean_record_is_cleared_beside_sellers_whatever_its_scale():
    rng = np.random.default_rng(2)
    values = np.column_stack([sellers(rng, 2000, 0.02, 2), rng.normal(0.1, 1, 2000)])
    values[:-60, 0] = np.nan
    values[-60:, 0] = rng.normal(1, 2, 60)
    found = factors(values)
    assert found[0] > 2 and found[-1] == 1
    assert factors(values * rng.lognormal(0, 3, 31)) == pytest.approx(found)
