"""Does the advice work? Scores the selection in random worlds whose true Sharpe ratios are known.

uv run python -m benchmarks.calibration [--draws 400] [--histories 100] [--seed 0]
"""

import argparse

import numpy as np
import polars as pl

import edgesieve
from benchmarks.worlds import draw, random_world
from edgesieve.replay.optimiser import optimiser
from edgesieve.scoring.screen import screen

MONTHS = 36


def trial(rng: np.random.Generator, skill: bool) -> dict:
    """One world's selection, beside the truth and the rules that people use today."""
    world = random_world(rng, skill=skill)
    made = draw(world, rng)
    result = edgesieve.select(made.frame, trials=world.trials, risk_free=0, benchmark="cash")
    table, forecast = result.strategies.sort("strategy"), result.forecast
    truth = made.forward_sharpe(table["mix"].to_numpy())
    deviation = np.nanstd(made.returns, 0)
    rank = (-np.nanmean(made.returns, 0) / deviation).argsort().argsort()
    return {
        "world": f"edges, hazard {world.hazard}" if skill else f"noise, cut on {world.cut}",
        "true Sharpe": truth,
        "top seven": made.forward_sharpe((rank < 7) / deviation),
        "optimiser": made.forward_sharpe(rival(result)),
        "equal": made.forward_sharpe(np.ones(len(rank))),
        "forecast": forecast.sharpe,
        "naive": forecast.naive_sharpe,
        "covered": float(forecast.low <= truth <= forecast.high),
        "strong": float(result.verdict == "strong"),
        "deployed": result.deployed,
    }


def rival(result: edgesieve.Selection) -> np.ndarray:
    """The replay's plain optimiser, under the same limits."""
    scored = screen(result.universe, result.universe.values, result.trials)
    weights = np.zeros(len(result.universe.names))
    weights[scored.places] = optimiser(scored, scored.eligible, result.settings, in_money=False)
    return weights


def trials(draws: int, seed: int, skill: bool) -> pl.DataFrame:
    rng = np.random.default_rng([seed, skill])
    return pl.DataFrame(trial(rng, skill) for _ in range(draws))


def ever_strong(rng: np.random.Generator, every: int = 1) -> bool:
    """Whether a universe without skill is called strong in any run of three years.

    The survivors are fixed on the first day, and their records then grow month by month.
    """
    world = random_world(rng, skill=False)
    frame = draw(world, rng, later_years=MONTHS / 12).frame
    unseen = (round(left * world.per_year / 12) for left in range(MONTHS, -1, -every))
    return any(
        edgesieve.select(
            frame.head(len(frame) - rows), trials=world.trials, risk_free=0, benchmark="cash"
        ).verdict
        == "strong"
        for rows in unseen
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=400, help="with edges, and again without")
    parser.add_argument("--histories", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with pl.Config(float_precision=2, tbl_cols=-1, tbl_width_chars=140):
        for skill in (True, False) if options.draws else ():
            found = trials(options.draws, options.seed, skill)
            found = found.vstack(found.with_columns(world=pl.lit("all")))
            print(found.group_by("world").agg(pl.len(), pl.all().mean()).sort("world"))
    rng = np.random.default_rng([options.seed, 2])
    alarms = sum(ever_strong(rng) for _ in range(options.histories))
    print(f"Ever strong in {MONTHS} months of reruns on noise: {alarms} of {options.histories}")


if __name__ == "__main__":
    main()
