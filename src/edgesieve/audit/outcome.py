"""The audit's parts, in order. Sharpe ratios are annual."""

import logging
from dataclasses import dataclass, fields
from typing import Any

from edgesieve.audit.backtests import Backtests, compare_backtests
from edgesieve.audit.chance import Best, NoisePbo, noise_pbo, place_best
from edgesieve.audit.counts import Counts, vary_count
from edgesieve.audit.data_snooping import Search, search_tests
from edgesieve.audit.hurdles import Hurdles, hurdles
from edgesieve.audit.records import Records, check_records
from edgesieve.audit.subjects import scored_table
from edgesieve.audit.surfaces import Surface, surfaces
from edgesieve.audit.waiting import Waiting, waiting_times
from edgesieve.evidence import Prepared, Tests
from edgesieve.result import Selection, plain
from edgesieve.stats.parallel import single_threaded_blas

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """A part is None or empty where its data does not exist."""

    counts: Counts
    best: Best
    noise_pbo: NoisePbo | None
    waiting: Waiting
    backtests: Backtests | None
    records: Records
    surfaces: tuple[Surface, ...]
    hurdles: Hurdles | None
    searches: tuple[Search, ...]

    @property
    def sentences(self) -> tuple[str, ...]:
        """Each part's finding."""
        parts = [getattr(self, field.name) for field in fields(self)]
        each = [item for part in parts for item in (part if isinstance(part, tuple) else [part])]
        return tuple(item.in_words for item in each if item)

    @property
    def held_peaks(self) -> list[str]:
        return [name for surface in self.surfaces for name in surface.held_peaks]

    def to_dict(self) -> dict[str, Any]:
        return {"findings": list(self.sentences), **plain(self)}

    def __repr__(self) -> str:
        return f"<Audit: {' '.join(self.sentences)}>"


def audit(prepared: Prepared, tests: Tests, selection: Selection) -> Audit:
    """How many were tried, what luck alone would show, and whether the records can be trusted."""
    logger.info("Auditing the research")
    field, table = prepared.field, scored_table(prepared, selection)
    with single_threaded_blas():
        return Audit(
            counts=vary_count(prepared, selection, table),
            best=place_best(field, table),
            noise_pbo=noise_pbo(field, tests),
            waiting=waiting_times(field, table),
            backtests=compare_backtests(prepared, table),
            records=check_records(field, table),
            surfaces=surfaces(prepared.universe, table),
            hurdles=hurdles(field, table),
            searches=search_tests(prepared, table),
        )
