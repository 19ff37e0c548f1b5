"""Bailey, Borwein, Lopez de Prado and Zhu (2017), The Probability of Backtest Overfitting, Journal
of Computational Finance 20(4), and its implementation in the R package pbo 1.3.5."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import ndtri

from edgesieve import stats

RISK_FREE = 0.03 / 252

# Each strategy's returns, and what Algorithm 2.3 makes of them in four blocks. `dominance` is of
# the first and second order against the mean, then against the pooled ratios.
SMALL = {
    "an even count": (
        [
            [8, -1, -3, -1, -3, -6, 3, 6, -5, 1, 6, 6, 3, 0, 1, -3],
            [-5, -3, 6, 5, 8, 4, 3, -1, -5, -4, -3, -6, -6, 6, 7, -3],
            [5, -6, 7, -4, 0, -3, 5, -6, 3, 5, 0, 3, 2, -2, 4, 2],
            [1, -1, -1, -6, 8, -4, -4, -6, -4, 6, 6, -6, 7, -6, -3, 2],
        ],
        {
            "pbo": 0.5,
            "probability_of_loss": 0.5,
            "slope": -0.368947248,
            "intercept": 0.117635072,
            "winner": [1, 2, 2, 2, 1, 2],
            "rank": [1.0, 3.0, 4.0, 4.0, 1.0, 2.0],
            "logits": [
                -1.386294361,
                0.405465108,
                1.386294361,
                1.386294361,
                -1.386294361,
                -0.405465108,
            ],
            "sharpe_in": [
                0.460783657,
                0.353553391,
                0.218963936,
                0.22393347,
                0.444323529,
                0.952030465,
            ],
            "sharpe_out": [
                -0.334582082,
                0.066986413,
                0.22393347,
                0.218963936,
                -0.401219523,
                -0.047305937,
            ],
            "dominance": [False, False, False, False],
        },
    ),
    "winners on the median": (
        [
            [2, -3, 1, -3, 7, -1, -3, -3, 8, -3, -4, -1, -4, -1, -4, 4],
            [0, -6, 1, 5, -5, 8, 8, -2, 4, -1, 4, -2, -1, -6, 8, -1],
            [-4, -2, -2, -6, 6, 8, -2, 5, 3, 3, 6, 5, -4, 4, 4, 6],
            [5, -4, 1, -2, 6, 4, 2, -4, 0, 3, 3, -6, 5, -5, 8, -5],
            [5, 5, 8, 7, 0, -1, 4, 4, 8, -5, 8, -4, 6, 3, 3, -4],
        ],
        {
            "pbo": 0.666666667,
            "probability_of_loss": 0.166666667,
            "slope": -0.471685699,
            "intercept": 0.721682311,
            "winner": [4, 4, 4, 2, 2, 2],
            "rank": [4.0, 4.0, 3.0, 2.0, 3.0, 2.0],
            "logits": [0.693147181, 0.693147181, 0.0, -0.693147181, 0.0, -0.693147181],
            "sharpe_in": [
                1.283377896,
                0.740958574,
                1.108835483,
                1.411078216,
                0.808845331,
                1.053255822,
            ],
            "sharpe_out": [
                0.341615639,
                0.573299911,
                0.347526471,
                -0.111013259,
                0.084496267,
                0.072384535,
            ],
            "dominance": [False, False, False, False],
        },
    ),
    "benchmarks that disagree": (
        [
            [8, 6, -2, 4, 10, 3, 10, 2, 7, 5, 3, 1, 1, -4, 9, 4],
            [6, 0, 6, -4, -3, 2, 6, 0, -6, -1, 7, 0, 6, 5, 2, 1],
            [-6, -1, 6, -2, 2, 4, 5, -2, 5, -3, -4, -6, -3, 2, 8, -3],
            [-4, -5, 6, 1, 1, -5, -2, -6, -4, 7, 1, 4, -1, -1, 5, 4],
        ],
        {
            "pbo": 0.0,
            "probability_of_loss": 0.0,
            "slope": -0.012247973,
            "intercept": 0.841150321,
            "winner": [0, 0, 1, 0, 0, 0],
            "rank": [4.0, 4.0, 3.0, 3.0, 4.0, 4.0],
            "logits": [
                1.386294361,
                1.386294361,
                0.405465108,
                0.405465108,
                1.386294361,
                1.386294361,
            ],
            "sharpe_in": [
                1.223238452,
                1.213953957,
                0.752446989,
                1.454773833,
                0.877826133,
                0.8071132,
            ],
            "sharpe_out": [
                0.8071132,
                0.877826133,
                0.143995129,
                0.70325331,
                1.213953957,
                1.223238452,
            ],
            "dominance": [False, False, False, True],
        },
    ),
    "a duplicate": (
        [
            [8, -1, -3, -1, -3, -6, 3, 6, -5, 1, 6, 6, 3, 0, 1, -3],
            [-5, -3, 6, 5, 8, 4, 3, -1, -5, -4, -3, -6, -6, 6, 7, -3],
            [5, -6, 7, -4, 0, -3, 5, -6, 3, 5, 0, 3, 2, -2, 4, 2],
            [1, -1, -1, -6, 8, -4, -4, -6, -4, 6, 6, -6, 7, -6, -3, 2],
            [5, -6, 7, -4, 0, -3, 5, -6, 3, 5, 0, 3, 2, -2, 4, 2],
        ],
        {
            "pbo": 0.5,
            "probability_of_loss": 0.5,
            "slope": -0.368947248,
            "intercept": 0.117635072,
            "winner": [1, 2, 2, 2, 1, 2],
            "rank": [1.0, 3.5, 4.5, 4.5, 1.0, 2.5],
            "logits": [
                -1.609437912,
                0.336472237,
                1.098612289,
                1.098612289,
                -1.609437912,
                -0.336472237,
            ],
            "sharpe_in": [
                0.460783657,
                0.353553391,
                0.218963936,
                0.22393347,
                0.444323529,
                0.952030465,
            ],
            "sharpe_out": [
                -0.334582082,
                0.066986413,
                0.22393347,
                0.218963936,
                -0.401219523,
                -0.047305937,
            ],
            "dominance": [False, False, False, False],
        },
    ),
    "a real edge": (
        [
            [10, 7, 14, 8, 0, 2, 4, 2, 1, 9, 14, 5, 5, 5, 13, 11],
            [6, 1, -6, 0, -6, 3, 0, 7, -1, 4, 2, 7, 4, -3, 7, 4],
            [-6, 3, -2, -5, -4, 5, -3, 5, 3, 3, 7, -4, -5, 2, -2, 5],
            [6, -2, -1, -6, 8, -3, 8, 6, 1, -6, -2, -6, 7, 7, -6, -6],
        ],
        {
            "pbo": 0.0,
            "probability_of_loss": 0.0,
            "slope": -0.871008459,
            "intercept": 3.023106709,
            "winner": [0, 0, 0, 0, 0, 0],
            "rank": [4.0, 4.0, 4.0, 4.0, 4.0, 4.0],
            "logits": [
                1.386294361,
                1.386294361,
                1.386294361,
                1.386294361,
                1.386294361,
                1.386294361,
            ],
            "sharpe_in": [
                1.241023546,
                1.942743867,
                2.651979255,
                0.980104817,
                1.159531024,
                1.719196992,
            ],
            "sharpe_out": [
                1.719196992,
                1.159531024,
                0.980104817,
                2.651979255,
                1.942743867,
                1.241023546,
            ],
            "dominance": [True, True, True, True],
        },
    ),
}


def assert_matches(result, expected):
    tests = [result.dominance[benchmark] for benchmark in ("mean", "pooled")]
    orders = [order for test in tests for order in (test.first_order, test.second_order)]
    assert orders == expected["dominance"]
    for name in expected.keys() - {"dominance"}:
        assert getattr(result, name) == approx(expected[name], abs=2e-9), name


def r_normals(seed, count):
    """What `set.seed(seed); rnorm(count)` gives in R."""
    words = [seed]
    for _ in range(675):
        words.append((69069 * words[-1] + 1) % 2**32)
    twister = np.random.MT19937()
    twister.state = {"bit_generator": "MT19937", "state": {"key": words[-624:], "pos": 624}}
    first, second = twister.random_raw(2 * count).reshape(-1, 2).T / 2**32
    return ndtri((np.floor(2**27 * first) + second) / 2**27)


@pytest.mark.parametrize("case", SMALL)
def test_small_matrices(case):
    strategies, expected = SMALL[case]
    assert_matches(stats.pbo(np.transpose(strategies), 4), expected)


def test_split_counts():
    """The preprint misprints the third as 12,780."""
    assert [stats.split_count(blocks) for blocks in (4, 12, 16, 24)] == [6, 924, 12_870, 2_704_156]


def test_ranks_of_section_2_1():
    """The winner in sample lands on the median, so its logit is exactly zero."""
    unit = np.array([[-1], [0], [1]])
    result = stats.pbo(np.vstack([np.add(unit, [0.5, 1.1, 0.7]), np.add(unit, [0.6, 0.7, 1.3])]), 2)
    assert (result.winner[0], result.rank[0], result.logits[0]) == (1, 2, 0)
    assert (result.sharpe_in[0], result.sharpe_out[0]) == approx((1.1, 0.7))


@pytest.mark.parametrize(
    ("blocks", "adjusted_r2", "intercept", "slope"),
    [(8, 0.97, -0.003046, -0.998014), (4, 0.88, -0.005909, -0.886389)],
)
def test_vignette_of_the_r_package(blocks, adjusted_r2, intercept, slope):
    """The package regresses in sample on out of sample, and calls the intercept the slope."""
    draws = r_normals(765, 240_000).reshape(100, 2400).T
    assert draws[:3, 0] == approx([-0.10438012122, 0.717932363051, 0.507399594664])
    returns = (draws - draws.mean(0)) / draws.std(0, ddof=1) / 252**0.5
    result = stats.pbo(returns - RISK_FREE, blocks)
    assert (result.pbo, result.probability_of_loss) == (1, 1)
    assert result.slope == approx(slope, abs=5e-7)
    assert np.polyfit(result.sharpe_out, result.sharpe_in, 1)[1] == approx(intercept, abs=5e-7)
    splits, r = len(result.logits), np.corrcoef(result.sharpe_in, result.sharpe_out)[0, 1]
    assert 1 - (1 - r**2) * (splits - 1) / (splits - 2) == approx(adjusted_r2, abs=0.005)


def test_noise_matrix_of_the_r_package():
    expected = {
        "pbo": 0.5,
        "probability_of_loss": 0.5,
        "slope": -0.219893058,
        "intercept": 0.007954058,
        "winner": [4, 11, 4, 21, 39, 10],
        "rank": [38.0, 2.0, 34.0, 28.0, 14.0, 14.0],
        "logits": [2.538973871, -2.970414466, 1.580450376, 0.767255153, -0.656779536, -0.656779536],
        "sharpe_in": [0.204709859, 0.236420144, 0.313972593, 0.114063816, 0.135675464, 0.196446469],
        "sharpe_out": [
            0.124631993,
            -0.289531703,
            0.031477425,
            0.032346746,
            -0.049434935,
            -0.065920147,
        ],
        "dominance": [False, False, False, False],
    }
    assert_matches(stats.pbo(r_normals(852, 8000).reshape(200, 40) - RISK_FREE, 4), expected)


def test_noise_averages_one_half():
    rng = np.random.default_rng(0)
    values = [stats.pbo(rng.standard_normal((400, 50)), 8).pbo for _ in range(1000)]
    assert np.mean(values) == approx(0.5, abs=0.025)
