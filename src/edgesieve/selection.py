"""The stages of a selection, in order. `select`, the commands and the flow all call these.

read_universe -> evidence.prepare -> the four tests in `evidence` -> decide
"""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from edgesieve import ingest
from edgesieve.evidence import Prepared, Tests, believe, hidden_risk_findings, prepare, run_tests
from edgesieve.exhibits import mix_record
from edgesieve.forecast import Forecaster
from edgesieve.portfolio.allocation import Allocation, allocate
from edgesieve.portfolio.candidates import Candidates, shortlist
from edgesieve.portfolio.reasons import with_reasons, with_tiers
from edgesieve.portfolio.trades import ban_notes, overrides, trades
from edgesieve.portfolio.verdict import verdict
from edgesieve.result import Selection
from edgesieve.schemas.results import STRATEGIES
from edgesieve.scorecard import scorecard
from edgesieve.settings import Settings, load_settings
from edgesieve.stats.forward import reselect
from edgesieve.stats.parallel import single_threaded_blas
from edgesieve.trials import Trials, count_trials, require_trials
from edgesieve.universe import Universe

logger = logging.getLogger(__name__)

LEADING_COLUMNS = (
    "strategy", "tier", "weight", "mix", "units", "observations", "sharpe", "dsr",
    "haircut_sharpe", "stability", "score", "reason",
)  # fmt: skip


def select(
    data: Any = None,
    *,
    trials: int | str | Path | None = None,
    roster: Any = None,
    config: str | Path | None = None,
    **settings: Any,
) -> Selection:
    """Say which strategies deserve money, how much, and what to expect.

    `data` and `roster` are paths, or Polars or pandas frames. `trials` is required: how many
    strategies were tried, as a number, "all" or a trial log. Keywords are settings, and override
    those in the `config` file. Bad data or settings raise `InputError`.
    """
    return select_as_asked(*open_inputs(data, roster, config, trials=trials, **settings))


def audit_asked(settings: Settings) -> bool:
    """Whether the result itself carries the audit. By default only a run's report has one."""
    return settings.audit and "audit" in settings.model_fields_set


def select_as_asked(universe: Universe, settings: Settings) -> Selection:
    prepared = prepare(universe, settings, count_trials(universe, settings))
    tests = run_tests(prepared.field)
    selection = decide(prepared, tests)
    if not audit_asked(settings):
        return selection
    from edgesieve.audit import audit

    return replace(selection, audit=audit(prepared, tests, selection))


def open_inputs(
    data: Any, roster: Any, config: str | Path | None, /, **given: Any
) -> tuple[Universe, Settings]:
    """The universe and settings that the arguments of a Python call stand for."""
    frames = {}
    for name, value in {"inputs": data, "roster": roster}.items():
        if isinstance(value, str | Path | list | tuple):
            given[name] = value
        else:
            frames[name] = value
    settings = load_settings(config, **given)
    return read_universe(settings, frames.get("inputs"), frames.get("roster")), settings


def read_universe(settings: Settings, data: Any = None, roster: Any = None) -> Universe:
    require_trials(settings)
    return ingest.load(settings, data, roster)


def select_from(universe: Universe, settings: Settings, trials: Trials) -> Selection:
    """Every stage after reading, in this process."""
    prepared = prepare(universe, settings, trials)
    return decide(prepared, run_tests(prepared.field))


def decide(prepared: Prepared, tests: Tests) -> Selection:
    """Combine the tests into scores, a portfolio, a forecast and a verdict."""
    universe, field, settings = prepared.universe, prepared.field, prepared.field.settings
    with single_threaded_blas():
        belief = believe(field)
        table = scorecard(prepared, tests, belief)
        logger.info("Building the portfolio")
        candidates = shortlist(table, universe, settings)
        forecaster = Forecaster(prepared, candidates, belief)
        allocation = allocate(candidates, settings, forecaster.appetite)
        mix, units = allocation.mix, allocation.positions["units"].to_numpy()
        forecast = forecaster.forecast(mix) if len(mix.members) else None
        record = mix_record(universe, candidates, mix, units) if forecast else None
        evidence = forecaster.edge_probability(allocation.chosen) if forecast else 0.0
    strategies = _strategies(table, prepared, candidates, allocation)
    return Selection(
        as_of=field.dates[-1].item(),
        verdict=verdict(evidence),
        trials=field.trials.count,
        effective_trials=field.effective_trials,
        periods_per_year=universe.periods_per_year,
        unit=universe.unit,
        strategies=strategies,
        forecast=forecast,
        reselection=reselect(belief, np.random.default_rng([settings.seed, 4])),
        overfitting=tests.overfitting,
        block_length=tests.stability.block_length,
        sizing=allocation.sizing,
        trades=trades(allocation, strategies),
        overrides=overrides(universe.roster),
        warnings=(
            *allocation.findings,
            *field.trials.findings,
            *hidden_risk_findings(prepared),
            *universe.findings,
        ),
        mix_record=record,
        settings=settings,
    )


def _strategies(
    table: pl.DataFrame, prepared: Prepared, candidates: Candidates, allocation: Allocation
) -> pl.DataFrame:
    mix = np.zeros(len(candidates.table))
    mix[allocation.mix.members] = allocation.mix.shares
    excluded = pl.Series([prepared.excluded.get(row) for row in range(len(table))], dtype=pl.String)
    positions = allocation.positions.drop("target", "move").with_columns(mix=mix)
    sized = [name for name in ("units", "amount", "held") if positions[name].is_not_null().any()]
    table = table.join(positions, "strategy", "left", maintain_order="left").with_columns(
        pl.col("weight", "mix", *sized).fill_null(0.0),
        note=pl.coalesce("note", ban_notes(prepared.universe.roster), excluded),
    )
    table = with_reasons(with_tiers(table), candidates, allocation.mix, prepared.field.settings)
    table = table.sort(pl.col("weight") <= 0, "rank", "strategy", nulls_last=True)
    return STRATEGIES.validate(table.select(*LEADING_COLUMNS, pl.exclude(LEADING_COLUMNS)))
