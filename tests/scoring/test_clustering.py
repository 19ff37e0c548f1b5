import numpy as np
import pytest

from edgesieve.scoring.clustering import cluster
from edgesieve.stats.parallel import Panel


@pytest.mark.parametrize("families", [10, 300])  # exact, and by random projections
def test_clusters_recover_the_families(families):
    rng = np.random.default_rng(5)
    family = rng.permutation(np.arange(4 * families) // 4)
    matrix = 2.4 * rng.normal(size=(500, families))[:, family] + rng.normal(size=(500, len(family)))
    found = cluster(Panel(matrix), rng.random(len(family)))
    assert len(set(zip(found.label, family, strict=True))) == found.label.max() + 1 == families
    assert families < found.effective_trials(len(family)) < 1.6 * families


def test_a_copy_that_started_late_is_found():
    rng = np.random.default_rng(6)
    long = rng.normal(size=(400, 1))
    short = np.where(np.arange(400)[:, None] < 320, np.nan, long + rng.normal(0, 0.3, (400, 1)))
    for merit in ([1.0, 0.0], [0.0, 1.0]):
        assert cluster(Panel(np.hstack([long, short])), np.array(merit)).sizes.tolist() == [2]


def test_a_high_correlation_over_a_few_periods_may_be_chance():
    values = np.array([[1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 6, 5]], dtype=float).T  # 0.83
    for repeats, sizes in {1: [1, 1], 2: [2]}.items():
        found = cluster(Panel(np.tile(values, (repeats, 1))), np.zeros(2))
        assert found.sizes.tolist() == sizes
