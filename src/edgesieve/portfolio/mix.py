"""The best portfolio on offer: which candidates, and in what proportions."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.portfolio.candidates import Candidates
from edgesieve.settings.limits import Limits
from edgesieve.stats.correlation import positive_definite

# A holding that would get less than this share of the largest one's risk is padding.
MIN_RELATIVE_RISK = 0.1
# A better score goes first, unless it would add less than this share of what another would.
ADDS_ENOUGH = 0.7
# Correlations drift, so each pair is moved this far toward the mean pair before it sets a weight.
DRIFT = 0.5
# They are trusted to warn of overlap, but only in part to promise a hedge.
HEDGE_CREDIT = 0.5


@dataclass(frozen=True)
class Mix:
    """Holdings as places among the candidates. Both kinds of share sum to 1, unless empty."""

    members: Ints
    risk: Floats  # shares of the holdings' summed volatility
    shares: Floats  # of capital; for money P&L, the same as `risk`


def best_mix(candidates: Candidates, limits: Limits, allowed: Bools | None = None) -> Mix:
    """Without a credible candidate it is the best-ranked one alone."""
    allowed = candidates.eligible if allowed is None else candidates.eligible & allowed
    members = pick(candidates, allowed & candidates.credible, limits)
    return weigh(candidates, members if len(members) else np.flatnonzero(allowed)[:1], limits)


def clashes(candidates: Candidates, max_correlation: float) -> Bools:
    """Candidates x candidates: the pairs that may not both be held."""
    correlation = candidates.own_correlation
    too_alike: Bools = np.fmax(correlation.sample, correlation.shrunk) > max_correlation
    return np.asarray(too_alike | (candidates.cluster[:, None] == candidates.cluster))


def pick(candidates: Candidates, allowed: Bools, limits: Limits) -> Ints:
    """In order of score, passing over those that add little to what is already chosen.

    What the holdings explain of each candidate is swept out as they are added (Gram-Schmidt).
    """
    left, unexplained = candidates.conviction, _cautious(candidates, np.arange(len(allowed)))
    clash, allowed = clashes(candidates, limits.max_correlation), allowed.copy()
    members: list[int] = []
    while allowed.any() and len(members) < limits.max_positions:
        gain = np.where(allowed, left / np.sqrt(np.maximum(np.diag(unexplained), 1e-9)), -np.inf)
        if members and gain.max() < MIN_RELATIVE_RISK * candidates.conviction[members[0]]:
            break
        best = int(np.argmax(gain >= min(ADDS_ENOUGH * gain.max(), gain.max())))
        members.append(best)
        allowed &= ~clash[best]
        beta = unexplained[best] / unexplained[best, best]
        left, unexplained = (
            left - beta * left[best],
            unexplained - np.outer(beta, unexplained[best]),
        )
    return np.array(members, dtype=int)


def weigh(candidates: Candidates, members: Ints, limits: Limits) -> Mix:
    """Risk follows conviction, less what the other holdings already provide."""
    members = np.sort(members)
    risk: Floats = np.ones(len(members))
    while len(members) > 1:
        correlation = _cautious(candidates, members)
        risk = np.linalg.solve(correlation, candidates.conviction[members]).astype(float)
        if risk.min() >= MIN_RELATIVE_RISK * risk.max() > 0:
            break
        members, risk = np.delete(members, risk.argmin()), np.ones(len(members) - 1)
    per_share = candidates.volatility[members] if candidates.unit == "return" else 1.0
    shares = capped(risk / candidates.own_risk[members] / per_share, limits.max_weight)
    risk = shares * per_share
    return Mix(members, risk / risk.sum(), shares)


def capped(sizes: Floats, cap: float) -> Floats:
    """Shares that sum to 1, with what exceeds the cap passed to the others in proportion.

    Where they are too few to stay under the cap, they come as close as they can: equal shares.
    """
    if not len(sizes):
        return sizes
    cap = max(cap, 1 / len(sizes))
    descending = np.sort(sizes)[::-1]
    scales = (1 - cap * np.arange(len(sizes))) / descending[::-1].cumsum()[::-1]
    return np.asarray(np.minimum(sizes * scales.max(), cap))


def _cautious(candidates: Candidates, members: Ints) -> Floats:
    shrunk = candidates.own_correlation.shrunk
    mean = (shrunk.sum() - len(shrunk)) / max(shrunk.size - len(shrunk), 1)
    correlation = (1 - DRIFT) * shrunk[np.ix_(members, members)] + DRIFT * mean
    np.fill_diagonal(correlation, 1.0)
    return positive_definite(np.maximum(correlation, HEDGE_CREDIT * correlation))
