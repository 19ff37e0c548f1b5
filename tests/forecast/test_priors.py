import numpy as np
from pytest import approx
from scipy.stats import norm

from edgesieve.forecast import priors
from edgesieve.forecast.priors import Edges, LogNormal, Population
from edgesieve.stats.correlation import Dependence


def test_a_trials_ratio_is_a_mixture_of_two_normals():
    """Without an edge N(-0.1 + 0.2, 0.3), and with one N(1 + 0.2, 0.5)."""
    trials = Population(*np.array([0.25, 1.0, 0.4, -0.1, 0.4, 0.6]))
    parts = [(0.75, norm(0.1, 0.3)), (0.25, norm(1.2, 0.5))]
    densities = np.exp(trials.log_densities(0.7, 0.5)) * norm.pdf(0)
    assert densities == approx([share * part.pdf(0.7) for share, part in parts])
    assert trials.above(0.7, 0.5) == approx(sum(share * part.sf(0.7) for share, part in parts))
    softly = 0.75 * norm.sf(0.7, 0.1, 0.5) + 0.25 * norm.sf(0.7, 1.2, 0.41**0.5)
    assert trials.above(0.7, 0.5, 0.8) == approx(softly)


def test_the_assumptions_follow_from_standard_normals():
    edges = Edges(LogNormal(0.5, np.log(2)), LogNormal(1.0, np.log(3)), LogNormal(0.2, 1.0))
    normals = np.array([[2, 0, 0, -1, 1, 0], [0, 1, -priors.DRAG_THRESHOLD - 0.5, 2, 0, 0]])
    found = priors.population(normals, edges, Dependence(0.36, 0.02, 0.0))
    scatter = np.hypot(0.2, priors.NOISE_DOUBT)
    assert {name: column[:, 0].tolist() for name, column in vars(found).items()} == {
        "share": approx([0.25, 1]),
        "mean": approx([3, 1]),
        "spread": approx([0.6, 0.2]),
        "drag": approx([0, -0.5]),
        "shock": approx([1.2, 0]),
        "noise": approx([0.8, 0.8 * np.exp(scatter / 2)]),
    }
    assert not priors.population(normals, None, Dependence(0.0, 0.0, 0.0)).share.any()


def test_every_count_of_trials_keeps_a_chance_and_those_above_the_stated_one_fall_fast():
    chances = priors.search_sizes(np.array([3.0]))[:, 0]
    above = priors.SEARCH_GRID[:-1] > 3.1
    assert (chances >= 0).all()
    assert chances[0] > 0
    ratios = (chances[2:] / chances[1:-1].clip(1e-300))[above[:-1]][:5]
    assert ratios == approx(np.exp(-priors.FALL_ABOVE * priors.SEARCH_STEP))
