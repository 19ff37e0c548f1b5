"""The statistics: arrays in, frozen results out.

Matrices are periods x strategies, with NaN where there is no observation. Sharpe ratios are per
period unless a name or docstring says annual, and kurtosis is raw.
"""

from edgesieve.stats.bootstrap import block_length, resample
from edgesieve.stats.cscv import pbo, split_count
from edgesieve.stats.deflation import dsr, effective_trials, expected_max
from edgesieve.stats.describe import moments
from edgesieve.stats.harvey_liu import adjust_pvalues, haircut
from edgesieve.stats.performance import annual_return, drawdown, equity_curve
from edgesieve.stats.resampled import stability
from edgesieve.stats.sharpe import annualisation, min_track_record, psr, sharpe_variance

__all__ = [
    "adjust_pvalues",
    "annual_return",
    "annualisation",
    "block_length",
    "drawdown",
    "dsr",
    "effective_trials",
    "equity_curve",
    "expected_max",
    "haircut",
    "min_track_record",
    "moments",
    "pbo",
    "psr",
    "resample",
    "sharpe_variance",
    "split_count",
    "stability",
]
