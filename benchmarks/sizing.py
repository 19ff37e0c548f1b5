"""What the no-trade band saves, and what sizing costs: `python -m benchmarks.sizing [CSV]`.

The CSV holds monthly returns in percent, such as Chen and Zimmermann's 212 anomaly portfolios.
"""

import sys
import time

import numpy as np

import edgesieve
from edgesieve import pipeline
from edgesieve.api.inputs import open_inputs
from edgesieve.demo import futures
from edgesieve.ingest.trials import count_trials
from edgesieve.replay import replay

CANDIDATES, ROUNDS = 500, 3
ANSWERS = {"risk_free": 0, "benchmark": "cash"}
RULES = {
    "no band": {"band": 0},
    "the default band": {},
    "only its tolerance of size": {"incumbent_margin": 0},
    "only its margin for incumbents": {"band": 0, "incumbent_margin": 0.3},
}
MONTHLY = {"replay_every": 1, "replay_window": 10, "replay_start": 1990}
TIGHT = {"max_margin": 0.15, "max_group_weight": 0.3, "max_symbol_weight": 0.2}


def band(path: str) -> None:
    reading = {"unit": "percent", "incubation_start": "all", "trials": "all", **ANSWERS}
    results = {
        name: replay(path, **reading, **MONTHLY, **rule).rules["edgesieve"]
        for name, rule in RULES.items()
    }
    for name, result in results.items():
        print(
            f"{name}: turnover {result.turnover:.2f} a year "
            f"({result.turnover / results['no band'].turnover:.2f}x), Sharpe {result.sharpe:.2f} "
            f"({result.sharpe / results['no band'].sharpe - 1:+.1%})"
        )
    print("targets for the default: at most 0.50x, and no worse than -5%")


def cost(**limits: float) -> tuple[float, float]:
    """The least CPU seconds of scoring and of sizing. The first round also pays for imports."""
    pnl, roster = futures.generate(strategies=CANDIDATES)
    given = {"unit": "pnl", "trials": "all", "target_volatility": 0.15}
    universe, settings = open_inputs(pnl, roster, None, **given, **limits)
    rounds = []
    for _ in range(ROUNDS):
        start = time.process_time()
        evidence = pipeline.weigh(
            pipeline.admit(universe, count_trials(universe, settings), settings)
        )
        scored = time.process_time()
        sized = pipeline.decide(evidence).allocation
        rounds.append((scored - start, time.process_time() - scored))
        assert sized.sizes.sum() > 0
    return tuple(np.min(rounds, axis=0))


def main() -> None:
    print(f"edgesieve {edgesieve.__version__}: sizing {CANDIDATES} candidates (target: at most 1x)")
    for positions, capital in [(7, 50_000), (7, 250_000), (7, 10_000_000), (30, 2_000_000)]:
        for label, limits in {"loose": {}, "tight": TIGHT}.items():
            scoring, sizing = cost(max_positions=positions, capital=capital, **limits)
            print(
                f"{positions} positions, capital {capital:,}, {label} limits: "
                f"{sizing:.2f} s against {scoring:.2f} s to score, {sizing / scoring:.2f}x"
            )
    if sys.argv[1:]:
        band(sys.argv[1])


if __name__ == "__main__":
    main()
