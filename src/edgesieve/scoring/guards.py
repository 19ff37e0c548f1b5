"""Standard errors that a lucky outlier or smoothed returns cannot flatter."""

from dataclasses import dataclass

import numpy as np

from edgesieve.arrays import Floats, Ints
from edgesieve.stats.describe import Moments
from edgesieve.stats.sharpe import sharpe_variance
from edgesieve.stats.shrinkage import pooled_autocorrelation


@dataclass(frozen=True)
class Estimates:
    """Each strategy's per-period Sharpe ratio, and how far it can be trusted."""

    observations: Ints
    sharpe: Floats
    error: Floats  # its standard error
    null_error: Floats  # its standard error if there is no skill
    autocorrelation: Floats  # as used: unbiased, shrunk and never negative
    hidden_risk: Floats  # how many times its own volatility is assumed, for losses not yet seen

    @property
    def widening(self) -> Floats:
        """How much wider each error is than that of independent normal returns."""
        variance = sharpe_variance(self.sharpe / self.hidden_risk) / (self.observations - 1)
        return self.error / np.sqrt(variance)


def guarded_estimates(sample: Moments, hidden_risk: Floats | float = 1.0) -> Estimates:
    """Skew and autocorrelation may widen an error and never narrow it.

    One lucky outlier lifts the Sharpe ratio and the skew together, and the textbook formula would
    then reward it twice.
    """
    autocorrelation = pooled_autocorrelation(sample)
    skew = np.where(sample.skew * sample.sharpe > 0, 0.0, sample.skew)
    kurtosis = np.maximum(sample.kurtosis, 3.0)
    variance = sharpe_variance(sample.sharpe / hidden_risk, skew, kurtosis, autocorrelation)
    null_variance = sharpe_variance(0.0, autocorrelation=autocorrelation)
    return Estimates(
        observations=sample.observations,
        sharpe=sample.sharpe,
        error=hidden_risk * np.sqrt(variance / (sample.observations - 1)),
        null_error=hidden_risk * np.sqrt(null_variance / sample.observations),
        autocorrelation=autocorrelation,
        hidden_risk=hidden_risk * np.ones(len(skew)),
    )
