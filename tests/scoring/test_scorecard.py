import numpy as np
import pytest
from pytest import approx

from edgesieve.scoring.benchmark import Exposure
from edgesieve.scoring.clustering import Clusters
from edgesieve.scoring.deflation import Deflation
from edgesieve.scoring.evidence import Tests
from edgesieve.scoring.scorecard import Beliefs, scorecard
from edgesieve.scoring.screen import screen
from edgesieve.scoring.stability import Stability
from edgesieve.stats.harvey_liu import Haircut
from tests.portfolio.books import exact
from tests.portfolio.by_hand import universe


@pytest.fixture(scope="module")
def table():
    """Four records with a Sharpe ratio of 2. The first two are near-copies."""
    values, one, weekly = exact([2] * 4, 0.1), np.ones(4), np.full(4, 52**-0.5)
    records, family = universe(values), np.array([0, 0, 1, 2])
    tests = Tests(
        Deflation(psr=one, dsr=one / 2, margin=np.array([1, 2, 0, 0]), benchmark=1.5 * weekly),
        Haircut(one, {}, {"holm": weekly, "bhy": 1.2 * weekly}),
        None,
        Stability(np.array([0.5, 0.1, 0.1, 0.5]), one, 1.0, 100),
    )
    beliefs = Beliefs(one, 0 * one, np.array([2, 2, 2, 4]), one, one)
    exposure = Exposure(("index",), 0.03 * one / 52, np.full((4, 2, 1), 0.4))
    clusters = Clusters(family, family, one)
    return scorecard(records, screen(records, values, 4), exposure, clusters, tests, beliefs)


def test_figures_are_annual(table):
    row = table.row(0, named=True)
    expected = {"sharpe": 2, "luck_sharpe": 1.5, "haircut_sharpe": 1, "haircut_bhy": 1.2}
    expected |= {"alpha": 0.03, "beta": 0.8, "tracking_error": 0.1 * row["smoothing"]}
    assert {name: row[name] for name in expected} == approx(expected)
    assert row["sharpe_error"] == approx(5**-0.5, rel=0.15)


def test_near_copies_share_their_best_stability_and_a_tie_goes_to_the_higher_dsr(table):
    worth = np.array([1.5, 1.5, 1.4, 3])
    assert table["score"].to_numpy() == approx(worth / (1 + worth))
    assert table["rank"].to_list() == [3, 2, 4, 1]
