"""The audit's other statistics, against simulation and plain versions."""

from itertools import product

import numpy as np
import pytest
import scipy.stats
from pytest import approx
from scipy.signal import lfilter

from edgesieve import InputError, stats
from edgesieve.audit.min_track_record import observations_for_dsr, observations_for_psr
from edgesieve.scoring.deflation import deflate
from edgesieve.scoring.guards import Estimates
from edgesieve.stats.haircut_simulation import unseen_pvalues

GRID = np.array(list(product(range(10, 100, 10), 2.0 ** np.arange(9))))
STEPS = np.array(list(product(range(9), range(9))))


def test_every_exported_name_exists_and_is_documented():
    assert set(stats.__all__) == set(stats._HOMES)
    assert all(getattr(stats, name).__doc__ for name in stats.__all__)


def test_luck_matches_simulation():
    returns = np.random.default_rng(0).standard_normal((20_000, 6, 10))
    sharpe = returns.mean(2) / returns.std(2, ddof=1) * 12**0.5
    best, holdout, luck = sharpe[:, :5].max(1), sharpe[:, 5], stats.luck(5, 10, 10, 12)
    exact = (luck.low_best_sharpe, luck.median_best_sharpe, luck.high_best_sharpe)
    assert np.quantile(best, [0.05, 0.5, 0.95]) == approx(exact, abs=0.05)
    assert best.mean() == approx(luck.mean_best_sharpe, abs=0.03)
    assert np.mean(holdout >= exact[1]) == approx(luck.holdout_match_probability, abs=0.01)
    assert luck.holdout_match_any_probability == approx(1 / 6)


@pytest.mark.parametrize(("trials", "correlation"), [(18, 0), (75, 0), (75, 0.6)])
def test_pbo_band_holds_real_searches_of_noise(trials, correlation):
    rng, values = np.random.default_rng(1), []
    for _ in range(200):
        noise = rng.normal(0, (1 - correlation) ** 0.5, (320, trials))
        noise += rng.normal(0, correlation**0.5, (320, 1))
        kept = noise[:, np.argsort(noise.mean(0) / noise.std(0))[-18:]]
        values.append(stats.pbo(kept, 10).pbo)
    band = stats.pbo_band(kept, trials, 10)
    assert band.median == approx(np.median(values), abs=0.08)
    assert 0.8 < np.mean((band.low <= np.array(values)) & (np.array(values) <= band.high)) < 0.99


def test_simulated_haircut_equals_adjusting_each_repetition():
    result = stats.simulated_haircut([-0.5, 0.4, 0.9, 2.0], 120, 30)
    others = unseen_pvalues(30)
    for strategy, p_value in enumerate(result.p_value):
        joined = np.column_stack([others, np.full(len(others), p_value)])
        for method in ("holm", "bhy"):
            plain = np.median(stats.adjust_pvalues(joined, method)[:, -1])
            assert result.adjusted[method][strategy] == approx(plain)
    assert result.sharpe["average"][0] == 0


@pytest.mark.parametrize("trials", [1, 2, 5, 50])
def test_no_hurdle_is_below_that_of_a_single_test(trials):
    hurdle = stats.profit_hurdle(trials, 120, 0.1)
    assert min(hurdle.values()) == approx(hurdle["single"])


def normal_estimates(sharpe, count):
    error = np.sqrt(stats.sharpe_variance(sharpe) / (count - 1))
    return Estimates(count, sharpe, error, count**-0.5, 0 * sharpe, 1 + 0 * sharpe)


def test_a_wait_ends_exactly_when_the_dsr_is_reached():
    sharpe = np.array([0.2, 0.4, 2.0, -0.1])
    now = normal_estimates(sharpe, np.full(4, 24))
    needed = observations_for_dsr(now, 0.95, 50)
    assert needed[2:].tolist() == [24, np.inf]
    assert (deflate(normal_estimates(sharpe[:2], needed[:2]), 50).dsr >= 0.95).all()
    assert (deflate(normal_estimates(sharpe[:2], needed[:2] - 1), 50).dsr < 0.95).all()
    assert observations_for_dsr(now, 0.95, 50, trial_variance=0.01)[0] == np.inf
    assert observations_for_psr(now, 0.95) == approx(stats.min_track_record(sharpe))


def test_equal_records_disagree_one_time_in_twenty():
    rng = np.random.default_rng(2)
    before = rng.normal(0.3, 1, (120, 3000))
    same = stats.sharpe_decay(before, rng.normal(0.3, 1, (60, 3000)))
    halved = stats.sharpe_decay(before, rng.normal(0.15, 1, (60, 3000)))
    assert np.mean(same.p_value < 0.05) == approx(0.05, abs=0.015)
    assert np.nanmedian(halved.decay) == approx(0.5, abs=0.05)


def test_predictiveness_is_spearmans():
    rng = np.random.default_rng(3)
    before, after = rng.normal(0.005, rng.uniform(0.01, 0.05, 30), (2, 60, 30))
    before[:, 1] = before[:, 0]  # a tie
    found = stats.predictiveness(before, after, 12)
    figures = {
        "return": lambda values: values.mean(0) * 12,
        "volatility": lambda values: values.std(0, ddof=1) * 12**0.5,
        "drawdown": lambda values: [stats.drawdown(record).min() for record in values.T],
    }
    for name, figure in figures.items():
        expected = scipy.stats.spearmanr(figure(before), figure(after))
        assert (found[name].correlation, found[name].p_value) == approx(tuple(expected))
        assert found[name].after == approx(np.median(figure(after)))


def flags(values):
    checks = stats.record_checks(values)
    return checks.too_smooth, checks.hangs_on_start, checks.hangs_on_best


def test_each_fragile_record_gets_its_own_flag():
    noise = np.random.default_rng(4).standard_normal(500)
    noise -= noise.mean()
    days = np.arange(500)
    assert flags(noise + 0.1) == (False, False, False)
    assert flags(lfilter([1], [1, -0.5], noise) + 0.3) == (True, False, False)
    assert flags(np.where(days % 25, 1.0, -8.0)) == (True, False, False)
    assert flags(noise + 0.6 * (days < 100)) == (False, True, False)
    assert flags(noise + 15 * (days % 150 == 149)) == (False, False, True)


@pytest.mark.parametrize("active", [1, 0.24])
def test_ordinary_records_are_seldom_flagged(active):
    rng = np.random.default_rng(5)
    records = rng.normal(0.1, 1, (400, 500)) * (rng.random((400, 500)) < active)
    assert np.mean([any(flags(record)) for record in records]) < 0.08


def test_a_spike_is_isolated_and_the_hill_has_the_middle():
    sharpe = np.exp(-((STEPS - [5, 5]) ** 2).sum(1) / 12)
    sharpe[10] = 2.0
    shape = stats.plateau(GRID, sharpe)
    assert (shape.peak, np.flatnonzero(shape.isolated).tolist()) == (10, [10])
    assert STEPS[shape.middle].tolist() == [5, 5]


def test_the_top_of_a_hill_is_not_isolated_among_scattered_variants():
    points = np.random.default_rng(6).random((300, 2))
    shape = stats.plateau(points * [1, 1000], np.exp(-((points - 0.5) ** 2).sum(1) * 8))
    assert not shape.isolated[shape.peak]
    assert points[shape.middle] == approx([0.5, 0.5], abs=0.1)


def test_losses_have_no_plateau():
    shape = stats.plateau(np.arange(7), -np.arange(1.0, 8))
    assert shape.middle is None
    assert not shape.isolated.any()


@pytest.mark.parametrize(
    "call",
    [
        lambda: stats.luck(0, 252),
        lambda: stats.luck(10, 2),
        lambda: stats.pbo_band(np.eye(64), 10),
        lambda: stats.plateau([1, 2], [1, 2]),
        lambda: stats.plateau(range(6), [1, 2, 3, 4, 5, np.nan]),
        lambda: stats.record_checks(np.ones(30)),
        lambda: stats.sharpe_decay(np.eye(20), np.eye(21)),
        lambda: stats.predictiveness(np.eye(4), np.eye(4), 12),
        lambda: stats.simulated_haircut(1, 120, 10**9),
        lambda: stats.profit_hurdle(10, 120, 0.1, mean_correlation=1),
    ],
)
def test_bad_input_is_refused_with_a_remedy(call):
    with pytest.raises(InputError, match=r"[Gg]ive|needs|Leave"):
        call()
