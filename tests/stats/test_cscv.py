from itertools import combinations

import numpy as np
import pytest
from scipy.stats import rankdata

from edgesieve import InputError, stats
from edgesieve.stats import cscv_ranks


@pytest.fixture(autouse=True, params=[0, cscv_ranks.FEW_STRATEGIES], ids=["rows", "columns"])
def tile_layout(request, monkeypatch):
    monkeypatch.setattr(cscv_ranks, "FEW_STRATEGIES", request.param)


def slow_cscv(matrix, blocks):
    """Algorithm 2.3, a split at a time: each split's winner, rank, rivals and two Sharpe ratios."""
    parts = np.split(matrix[len(matrix) % blocks :], blocks)
    for chosen in combinations(range(blocks), blocks // 2):
        inside = np.vstack([parts[b] for b in chosen])
        outside = np.vstack([parts[b] for b in range(blocks) if b not in chosen])
        present = np.flatnonzero(~np.isnan(inside).all(0) & ~np.isnan(outside).all(0))
        if len(present) < 2:
            continue
        inside, outside = inside[:, present], outside[:, present]
        before, after = (np.nanmean(x, 0) / np.nanstd(x, 0) for x in (inside, outside))
        if np.isnan(matrix).any():
            before = np.nansum(inside, 0) / np.sqrt(np.nansum(inside**2, 0))
        best = np.argmax(before)
        ratios = [np.nanmean(x[:, best]) / np.nanstd(x[:, best], ddof=1) for x in (inside, outside)]
        yield present[best], rankdata(after)[best], len(present), *ratios


def assert_matches_slow(matrix, blocks):
    winner, rank, rivals, before, after = np.array(list(slow_cscv(matrix, blocks))).T
    result = stats.pbo(matrix, blocks)
    np.testing.assert_array_equal(result.winner, winner)
    np.testing.assert_array_equal(result.rank, rank)
    np.testing.assert_allclose(result.logits, np.log(rank / (rivals + 1 - rank)))
    np.testing.assert_allclose([result.sharpe_in, result.sharpe_out], [before, after], atol=1e-10)
    assert result.pbo == np.mean(rank <= (rivals + 1) / 2)
    assert result.probability_of_loss == np.mean(after < 0)
    assert [result.slope, result.intercept] == pytest.approx(np.polyfit(before, after, 1))


@pytest.mark.parametrize("seed", range(8))
def test_full_records_match_the_slow_version(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(60, 200), rng.integers(2, 300)
    assert_matches_slow(rng.standard_t(4, shape) * 0.01, blocks=int(rng.choice([4, 6, 8])))


@pytest.mark.parametrize("seed", range(8))
def test_late_starts_early_ends_and_gaps_match_the_slow_version(seed):
    rng = np.random.default_rng(seed)
    matrix, rows = rng.normal(0, 0.01, (160, 30)), np.arange(160)[:, None]
    matrix[rows < 10 * rng.integers(-5, 13, 30)] = np.nan
    matrix[rows >= 10 * rng.integers(14, 20, 30)] = np.nan
    matrix[(rows % 10 < 3) & (rng.random(matrix.shape) < 0.2)] = np.nan
    assert_matches_slow(matrix, blocks=8)


def test_calls_too_close_for_single_precision_are_still_right():
    rng = np.random.default_rng(1)
    matrix = rng.normal(0, 0.01, (120, 1)) + rng.normal(0, 1e-9, (120, 12))
    assert_matches_slow(matrix, blocks=6)


def test_copies_tie_at_any_scale():
    matrix = np.random.default_rng(2).normal(0, 0.01, (120, 5))
    copied = np.hstack([matrix, matrix])
    assert_matches_slow(copied, blocks=6)
    scaled = stats.pbo(np.hstack([matrix, 37.3 * matrix]), 6)
    np.testing.assert_array_equal(scaled.rank, stats.pbo(copied, 6).rank)
    assert scaled.winner.max() < 5


@pytest.mark.parametrize("copies", [255, 256])
def test_as_many_ties_as_a_byte_can_count(copies):
    record = np.random.default_rng(7).normal(0, 0.01, (40, 1))
    assert set(stats.pbo(record.repeat(copies, 1), 4).rank) == {(copies + 1) / 2}


def test_the_tile_size_changes_nothing(monkeypatch):
    matrix = np.random.default_rng(3).normal(0, 0.01, (320, 50))
    expected = stats.pbo(matrix).logits
    monkeypatch.setattr(cscv_ranks, "TILE_CELLS", 1_100)
    np.testing.assert_array_equal(stats.pbo(matrix).logits, expected)


def test_a_late_starter_leaves_pbo_near_that_of_the_rest():
    rng = np.random.default_rng(4)
    matrix = rng.normal(0, 0.01, (1280, 20))
    late = np.where(np.arange(1280) < 1150, np.nan, rng.normal(0, 0.01, 1280))
    assert stats.pbo(np.c_[matrix, late]).pbo == pytest.approx(stats.pbo(matrix).pbo, abs=0.08)


def test_a_flat_half_scores_zero_and_no_nan():
    matrix = np.random.default_rng(5).normal(0, 0.01, (160, 6))
    matrix[:120, :3] = 0.0
    result = stats.pbo(matrix, 8)
    assert np.isfinite([result.logits, result.sharpe_in, result.sharpe_out]).all()


def test_forty_blocks_are_sampled_and_agree_with_sixteen():
    matrix = np.random.default_rng(6).normal(0, 0.01, (800, 10)) + np.linspace(0, 0.002, 10)
    result = stats.pbo(matrix, blocks=40)
    assert result.sampled
    assert result.pbo == pytest.approx(stats.pbo(matrix).pbo, abs=0.1)


@pytest.mark.parametrize(
    ("matrix", "blocks", "cause"),
    [
        (np.ones((100, 1)), 16, "2 strategies"),
        (np.ones((20, 5)), 16, "32 periods"),
        (np.ones((100, 5)), 7, "even number"),
        (np.full((100, 5), np.inf), 4, "infinity"),
        ([["a", "b"]], 4, "numbers only"),
    ],
)
def test_bad_input_names_its_cause(matrix, blocks, cause):
    with pytest.raises(InputError, match=cause):
        stats.pbo(matrix, blocks)
