"""The sizes closest to a mix that the limits allow, before any rounding to contracts."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Bools, Floats
from edgesieve.portfolio.constraints import TOLERANCE, Constraints

MOST_GROWTH = 2.0  # what a cap frees goes to the others, up to this multiple of their own share


@dataclass(frozen=True)
class Targets:
    ideal: Floats  # the mix's own sizes
    capped: Floats  # within the caps on weight and size
    sizes: Floats  # within the limits on volatility and margin too
    ceiling: float  # on volatility


def aim(pool: Constraints, shares: Floats, deployable: float) -> Targets:
    """`shares` is the mix, zero for forced holdings outside it; `deployable` caps deployment."""
    scale = _size_per_weight(pool, shares)
    ideal = shares * min(deployable, pool.limits.max_weight / (shares.max(initial=0.0) or 1.0))
    fixed = pool.fixed / scale
    total = min(deployable, ideal[~pool.forced].sum() + np.maximum(fixed, ideal)[pool.forced].sum())

    def filled(cap: Floats) -> tuple[Floats, Floats]:
        most = np.minimum(cap / scale, MOST_GROWTH * ideal)
        weights = fill(pool, fixed, ideal * ~pool.forced, most, total)
        return weights, np.where(pool.forced, pool.fixed, np.minimum(weights * scale, cap))

    weights, capped = filled(pool.cap)
    deployed = min(weights.sum(), deployable) if (weights > fixed).any() else deployable
    ceiling = deployed * pool.budget if np.isfinite(pool.budget) else np.inf
    sizes = shrink(pool, pool.fixed, capped, ceiling)
    kept, wanted = (sizes - pool.fixed).sum(), (capped - pool.fixed).sum()
    if 0 < kept < wanted and np.isfinite(pool.cap).any():
        # The roster's cap is on the size once it is scaled down, not before.
        sizes = shrink(pool, pool.fixed, filled(pool.cap * wanted / kept)[1], ceiling)
        sizes = shrink(pool, pool.fixed, np.clip(sizes, pool.fixed, pool.cap + pool.fixed), ceiling)
    return Targets(ideal * scale, capped, sizes, ceiling)


def _size_per_weight(pool: Constraints, shares: Floats) -> Floats:
    """Contracts for a weight of one, such that the whole pool at full weight uses the budget."""
    if pool.terms != "contracts" or not len(shares):
        return np.ones(len(shares))
    whole = np.where(shares > 0, shares * np.mean(shares > 0), 1 / len(shares))
    return pool.budget / pool.volatility(whole / pool.risk) / pool.risk


def fill(pool: Constraints, start: Floats, direction: Floats, most: Floats, total: float) -> Floats:
    """Raise weights in proportion; each stops at its `most`, or when one of its baskets is full.

    This makes the smallest ratio of weight to `direction` as large as it can be, then the next
    smallest, and so on (progressive filling, which is max-min fair).
    """
    rows = np.vstack([pool.baskets.members, np.eye(len(start)), np.ones(len(start))])
    caps = np.concatenate([pool.baskets.caps, most, [total]])
    weights = start
    while True:
        room = caps - rows @ weights
        direction = direction * ~rows[room <= 1e-13].any(0)
        pace = rows @ direction
        if not pace.any():
            return np.where(weights > start, np.minimum(weights, pool.limits.max_weight), start)
        weights = weights + direction * (room[pace > 0] / pace[pace > 0]).min()


def shrink(pool: Constraints, base: Floats, sizes: Floats, ceiling: float) -> Floats:
    """Scale down what `sizes` adds to `base` until volatility and margin are within limits."""
    added, factor = sizes - base, 1.0
    if not added.any() or pool.volatility(base) > ceiling:
        return base
    if pool.volatility(sizes) > ceiling:
        a, b, c = (
            pool.covariances @ x @ y for x, y in [(added, added), (added, base), (base, base)]
        )
        a = np.maximum(a, 1e-300)
        factor = float(((np.sqrt(b**2 + a * np.maximum(ceiling**2 - c, 0.0)) - b) / a).min())
    if margin := pool.posted(added):
        factor = min(factor, max(pool.margin_limit - pool.posted(base), 0.0) / margin)
    return sizes if factor >= 1 else base + factor * added


def in_band(pool: Constraints, target: Floats) -> Bools:
    """The holdings that are close enough to leave alone. Over half a step stops a see-saw."""
    band = pool.limits.band
    close = np.abs(pool.held - target) <= np.maximum(band * target, (0.5 + band) * pool.step)
    steps = pool.held / np.where(pool.step > 0, pool.step, np.inf)
    whole = np.abs(steps - steps.round()) < 1e-6
    legal = whole & (pool.held <= pool.cap) & ~pool.forced
    return np.asarray((band > 0) & close & legal & (pool.held > 0) & (target > 0))


def hold_weights(pool: Constraints, targets: Targets, deployable: float) -> Floats:
    """Keep the weights that are in the band, as far as the limits allow, and move the others."""
    target = targets.sizes
    kept = in_band(pool, target)
    while kept.any():
        base, moving = np.where(kept, pool.held, pool.fixed), target * ~(kept | pool.forced)
        # What does move must come within the band too, or next month would move it again.
        least = base + (1 - pool.limits.band / 2) * moving
        over = pool.baskets.members @ least > pool.baskets.caps + TOLERANCE
        culprits = kept & pool.baskets.members[over].any(0)
        if least.sum() > deployable + 1e-12 or pool.volatility(least) > targets.ceiling + TOLERANCE:
            culprits = kept
        if not culprits.any():
            most = np.minimum((1 + pool.limits.band / 2) * moving, pool.cap)
            return shrink(
                pool, least, fill(pool, least, moving, most, target.sum()), targets.ceiling
            )
        kept[np.where(culprits, pool.held - target, -np.inf).argmax()] = False
    return target
