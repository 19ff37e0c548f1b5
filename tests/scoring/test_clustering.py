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
