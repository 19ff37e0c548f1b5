import numpy as np
import pytest

from edgesieve.scoring.composite import composite

FAILS_ALL = {"dsr": 0.0, "stability": 0.0, "haircut_sharpe": 0.0}


def score(pbo=1.0, **given):
    figures = {"expected_edge": 2.0, "sharpe": 0.2, "error": 0.1} | FAILS_ALL | given
    return composite(pbo=pbo, **{name: np.array([x]) for name, x in figures.items()}).score[0]


def test_failing_every_test_halves_the_worth_and_passing_all_leaves_it():
    assert score() == pytest.approx(1 / 2)
    assert score(dsr=1, stability=1, haircut_sharpe=0.2, pbo=0) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "passed",
    [{"dsr": 0.5}, {"stability": 0.5}, {"haircut_sharpe": 0.1}, {"pbo": 0.5}, {"pbo": None}],
)
def test_each_test_counts_alike(passed):
    """Half of one test in four: the worth is 2 x (1 + 1/8) / 2."""
    assert score(**passed) == pytest.approx(9 / 17)


def test_a_loser_scores_only_within_one_error_of_zero_and_gains_nothing_from_the_haircut():
    assert score(sharpe=-0.09, haircut_sharpe=-0.05) == pytest.approx(1 / 2)
    assert score(sharpe=0.0) == pytest.approx(1 / 2)
    assert score(sharpe=-0.11) == 0
