"""The audit's parts, in order. Sharpe ratios are annual."""

import logging
from dataclasses import dataclass, fields
from typing import Any

from edgesieve.audit.backtests import Backtests, compare_backtests
from edgesieve.audit.data_snooping import Search, search_tests
from edgesieve.audit.hurdles import Hurdles, hurdles
from edgesieve.audit.min_track_record import TrackRecords, min_track_records
from edgesieve.audit.null_distribution import Best, NoisePbo, noise_pbo, place_best
from edgesieve.audit.record_flags import RecordFlags, check_records
from edgesieve.audit.subjects import scored_table
from edgesieve.audit.surfaces import Surface, surfaces
from edgesieve.audit.trial_sensitivity import TrialSensitivity, trial_sensitivity
from edgesieve.pipeline import Decision
from edgesieve.result import Selection, plain
from edgesieve.stats.display import Displayed
from edgesieve.stats.parallel import single_threaded_blas

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Displayed):
    """A part is None or empty where its data does not exist."""

    counts: TrialSensitivity
    best: Best
    noise_pbo: NoisePbo | None
    waiting: TrackRecords
    backtests: Backtests | None
    records: RecordFlags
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


def audit(decision: Decision, selection: Selection) -> Audit:
    """How many were tried, what luck alone would show, and whether the records can be trusted."""
    logger.info("Auditing the research")
    inputs = decision.evidence.inputs
    universe, scored, settings = inputs.judged, inputs.scored, inputs.settings
    trials, effective = selection.trials, selection.effective_trials
    table = scored_table(universe.roster, scored.places, selection)
    with single_threaded_blas():
        return Audit(
            counts=trial_sensitivity(decision, selection, table),
            best=place_best(scored, table, effective),
            noise_pbo=noise_pbo(
                scored.panel, selection.pbo, trials, settings.blocks, settings.seed
            ),
            waiting=min_track_records(scored, table, effective, inputs.trial_variance),
            backtests=compare_backtests(universe, scored, table),
            records=check_records(scored, table),
            surfaces=surfaces(universe, table),
            hurdles=hurdles(scored, table, trials, settings.seed),
            searches=search_tests(inputs, table),
        )
