"""The best portfolio on offer: which candidates, and in what proportions."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Bools, Floats, Ints
from edgesieve.portfolio.candidates import Candidates
from edgesieve.settings.limits import Limits

# A holding that would get less than this share of the largest one's risk is padding.
MIN_RELATIVE_RISK = 0.05
LEAST_RISE = 0.002  # of the portfolio's Sharpe ratio, for another position to be worth holding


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
    too_alike = candidates.own_correlation.larger > max_correlation
    return np.asarray(too_alike | (candidates.cluster[:, None] == candidates.cluster))


def pick(candidates: Candidates, allowed: Bools, limits: Limits) -> Ints:
    """Of near-copies only the first is in the running, so that chance does not swap them."""
    rows, first = np.flatnonzero(allowed), np.zeros(len(allowed), bool)
    first[rows[np.unique(candidates.cluster[rows], return_index=True)[1]]] = True
    clash, correlation = clashes(candidates, limits.max_correlation), candidates.own_correlation
    return forward_selection(
        candidates.conviction, correlation.shrunk, clash, first, limits.positions
    )


def forward_selection(
    sharpe: Floats, correlation: Floats, clash: Bools, allowed: Bools, positions: int
) -> Ints:
    """One at a time, the strategy that adds most to the portfolio's Sharpe ratio, while it rises.

    What the holdings explain of the others is swept out as they are added: a pivoted Cholesky
    factorisation.
    """
    left, factor = sharpe, np.zeros((min(positions, allowed.sum()), len(allowed)))
    unexplained, squared, members = np.ones(len(allowed)), 0.0, list[int]()
    while allowed.any() and len(members) < len(factor):
        gain = np.where(allowed, left / np.sqrt(np.maximum(unexplained, 1e-9)), -np.inf)
        best = int(gain.round(12).argmax())
        if members and gain[best] <= np.sqrt(2 * LEAST_RISE * squared):
            break
        row = (correlation[best] - factor[:, best] @ factor) / np.sqrt(unexplained[best])
        factor[len(members)], squared = row, squared + gain[best] ** 2
        left, unexplained = left - row * gain[best], unexplained - row**2
        members.append(best)
        allowed = allowed & ~clash[best]
    return np.array(members, dtype=int)


def best_risks(sharpe: Floats, correlation: Floats, members: Ints) -> tuple[Ints, Floats]:
    """The members that are worth holding, and the risks that give them the highest Sharpe ratio."""
    members = np.sort(members)
    while len(members) > 1:
        risk = np.linalg.solve(correlation[np.ix_(members, members)], sharpe[members])
        if risk.min() >= MIN_RELATIVE_RISK * risk.max() > 0:
            return members, risk.astype(float)
        members = np.delete(members, risk.argmin())
    return members, np.ones(len(members))


def weigh(candidates: Candidates, members: Ints, limits: Limits) -> Mix:
    """Risk follows conviction, less what the other holdings already provide."""
    members, risk = best_risks(candidates.conviction, candidates.own_correlation.shrunk, members)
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
