"""The Reality Check, SPA and Romano-Wolf: against a plain loop, against arch, and on noise."""

import numpy as np
import pytest
from pytest import approx
from scipy.signal import lfilter

from edgesieve import InputError, stats
from edgesieve.scoring.guards import guarded_estimates


def plain_tests(values, counts):
    """The p-values of White and of Hansen, and Romano and Wolf's, one sample at a time."""
    length = (~np.isnan(values)).sum(0)
    mean, deviation = np.nanmean(values, 0), np.nanstd(values, 0)
    samples = [np.repeat(values, row, axis=0) for row in counts]
    shifts = np.array([(np.nanmean(s, 0) - mean) * np.sqrt((~np.isnan(s)).sum(0)) for s in samples])
    own = np.array([np.nanstd(sample, 0) for sample in samples])
    error = np.sqrt((shifts**2).mean(0)) / deviation
    least = guarded_estimates(stats.moments(values)).null_error * np.sqrt(length)
    raw, discount = mean * np.sqrt(length) / deviation / error, np.minimum(error / least, 1)
    t_ratio, null = raw * discount, shifts / own / error

    def share(maxima, observed):
        return ((maxima >= observed).sum() + 1) / (len(maxima) + 1)

    hopeless = raw < -np.sqrt(2 * np.log(np.log(length)))
    stepped, highest = np.empty(len(mean)), 0
    for strategy in np.argsort(-t_ratio):
        weaker = null[:, t_ratio <= t_ratio[strategy]].max(1)
        stepped[strategy] = highest = max(highest, share(weaker, t_ratio[strategy]))
    return (
        share(shifts.max(1), (mean * np.sqrt(length) * discount).max()),
        share((null + hopeless * raw * deviation / own).max(1), t_ratio.max()),
        stepped,
    )


@pytest.mark.parametrize("ragged", [False, True])
def test_equal_to_a_plain_loop_across_chunks(ragged):
    rng = np.random.default_rng(0)
    values = rng.normal(np.linspace(-0.5, 0.1, 300), 1, (120, 300)) * rng.uniform(1, 2, 300)
    values[:40, ::3] = np.nan if ragged else values[:40, ::3]
    shared = stats.resample(values, 200, block=3)
    ours, (white, hansen, stepped) = (
        stats.snooping_tests(values, samples=shared),
        plain_tests(values, shared.counts),
    )
    assert (ours.reality_check.p_value, ours.spa.p_value) == approx((white, hansen))
    assert ours.romano_wolf.p_values == approx(stepped, abs=0.006)  # one sample may tie
    assert ours.spa.lower <= ours.spa.p_value <= ours.spa.upper


@pytest.mark.parametrize("edge", [0.0, 0.06, 0.1])
def test_p_values_agree_with_arch(edge):
    from arch.bootstrap import SPA

    rng = np.random.default_rng(1)
    benchmark = rng.normal(0, 1, 800)
    values = benchmark[:, None] + rng.normal([edge, 0, 0, 0, 0, -0.05, -0.3, -0.3], 1, (800, 8))
    ours = stats.snooping_tests(values, benchmark, samples=stats.resample(values, 4000, block=2))
    theirs = {}
    for studentize in (True, False):
        test = SPA(-benchmark, -values, 2, 2000, studentize=studentize, seed=0)
        test.compute()
        theirs[studentize] = test.pvalues

    def near(p_value):  # a little more than three standard errors of the two simulations
        return approx(p_value, abs=0.005 + 0.1 * np.sqrt(p_value * (1 - p_value)))

    assert ours.reality_check.p_value == near(theirs[False]["upper"])
    assert ours.spa.p_value == near(theirs[True]["consistent"])
    assert ours.spa.lower == near(theirs[True]["lower"])
    assert ours.spa.upper == near(theirs[True]["upper"])


def test_superior_strategies_agree_with_arch():
    from arch.bootstrap import StepM

    values = np.random.default_rng(2).normal([0.3, 0, 0.25, 0, -0.2, 0.2, 0, 0], 1, (600, 8))
    theirs = StepM(np.zeros(600), -values, 0.05, 2, 1000, seed=0)
    theirs.compute()
    assert sorted(stats.romano_wolf(values).superior()) == list(theirs.superior_models) == [0, 2, 5]


def rejections(draw, runs=250):
    rng = np.random.default_rng(3)
    results = [stats.snooping_tests(draw(rng), samples=100, seed=run) for run in range(runs)]
    p_values = [
        (r.reality_check.p_value, r.spa.p_value, r.romano_wolf.p_values.min()) for r in results
    ]
    return np.mean(np.less_equal(p_values, 0.05), axis=0)


NOISE = {
    "normal": lambda rng: rng.normal(size=(120, 12)),
    "correlated": lambda rng: rng.normal(size=(120, 12)) + 2 * rng.normal(size=(120, 1)),
    "rare large losses": lambda rng: 1 - rng.exponential(size=(120, 12)),
    "smoothed": lambda rng: lfilter([1], [1, -0.3], rng.normal(size=(60, 12)), axis=0),
    "ragged": lambda rng: np.where(
        np.arange(120)[:, None] >= 8 * np.arange(12), rng.normal(size=(120, 12)), np.nan
    ),
}


@pytest.mark.parametrize("world", NOISE)
def test_false_positives_stay_near_five_percent(world):
    rates = rejections(NOISE[world])
    assert rates.max() < 0.09  # three standard errors
    assert rates.max() > 0.005


def test_survivors_fool_them():
    def best_of_many(rng):
        values = rng.normal(size=(120, 400))
        return values[:, np.argsort(values.mean(0))[-12:]]

    assert rejections(best_of_many, 40).min() > 0.4


def test_a_constant_or_the_benchmark_itself_is_never_superior():
    values = np.random.default_rng(4).normal([0.5, 0, 0], 1, (200, 3))
    values[:, 1] = 0.01
    assert stats.romano_wolf(values).superior().tolist() == [0]
    assert stats.romano_wolf(values, values[:, 0]).p_values[0] == 1


def test_scale_changes_nothing():
    values = np.random.default_rng(5).normal(0.1, 1, (200, 5))
    scaled = stats.romano_wolf(values * [1e-9, 1, 1e9, 3, 1e25])
    assert scaled.p_values == approx(stats.romano_wolf(values).p_values)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (np.eye(20), {"benchmark": np.zeros(7)}, "benchmark"),
        (np.eye(20), {"samples": 10**9}, "bootstrap samples"),
        (np.eye(5), {}, "longer records"),
        (np.where(np.eye(20), np.inf, 0), {}, "infinity"),
    ],
)
def test_bad_input(values, options, message):
    with pytest.raises(InputError, match=message):
        stats.spa(values, **options)
