"""A futures book at month end: P&L per contract, a roster with holdings, and settings."""

from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

from edgesieve.arrays import Floats
from edgesieve.settings import DEFAULT_FILE

STRATEGIES, DAYS, STARTS, ACTIVE = 430, 1260, 24, 0.24
MEDIAN_DAYS = 483  # 23 months
WITH_EDGE, TRUE_SHARPE = 0.25, 0.7  # the share of strategies that have an edge, and its mean
STYLES = ("Trend", "Breakout", "Reversion", "Seasonal", "Carry")
# Group, margin for one contract, and the smallest size: 0.1 where there is a micro contract.
MARKETS = {
    "ES": ("Index", 24_000, 0.1), "NQ": ("Index", 36_000, 0.1), "RTY": ("Index", 10_000, 0.1),
    "NKD": ("Index", 19_000, 1), "ZT": ("Rates", 1_300, 1), "ZN": ("Rates", 2_100, 1),
    "ZB": ("Rates", 4_200, 1), "SR3": ("Rates", 400, 1), "CL": ("Energy", 6_500, 0.1),
    "NG": ("Energy", 4_800, 1), "RB": ("Energy", 7_500, 1), "GC": ("Metals", 22_000, 0.1),
    "SI": ("Metals", 32_000, 0.2), "HG": ("Metals", 9_000, 0.1), "ZC": ("Crops", 1_100, 1),
    "ZS": ("Crops", 2_200, 1), "KC": ("Crops", 12_000, 1), "6E": ("Currency", 3_000, 0.1),
    "6J": ("Currency", 3_400, 1), "BTC": ("Crypto", 77_000, 0.02),
}  # fmt: skip
SETTINGS = """\
inputs = "pnl.csv"
roster = "roster.csv"
unit = "pnl"
trials = 600

capital = 250_000
target_volatility = 0.15
max_margin = 0.3
max_group_weight = 0.4
max_symbol_weight = 0.3
"""


def write(folder: Path) -> Path:
    """Write `pnl.csv`, `roster.csv` and the settings file, whose path is returned."""
    pnl, roster = generate()
    folder.mkdir(parents=True, exist_ok=True)
    pnl.write_csv(folder / "pnl.csv")
    roster.write_csv(folder / "roster.csv")
    (folder / DEFAULT_FILE).write_text(SETTINGS, encoding="utf-8")
    return folder / DEFAULT_FILE


def generate(seed: int = 8, strategies: int = STRATEGIES) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Daily P&L of one contract, from each strategy's incubation start, and the roster."""
    rng = np.random.default_rng(seed)
    market = rng.integers(len(MARKETS), size=strategies)
    symbols = np.array(list(MARKETS))[market]
    groups, margins, steps = zip(*(MARKETS[symbol] for symbol in symbols), strict=True)
    styles = [str(rng.choice(STYLES)) for _ in symbols]
    dates = np.busday_offset(np.datetime64("2026-12-31"), np.arange(1 - DAYS, 1))
    ages = np.interp(np.linspace(0, 1, STARTS), [0, 0.5, 1], [140, MEDIAN_DAYS, DAYS]).astype(int)
    starts = DAYS - rng.choice(ages, strategies)
    names = [_name(*parts) for parts in zip(dates[starts], styles, symbols, count(), strict=False)]

    sharpe = (rng.random(strategies) < WITH_EDGE) * rng.normal(TRUE_SHARPE, 0.3, strategies)
    shocks = rng.standard_t(6, (DAYS, strategies + len(MARKETS))) / np.sqrt(1.5)
    noise = 0.6 * shocks[:, strategies + market] + 0.8 * shocks[:, :strategies]
    volatility = np.array(margins) * rng.uniform(0.8, 1.8, strategies)
    trade = volatility * (sharpe / (252 * ACTIVE) + noise / np.sqrt(252 * ACTIVE))
    pnl = np.where(rng.random(trade.shape) < ACTIVE, trade.round(2), 0.0)
    day, ends = np.arange(DAYS)[:, None], DAYS - rng.choice([0, 0, 0, 1, 2], strategies)
    pnl[(day < starts) | (day >= ends)] = np.nan

    roster = pl.DataFrame(
        {"strategy": names, "incubation_start": dates[starts], "group": groups, "symbol": symbols}
    ).with_columns(margin=pl.Series(margins), step=pl.Series(steps, dtype=pl.Float64))
    roster = _last_month(roster, pnl, volatility)
    columns = dict(zip(names, pnl.T, strict=True))
    return pl.DataFrame({"date": dates, **columns}, nan_to_null=True), roster


def _name(start: np.datetime64, style: str, symbol: str, serial: int) -> str:
    """As a walk-forward tool names its exports: 80 characters that differ only in the middle."""
    month, bars = start.astype("datetime64[M]"), f"@{symbol}-{30 + 3 * serial}min"
    tail = "WF(3Y-1Y,U) Inputs(Len,Stop) Fit(NP/AvgDD,PMx)"
    return f"{month} {style} v{1 + serial % 3} [{bars}] {tail}"


def _last_month(roster: pl.DataFrame, pnl: Floats, volatility: Floats) -> pl.DataFrame:
    """The trader holds what looked good a quarter ago, and one holding's file has since stopped."""
    past, step = pnl[:-63], roster["step"].to_numpy()
    strength = np.nansum(past, 0) / np.sqrt(np.nansum(past**2, 0))
    size = (np.round(13_000 / volatility / step) * step).round(2)
    best = [int(place) for place in np.argsort(-strength) if size[place] > 0]
    held = np.zeros(len(roster))
    held[best[:6]] = size[best[:6]]
    pnl[-45:, best[4]] = np.nan
    capped, banned = (pl.int_range(pl.len()) == best[place] for place in (1, 6))
    return roster.with_columns(
        held=held,
        pin=pl.lit(None, pl.Float64),
        cap=pl.when(capped).then(size[best[1]]),
        ban=pl.when(banned).then(pl.lit("yes")),
        reason=pl.when(capped)
        .then(pl.lit("Slippage grows above this size"))
        .when(banned)
        .then(pl.lit("Its simulated fills are too good")),
    )
