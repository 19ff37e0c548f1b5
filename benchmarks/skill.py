"""Is an edge skill? Selects among records that earn only interest or beta, or alpha as well.

    uv run python -m benchmarks.skill [--draws 100] [--seed 0]

Each draw is selected twice: with `risk_free` and `benchmark` given, and with the one that matters
left out. Without it the selection should stop and ask, or else deploy nothing.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.signal import lfilter

import edgesieve
from benchmarks.worlds import to_frame

SETTINGS = {"trials": "all", "samples": 200, "blocks": 8}
WITH_ALPHA, PLANTED_RATIO = 3, 1.0


@dataclass(frozen=True)
class Case:
    """Monthly records, and the benchmarks that explain them. Both are above cash."""

    records: np.ndarray
    factors: np.ndarray | None = None
    cash_rate: float = 0.0


def noise(rng: np.random.Generator) -> np.ndarray:
    """10 to 30 records of 5 to 20 years, at volatilities of about 3% to 10%."""
    months, funds = rng.integers(60, 241), rng.integers(10, 31)
    volatility = rng.uniform(0.03, 0.1) * rng.uniform(0.7, 1.3, funds)
    return rng.laplace(0, np.sqrt(0.5 / 12), (months, funds)) * volatility


def premia(rng: np.random.Generator, months: int, count: int = 1) -> np.ndarray:
    """Markets with a volatility of 15% and true Sharpe ratios of 0.4 to 0.9."""
    return rng.normal(0.15 * rng.uniform(0.4, 0.9, count) / 12, 0.15 / 12**0.5, (months, count))


def interest(rng: np.random.Generator) -> Case:
    return Case(noise(rng) / 2, cash_rate=rng.uniform(0.02, 0.06))


def long_only(rng: np.random.Generator) -> Case:
    own = noise(rng)
    market = premia(rng, len(own))
    return Case(own + market * rng.uniform(0.6, 1.4, own.shape[1]), market)


def timing(rng: np.random.Generator) -> Case:
    """Each month a coin says whether to hold a stock."""
    funds = long_only(rng)
    stocks = funds.records + rng.normal(0, 0.15 / 12**0.5, funds.records.shape)
    return Case(stocks * (rng.random(stocks.shape) < 0.5), funds.factors)


def smoothed(rng: np.random.Generator) -> Case:
    funds, stale = long_only(rng), rng.uniform(0.2, 0.6)
    return Case(lfilter([1 - stale], [1, -stale], funds.records, axis=0), funds.factors)


def ragged(rng: np.random.Generator) -> Case:
    funds = long_only(rng)
    months, count = funds.records.shape
    started = np.arange(months)[:, None] >= rng.integers(months - 24, size=count)
    return Case(np.where(started, funds.records, np.nan), funds.factors)


def three_factors(rng: np.random.Generator) -> Case:
    own = noise(rng)
    factors = premia(rng, len(own), 3)
    return Case(own + factors @ rng.uniform(0, 0.8, (3, own.shape[1])), factors)


def few_long_only(rng: np.random.Generator) -> Case:
    """Five funds hold the market, among records that hold nothing."""
    own = noise(rng)
    market = premia(rng, len(own))
    return Case(own + market * (np.arange(own.shape[1]) < 5), market)


def advice(case: Case, *, answered: bool) -> tuple[str, float]:
    """The verdict, or "asked", and the deployed fraction."""
    frame, given = to_frame(case.records + case.cash_rate / 12, 12), {}
    if answered or not case.cash_rate:
        given["risk_free"] = case.cash_rate
    if answered and case.factors is None:
        given["benchmark"] = "cash"
    elif answered:
        given["benchmark"] = [f"factor {number}" for number in range(case.factors.shape[1])]
        frame = frame.with_columns(map(pl.Series, given["benchmark"], case.factors.T))
    try:
        result = edgesieve.select(frame, **SETTINGS, **given)
    except edgesieve.InputError as error:
        if answered or f"Set `{'risk_free' if case.cash_rate else 'benchmark'}`" not in str(error):
            raise
        return "asked", 0.0
    return result.verdict, result.deployed


def without_skill(case: Case) -> dict:
    verdict, deployed = advice(case, answered=True)
    unanswered, deployed_unanswered = advice(case, answered=False)
    return {
        "strong": verdict == "strong",
        "deployed": deployed,
        "unanswered: asked": unanswered == "asked",
        "unanswered: strong": unanswered == "strong",
        "unanswered: weak": unanswered == "weak",
        "unanswered: deployed": deployed_unanswered,
    }


def with_skill(rng: np.random.Generator) -> list[dict]:
    """The same records with alpha, alone and under market exposure."""
    own = noise(rng)
    own[:, :WITH_ALPHA] += PLANTED_RATIO / 12**0.5 * own[:, :WITH_ALPHA].std(0)
    market = premia(rng, len(own))
    exposed = Case(own + market * rng.uniform(0.6, 1.4, own.shape[1]), market)
    found = {"alpha alone": Case(own), "alpha and beta": exposed}
    advised = {world: advice(case, answered=True) for world, case in found.items()}
    return [
        {"world": world, "strong": verdict == "strong", "deployed": deployed}
        for world, (verdict, deployed) in advised.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=100, help="of each world")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, draws = np.random.default_rng(options.seed), range(options.draws)
    rows = [
        {"world": world.__name__.replace("_", " "), **without_skill(world(rng))}
        for world in (interest, long_only, timing, smoothed, ragged, three_factors, few_long_only)
        for _ in draws
    ]
    rows += [row for _ in draws for row in with_skill(rng)]
    with pl.Config(float_precision=2, tbl_cols=-1, tbl_width_chars=140):
        print(pl.DataFrame(rows).group_by("world", maintain_order=True).mean())


if __name__ == "__main__":
    main()
