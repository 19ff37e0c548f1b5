"""Generated records and rosters for the sizing tests."""

import numpy as np
import polars as pl

import edgesieve

QUICK = {
    "trials": "all",
    "samples": 100,
    "blocks": 4,
    "incubation_start": "all",
    "risk_free": 0,
    "benchmark": "cash",
}
CONTRACTS = {"unit": "pnl", "capital": 1_000_000, "target_volatility": 0.1}
WEEKS = 260


def names(count):
    return [f"s{number:02}" for number in range(count)]


def frame(values):
    dates = np.datetime64("2022-01-07") + 7 * np.arange(len(values))
    columns = dict(zip(names(values.shape[1]), values.T, strict=True))
    return pl.DataFrame({"date": dates, **columns}, nan_to_null=True)


def exact(sharpes, volatility, seed=0):
    """Uncorrelated weekly records with exactly these annual Sharpe ratios and volatilities."""
    noise = np.random.default_rng(seed).standard_normal((WEEKS, len(sharpes)))
    noise = np.linalg.qr(noise - noise.mean(0))[0] * np.sqrt(WEEKS - 1)
    return np.asarray(volatility) * (np.asarray(sharpes) / 52 + noise / np.sqrt(52))


def roster(count, **columns):
    """A column is a value for all, a list, or a dictionary by place."""
    filled = {
        name: [given.get(place) for place in range(count)] if isinstance(given, dict) else given
        for name, given in columns.items()
    }
    if {"pin", "cap", "ban"} & set(columns):
        filled.setdefault("reason", "Committee decision")
    return pl.DataFrame({"strategy": names(count), **filled}, strict=False)


def select(values, roster=None, **settings):
    return edgesieve.select(frame(values), roster=roster, **QUICK | {"unit": "return"} | settings)


def column(selection, name):
    """In the order of the generated records."""
    return selection.strategies.sort("strategy")[name].to_numpy()


def row(table, place):
    return table.row(by_predicate=pl.col("strategy") == f"s{place:02}", named=True)


def random_case(seed):
    """Records, a roster and limits. Half the cases have pins or stale holdings."""
    rng = np.random.default_rng(seed)
    count, in_money, forcing = rng.integers(2, 30), rng.random() < 0.7, rng.random() < 0.5
    market = rng.integers(6, size=count)
    load = rng.uniform(-0.3, 0.9, count)
    noise = load * rng.standard_normal((WEEKS, 6))[:, market]
    noise += np.sqrt(1 - load**2) * rng.standard_normal((WEEKS, count))
    volatility = np.exp(rng.normal(9, 1.2, count)) if in_money else rng.uniform(0.04, 0.3, count)
    sharpe = rng.uniform(0, rng.choice([0.6, 1.5, 3, 3]), count)
    values = volatility * (sharpe / 52 + noise / np.sqrt(52))
    week = np.arange(WEEKS)[:, None]
    values[week < rng.integers(200, size=count) * (rng.random(count) < 0.3)] = np.nan
    values[-20:, 1:][:, forcing & (rng.random(count - 1) < 0.1)] = np.nan

    step = rng.choice([0.1, 0.5, 1.0, 1.0], count)
    size = (step * rng.integers(1, 5, count) if in_money else rng.uniform(0, 0.25, count)).round(2)
    fate = rng.choice(["none", "pin", "cap", "ban"], count, p=[0.8, 0.05, 0.1, 0.05])
    table = roster(
        count,
        group=[f"g{m % 3}" for m in market],
        symbol=[f"m{m}" for m in market],
        margin=(volatility * rng.uniform(0.2, 2, count) + 1).round(),
        step=step,
        held=size * (rng.random(count) < min(rng.choice([0, 3, 6]) / count, 0.6)),
        pin=pl.Series(np.where((fate == "pin") & forcing, size, np.nan), nan_to_null=True),
        cap=pl.Series(np.where(fate == "cap", size * 0.7, np.nan), nan_to_null=True),
        ban=fate == "ban",
    )
    optional = {
        "max_positions": int(rng.integers(1, 12)),
        "max_weight": rng.uniform(0.1, 1),
        "max_correlation": rng.uniform(0.2, 0.9),
        "max_group_weight": rng.uniform(0.15, 0.8),
        "max_symbol_weight": rng.uniform(0.1, 0.6),
        "band": rng.choice([0, 0.1, 0.6]),
        **({"max_margin": rng.uniform(0.02, 0.5)} if in_money else {}),
        "target_volatility": rng.uniform(0.02, 0.2),
    }
    settings = {name: value for name, value in optional.items() if rng.random() < 0.6}
    settings["capital"] = round(np.exp(rng.uniform(10, 16)))
    if in_money:
        settings |= {"unit": "pnl", "target_volatility": optional["target_volatility"]}
    return values, table, settings
