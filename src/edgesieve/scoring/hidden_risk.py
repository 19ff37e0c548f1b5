"""A record that has not yet had its rare large loss looks safer, and so better, than it is.

Selling options and trading without stops both give many small wins. Two things betray such a
record: it hardly ever loses, or its neighbours have had the loss that it has not.
"""

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.stats.describe import Moments
from edgesieve.stats.parallel import Panel

ORDINARY_ODDS = 9.0  # winning periods for each losing one
WORST_UNSEEN = 30.0  # in typical moves, so that a long record can outgrow the doubt
TAIL = 3.0  # in median moves
# Rare losses mark a universe if they make this share of the variance in this share of its records.
LOPSIDED = MARKED = 0.25
CLEARED = 0.05  # the chance that any record in the file escapes them so long by luck


def hidden_risk(panel: Panel, sample: Moments) -> Floats:
    """How many times its own volatility to assume of each record: 1 for an ordinary one."""
    wins, losses = np.hstack(panel.map(_signs))
    missing = unseen_variance(wins, losses, sample.sharpe)
    if np.mean(sample.skew < -1) >= MARKED:
        missing = np.maximum(missing, _from_neighbours(panel, wins + losses) * (wins > losses))
    return np.asarray(np.sqrt(1 + missing))


def unseen_variance(wins: Floats, losses: Floats, sharpe: Floats) -> Floats:
    """What a record that hardly ever loses lacks, as a multiple of its own variance."""
    # One more period, with the loss that would make such odds a fair bet, less ordinary odds.
    unseen = np.clip(wins / (losses + 1) - ORDINARY_ODDS, 0.0, WORST_UNSEEN)
    return np.asarray(unseen**2 * (1 + sharpe**2) / (wins + losses))


def _signs(values: Floats) -> Floats:
    return np.array([(values > 0).sum(0), (values < 0).sum(0)], dtype=float)


def _from_neighbours(panel: Panel, active: Floats) -> Floats:
    """The variance that each record lacks, as a multiple of its own."""
    own, lopsided, events = np.hstack(panel.map(_tails))
    hit = lopsided > LOPSIDED * own
    if hit.mean() < MARKED:
        return np.zeros(len(own))
    due = active * events[hit].sum() / active[hit].sum()
    lucky = (lopsided < np.median(lopsided[hit]) / 4) & (due < np.log(len(own) / CLEARED))
    return np.asarray(lucky * np.maximum(np.median(own[hit]) / own - 1, 0.0))


def _tails(values: Floats) -> Floats:
    """In median moves, over the periods that are not flat: the variance, how much more of it is in
    the left tail than in the right, and the effective number of losses that make that tail."""
    moves = np.where(values != 0, values, np.nan)
    moves /= np.nanmedian(np.abs(moves), 0)
    left, right = (np.maximum(side - TAIL, 0) ** 2 for side in (-moves, moves))
    events = np.nansum(left, 0) ** 2 / np.maximum(np.nansum(left**2, 0), 1e-300)
    return np.array([np.nanvar(moves, 0) + 1e-6, np.nanmean(left - right, 0), events])
