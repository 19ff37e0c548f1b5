"""The PBO that strategies without skill show, after the same survivor filter."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.stats.cscv_ranks import block_sums, rank_winners
from edgesieve.stats.describe import centre, column_dot, unit_columns
from edgesieve.stats.order_statistics import sharpe_at_tail
from edgesieve.stats.parallel import Panel, as_panel, single_threaded_blas

MOST_STRATEGIES = 100  # past these, evenly spaced ones stand for all
MOST_PERIODS = 256  # likewise; beyond so many, the length no longer changes the band
SPLITS = 256  # random ones for each simulation, and their mirrors
MIN_OBSERVATIONS = 4


@dataclass(frozen=True)
class Band:
    low: float  # low to high holds 90% of the simulations
    median: float
    high: float
    strategies: int  # how many were simulated
    values: Floats = field(repr=False)


def pbo_band(
    matrix: ArrayLike | Panel,
    trials: int | None = None,
    blocks: int = 16,
    *,
    simulations: int = 200,
    seed: int = 0,
) -> Band:
    """The PBO of normal noise with the matrix's gaps and correlations, as the best N of M trials.

        a survivor's t-ratio has the tail probability c * u;  c ~ Beta(N + 1, M - N), u ~ Uniform

    So the discarded trials are never drawn: a normal record with a given t-ratio is any
    standardised noise plus that mean. This is exact for independent trials.

    Args:
        matrix: periods x N strategies, of returns or P&L.
        trials: M; by default N, for no survivor filter.
        blocks: as for `pbo`.
        simulations: how many universes of noise to draw.
        seed: of the simulation.

    Returns:
        The 5%, 50% and 95% points `low`, `median` and `high` of the simulations' PBO `values`.

    Source: edgesieve's own simulation of `pbo`. Each takes 256 random splits and their mirrors, and
    at most 100 evenly spaced strategies and 256 periods (or two a block).
    NaN: the noise has the same gaps. A strategy left with fewer than 4 observations is dropped.
    """
    panel, rng = as_panel(matrix), np.random.default_rng([seed, 12])
    discarded = 0 if trials is None else trials - panel.strategies
    values = panel.take(slice(None, None, math.ceil(panel.strategies / MOST_STRATEGIES)))
    periods = min(panel.periods, max(MOST_PERIODS // blocks, 2) * blocks)
    observed = ~np.isnan(values[np.linspace(0, panel.periods - 1, periods).round().astype(int)])
    long_enough = observed.sum(0) >= MIN_OBSERVATIONS
    if discarded < 0 or long_enough.sum() < 2 or periods < 2 * blocks or blocks % 2:
        raise InputError(
            "The band needs two strategies, at least as many trials as strategies, an even number "
            "of blocks and two periods for each."
        )
    units, observed = unit_columns(values[:, long_enough]), observed[:, long_enough]
    length, shares = observed.sum(0), []
    with single_threaded_blas():
        root = np.linalg.cholesky(units.T @ units + 1e-8 * np.eye(len(length))).T
        for _ in range(simulations):
            draws = rng.standard_normal((periods + 1, len(length))) @ root
            cut = rng.beta(panel.strategies + 1, discarded) if discarded else 1.0
            noise = centre(np.where(observed, draws[1:], np.nan))[0]
            noise /= np.sqrt(column_dot(noise, noise) / (length - 1))
            noise += sharpe_at_tail(cut * ndtr(draws[0]), length)
            splits = rng.random((SPLITS, blocks)).argsort(1) < blocks // 2
            sums = block_sums(np.where(observed, noise, np.nan), blocks)
            _, rank, rivals = rank_winners(sums, splits)
            overfit = (2 * rank <= rivals + 1)[rivals > 1]
            shares.append(overfit.sum() / max(overfit.size, 1))
    low, median, high = np.quantile(shares, [0.05, 0.5, 0.95]).tolist()
    return Band(low, median, high, len(length), np.array(shares))
