import numpy as np
import pytest

from edgesieve.forecast.verdict import deployed_fraction, edge_probability, verdict


@pytest.mark.parametrize(
    ("probability", "word", "deployed"),
    [
        (0.0, "none", 0),
        (0.499, "none", 0),
        (0.5, "weak", 0.3),
        (0.74, "weak", 0.55),
        (0.9799, "weak", 0.7999),
        (0.98, "strong", 1),
    ],
)
def test_the_verdict_and_the_capital_that_it_deploys(probability, word, deployed):
    assert verdict(probability) == word
    assert deployed_fraction(probability) == pytest.approx(deployed, abs=1e-5)


def test_an_edge_is_a_ratio_above_a_fifth():
    assert edge_probability(np.array([-1, 0.19, 0.2, 0.21, 3])) == 0.4
