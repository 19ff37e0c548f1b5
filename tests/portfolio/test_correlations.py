import numpy as np
from pytest import approx

from edgesieve.portfolio.correlations import (
    BACKTEST_YEARS,
    DRIFT,
    OVERLAP_TO_TRUST,
    UNKNOWN_CORRELATION,
    correlations,
    with_backtest,
)
from tests.portfolio.by_hand import universe


def believed(values, backtest=None):
    return correlations(universe(values, backtest=backtest), np.arange(values.shape[1]))


def test_a_pair_never_seen_together_is_not_taken_for_independent():
    matrix = np.random.default_rng(4).normal(size=(200, 3))
    matrix[:100, 0] = matrix[100:, 1] = np.nan
    found = believed(matrix)
    assert np.isnan(found.sample[0, 1])
    assert found.shrunk[0, 1] == found.observed[0, 1] == approx(UNKNOWN_CORRELATION)
    assert np.linalg.eigvalsh(found.shrunk)[0] > 0


def test_shrinking_comes_closer_to_the_truth_and_keeps_the_themes():
    rng, theme = np.random.default_rng(0), np.arange(40) % 4
    truth = np.where(np.eye(40), 1, 0.2 + 0.3 * (theme[:, None] == theme))
    found = believed(rng.multivariate_normal(np.zeros(40), truth, 150, method="cholesky"))
    assert (found.shrunk - truth).std() < 0.95 * (found.sample - truth).std()
    for level in (0.2, 0.5):
        pairs = np.isclose(truth, level)
        assert found.shrunk[pairs].mean() == approx(found.sample[pairs].mean(), abs=0.04)


def test_chance_correlations_are_shrunk_away():
    found, pairs = believed(np.random.default_rng(1).normal(size=(60, 30))), np.triu_indices(30, 1)
    assert found.shrunk[pairs].std() < found.sample[pairs].std() / 2


def test_a_backtest_counts_for_more_than_brief_evidence_but_less_than_its_length():
    rng = np.random.default_rng(2)
    values, live = rng.normal(size=(520, 2)), np.arange(520)[:, None] >= 468
    values[:468] = values[:468, :1]
    found = believed(np.where(live, values, np.nan), np.where(live, np.nan, values))
    assert found.sample[0, 1] < 0.45 < found.shrunk[0, 1] < np.corrcoef(values.T)[0, 1] - 0.05
    assert 260 < found.overlap[0, 1] < 520


def test_a_backtests_years_are_brought_to_one_volatility_and_the_oldest_are_dropped():
    years = BACKTEST_YEARS + 3
    values = (
        np.resize([1.0, -1.0], (52 * years, 1)) * np.linspace(100, 200, years).repeat(52)[:, None]
    )
    live = np.arange(len(values))[:, None] >= len(values) - 52
    records = universe(np.where(live, values, np.nan), backtest=np.where(live, np.nan, values))
    found = with_backtest(records, np.array([0]))
    assert np.abs(found) == approx(np.ones((52 * (BACKTEST_YEARS + 1), 1)), abs=0.07)


def test_pairs_that_overlap_briefly_make_no_theme():
    values = np.random.default_rng(3).normal(size=(400, 40))
    values[:-12, :6] = np.nan
    brief = believed(values).shrunk[:6, 6:]
    assert brief.std() < 0.06


def test_a_certain_correlation_drifts_toward_the_mean_pair():
    rng = np.random.default_rng(4)
    values = rng.normal(size=(20_000, 4)) + 2 * rng.normal(size=(20_000, 1)) * [1, 1, 0, 0]
    assert believed(values).shrunk[0, 1] == approx(0.8 + DRIFT * (0.8 / 6 - 0.8), abs=0.01)


def test_a_brief_overlap_counts_only_in_part_against_the_assumption():
    values = np.resize([[1.0, 1], [1, -1], [-1, 1], [-1, -1]], (12, 2))
    doubt = 1 / (1 + (12 / OVERLAP_TO_TRUST) ** 2)
    assert believed(values).shrunk[0, 1] == approx(doubt * UNKNOWN_CORRELATION)
