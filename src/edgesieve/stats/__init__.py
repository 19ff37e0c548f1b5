"""The statistics: arrays in, frozen results out.

Matrices are periods x strategies, with NaN where there is no observation. Sharpe ratios are per
period unless a name or docstring says annual, and kurtosis is raw.

Labels are kept. Given a frame, a result points at a strategy by its label. Given pandas objects,
they are matched by their labels, and what has a value for each strategy is a Series.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from edgesieve.audit.decay import predictiveness, sharpe_decay
    from edgesieve.audit.fragility import record_checks
    from edgesieve.audit.noise_pbo import pbo_band
    from edgesieve.audit.plateau import plateau
    from edgesieve.scoring.stability import stability
    from edgesieve.stats.backtest_length import max_trials, min_backtest_length
    from edgesieve.stats.bootstrap import block_length, resample
    from edgesieve.stats.cscv import pbo, split_count
    from edgesieve.stats.deflation import dsr, effective_trials, expected_max
    from edgesieve.stats.describe import moments
    from edgesieve.stats.haircut_simulation import (
        profit_hurdle,
        simulated_haircut,
        unseen_parameters,
    )
    from edgesieve.stats.harvey_liu import adjust_pvalues, haircut, implied_sharpe, sharpe_pvalue
    from edgesieve.stats.order_statistics import best_quantile, best_tail, luck, max_of_normals
    from edgesieve.stats.performance import annual_return, drawdown, equity_curve
    from edgesieve.stats.sharpe import annualisation, min_track_record, psr, sharpe_variance
    from edgesieve.stats.snooping import reality_check, romano_wolf, snooping_tests, spa

__all__ = [
    "adjust_pvalues", "annual_return", "annualisation", "best_quantile", "best_tail",
    "block_length", "drawdown", "dsr", "effective_trials", "equity_curve", "expected_max",
    "haircut", "implied_sharpe", "luck", "max_of_normals", "max_trials", "min_backtest_length",
    "min_track_record", "moments", "pbo", "pbo_band", "plateau", "predictiveness", "profit_hurdle",
    "psr", "reality_check", "record_checks", "resample", "romano_wolf", "sharpe_decay",
    "sharpe_pvalue", "sharpe_variance", "simulated_haircut", "snooping_tests", "spa", "split_count",
    "stability", "unseen_parameters",
]  # fmt: skip

# A module is imported when one of its names is first used, so a command loads only what it needs.
# The published formulas live here; the last five modules hold our own, offered in the same way.
_MODULES = {
    "stats.backtest_length": ("max_trials", "min_backtest_length"),
    "stats.bootstrap": ("block_length", "resample"),
    "stats.cscv": ("pbo", "split_count"),
    "stats.deflation": ("dsr", "effective_trials", "expected_max"),
    "stats.describe": ("moments",),
    "stats.haircut_simulation": ("profit_hurdle", "simulated_haircut", "unseen_parameters"),
    "stats.harvey_liu": ("adjust_pvalues", "haircut", "implied_sharpe", "sharpe_pvalue"),
    "stats.order_statistics": ("best_quantile", "best_tail", "luck", "max_of_normals"),
    "stats.performance": ("annual_return", "drawdown", "equity_curve"),
    "stats.sharpe": ("annualisation", "min_track_record", "psr", "sharpe_variance"),
    "stats.snooping": ("reality_check", "romano_wolf", "snooping_tests", "spa"),
    "audit.decay": ("predictiveness", "sharpe_decay"),
    "audit.fragility": ("record_checks",),
    "audit.noise_pbo": ("pbo_band",),
    "audit.plateau": ("plateau",),
    "scoring.stability": ("stability",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'edgesieve.stats' has no attribute {name!r}")
    from edgesieve.stats.labels import keeping_labels

    formula = getattr(importlib.import_module(f"edgesieve.{_HOMES[name]}"), name)
    return globals().setdefault(name, keeping_labels(formula))


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
