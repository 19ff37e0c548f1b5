"""Eighteen survivors of 75 trials, a few of which have a real edge."""

import numpy as np
import polars as pl

TRIALS, SURVIVORS, DAYS = 75, 18, 2520
TRUE_SHARPES = (1.2, 1.1, 1.0, 0.9, 0.8)  # of the first trials; the others have none
STYLES = ("Trend", "Carry", "Breakout", "Reversion", "Seasonal")
MARKETS = (
    "Gold", "Crude", "Bunds", "Yen", "Nasdaq", "Copper", "Corn", "Euro", "Gilts", "Nikkei",
    "Gas", "Sugar", "Silver", "Peso", "Wheat",
)  # fmt: skip


def generate(seed: int = 8) -> tuple[pl.DataFrame, dict[str, float]]:
    """Daily returns of the trials that looked best, and each one's true annual Sharpe ratio."""
    rng = np.random.default_rng(seed)
    names = rng.permutation([f"{market} {style}" for market in MARKETS for style in STYLES])
    sharpe = np.pad(TRUE_SHARPES, (0, TRIALS - len(TRUE_SHARPES)))
    shocks = rng.standard_t(6, (DAYS, TRIALS + 1)) / np.sqrt(1.5)
    noise = 0.2 * shocks[:, :1] + np.sqrt(1 - 0.2**2) * shocks[:, 1:]
    returns = rng.uniform(0.18, 0.3, TRIALS) * (sharpe / 252 + noise / np.sqrt(252))
    starts = rng.integers(0, 380, TRIALS) * (rng.random(TRIALS) < 0.4)
    returns[np.arange(DAYS)[:, None] < starts] = np.nan
    kept = np.argsort(-np.nanmean(returns, 0) / np.nanstd(returns, 0))[:SURVIVORS]
    kept = kept[np.argsort(names[kept])]
    dates = np.busday_offset(np.datetime64("2026-12-31"), np.arange(1 - DAYS, 1))
    columns = {str(names[trial]): returns[:, trial].round(6) for trial in kept}
    truth = {str(names[trial]): float(sharpe[trial]) for trial in kept}
    return pl.DataFrame({"date": dates, **columns}, nan_to_null=True), truth
