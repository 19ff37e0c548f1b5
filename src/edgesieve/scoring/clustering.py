"""Near-copies are one idea: cluster strategies by correlation.

In order of merit, a strategy joins the leader that it is most correlated with, or leads a cluster
of its own. No member is further from its leader than the threshold, so clusters cannot chain.
Short random projections find the few leaders worth comparing, so no full correlation matrix is
ever built; the comparison itself is always exact.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from edgesieve.arrays import Floats, Ints, spans
from edgesieve.stats.correlation import pairwise
from edgesieve.stats.deflation import effective_trials
from edgesieve.stats.describe import unit_columns
from edgesieve.stats.parallel import Panel, on_all_cores, single_threaded_blas

THRESHOLD = 0.7
SKETCH_WIDTH = 192
EXACT_UP_TO = 400  # strategies; so few are screened on their whole records
SCREEN_SLACK = 0.2  # about five standard errors of a sketch's correlation near the threshold
SHORTLIST = 4
BATCH = 256
COMPARED_AT_ONCE = 64
LEADERS_AT_ONCE = 2048


@dataclass(frozen=True)
class Clusters:
    """One value for each strategy."""

    label: Ints  # from 0, in order of the leaders' merit
    leader: Ints  # the strategy that leads its cluster
    correlation: Floats  # with that leader

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.label)

    @property
    def cohesion(self) -> Floats:
        """Each cluster's mean correlation between its leader and the others; 1 for a loner."""
        others = self.sizes - 1
        total = np.bincount(self.label, self.correlation) - 1
        return np.where(others > 0, total / np.maximum(others, 1), 1.0)

    def effective_trials(self, trials: int) -> float:
        """Trials that are not in the data count in full: nothing shows that they were copies."""
        seen = effective_trials(self.sizes, self.cohesion).sum()
        return float(seen) + trials - len(self.label)


def cluster(panel: Panel, merit: Floats, threshold: float = THRESHOLD) -> Clusters:
    """Cluster the panel's strategies; those of higher `merit` lead."""
    order = np.argsort(-merit.round(9), kind="stable")
    search = _Search(panel, threshold)
    leader, correlation = np.arange(panel.strategies), np.ones(panel.strategies)
    leaders = np.empty(0, dtype=int)
    with single_threaded_blas():
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            earlier, earlier_screen = search.shortlist(batch, leaders)
            within = np.tril(search.screen(batch, batch), -1)
            leads = np.ones(len(batch), dtype=bool)
            suspects = np.flatnonzero(np.hstack([earlier_screen, within]).max(1) > search.floor)
            rivals = np.hstack([earlier[suspects], np.tile(batch, (len(suspects), 1))])
            for at in range(0, len(suspects), COMPARED_AT_ONCE):
                rows, others = (
                    suspects[at : at + COMPARED_AT_ONCE],
                    rivals[at : at + COMPARED_AT_ONCE],
                )
                screen = np.hstack([earlier_screen[rows], within[rows] * leads])
                for row, match in zip(
                    rows, search.matches(batch[rows], others, screen), strict=True
                ):
                    if match:
                        leader[batch[row]], correlation[batch[row]] = match
                        leads[row] = False
            leaders = np.append(leaders, batch[leads])
    label = np.empty(panel.strategies, dtype=int)
    label[leaders] = np.arange(len(leaders))
    return Clusters(label[leader], leader, correlation)


class _Search:
    """Finds a strategy's near-copy among others."""

    def __init__(self, panel: Panel, threshold: float) -> None:
        self.panel, self.threshold, self.floor = panel, threshold, threshold - SCREEN_SLACK
        project = panel.strategies > EXACT_UP_TO and panel.periods > SKETCH_WIDTH
        parts = panel.map(partial(_sketch, project=project))
        self.sketches, self.first, self.last = map(np.concatenate, zip(*parts, strict=True))
        self.length = (self.last - self.first + 1).astype(np.float32)
        self.ragged = bool(np.ptp(self.first) or np.ptp(self.last))
        # The most standard errors that chance gives any of a strategy's pairs, and then some.
        self.chance = np.sqrt(2 * np.log(panel.strategies)) + 1

    def screen(self, rows: Ints, columns: Ints) -> Floats:
        """Rough correlations; those of records of unequal length are scaled up to their overlap."""
        rough: Floats = self.sketches[rows] @ self.sketches[columns].T
        if self.ragged:
            root = np.sqrt(self.length)
            ratio = np.outer(root[rows], 1 / root[columns])
            rough *= np.minimum(np.maximum(ratio, 1 / ratio, out=ratio), 2, out=ratio)
        return rough

    def shortlist(self, batch: Ints, leaders: Ints) -> tuple[Ints, Floats]:
        """For each of the batch, the likeliest leaders from each slab, and their rough figures."""

        def search(slab: Ints) -> tuple[Ints, Floats]:
            rough = self.screen(batch, slab)
            top = np.zeros((len(batch), min(SHORTLIST, len(slab))), dtype=int)
            close = np.flatnonzero(rough.max(1) > self.floor)
            top[close] = np.argpartition(rough[close], -top.shape[1])[:, -top.shape[1] :]
            return slab[top], np.take_along_axis(rough, top, 1)

        slabs = [
            leaders[at : at + LEADERS_AT_ONCE] for at in range(0, len(leaders), LEADERS_AT_ONCE)
        ]
        none = np.empty((len(batch), 0), dtype=int)
        found = [(none, none.astype(float)), *on_all_cores(search, slabs)]
        return np.hstack([part[0] for part in found]), np.hstack([part[1] for part in found])

    def matches(
        self, strategies: Ints, rivals: Ints, screen: Floats
    ) -> list[tuple[int, float] | None]:
        """For each in turn, the first of its likeliest rivals that it is a near-copy of, if any.

        One that has a match is no rival to the later ones.
        """
        order = np.argsort(-screen, axis=1, kind="stable")[:, : SHORTLIST + len(strategies)]
        rivals = np.take_along_axis(rivals, order, 1)
        likely = np.take_along_axis(screen, order, 1) > self.floor
        # A rival behind a full shortlist of certain leaders is never reached.
        certain = ~np.isin(rivals, strategies)
        likely &= certain.cumsum(1) - certain < SHORTLIST
        compared, copies = np.unique(rivals[likely]), np.full(rivals.shape, np.nan)
        if len(compared):
            exact = self._copies(strategies, compared)
            copies[likely] = exact[likely.nonzero()[0], np.searchsorted(compared, rivals[likely])]
        matches, led = list[tuple[int, float] | None](), set[int]()
        for strategy, some, others, found in zip(strategies, likely, rivals, copies, strict=True):
            pairs = zip(others[some].tolist(), found[some].tolist(), strict=True)
            shortlist = [pair for pair in pairs if pair[0] not in led][:SHORTLIST]
            matches.append(next((pair for pair in shortlist if not math.isnan(pair[1])), None))
            if matches[-1]:
                led.add(int(strategy))
        return matches

    @np.errstate(invalid="ignore", divide="ignore")
    def _copies(self, rows: Ints, columns: Ints) -> Floats:
        """Exact correlations; NaN if too low, or what so short an overlap gives by chance."""
        found, overlap = pairwise(self.panel.take(rows), self.panel.take(columns))
        errors = np.arctanh(np.minimum(found, 1 - 1e-12)) * np.sqrt(overlap - 3)
        return np.where((found >= self.threshold) & (errors > self.chance), found, np.nan)


def _sketch(values: Floats, *, project: bool) -> tuple[Floats, Ints, Ints]:
    """Unit rows whose products are about the correlations: a CountSketch of each record."""
    units = unit_columns(values).T
    if project:
        signs = np.random.default_rng(0).choice([-1.0, 1.0], len(values))
        signed = units * signs
        units = np.zeros((len(signed), SKETCH_WIDTH))
        for start in range(0, len(values), SKETCH_WIDTH):
            piece = signed[:, start : start + SKETCH_WIDTH]
            units[:, : piece.shape[1]] += piece
        units /= np.maximum(np.linalg.norm(units, axis=1, keepdims=True), 1e-12)
    return np.ascontiguousarray(units, dtype=np.float32), *spans(~np.isnan(values))
