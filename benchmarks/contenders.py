"""One contender in a process of its own, given its name, periods, strategies and 1 for ragged.

It prints its least time and its answer. The peers' environment has no edgesieve, nor ours any peer.
"""

import json
import sys
import time

import numpy as np

SAMPLES, BLOCKS, ENOUGH_SECONDS, MOST_ROUNDS = 1000, 16, 2.0, 20


def returns(periods, strategies, ragged, edge):
    """Ten strategies have the edge. Where ragged, 70% start late."""
    rng = np.random.default_rng(0)
    matrix = rng.normal(0, 0.01, (periods, strategies))
    matrix[:, :10] += edge
    starts = rng.integers(periods - 252, size=strategies) * (rng.random(strategies) < 0.7 * ragged)
    matrix[np.arange(periods)[:, None] < starts] = np.nan
    return matrix


def our_pbo(matrix):
    from edgesieve import stats

    return lambda: {"pbo": stats.pbo(matrix, blocks=BLOCKS).pbo}


def their_pbo(matrix):
    from phacker.cscv import cscv

    return lambda: {"pbo": cscv(matrix, BLOCKS)[0]}


def our_snooping(matrix):
    from edgesieve import stats

    def job():
        tests = stats.snooping_tests(matrix, samples=SAMPLES)
        return {
            "p": tests.spa.p_value,
            "superior": sorted(tests.romano_wolf.superior(0.05).tolist()),
        }

    return job


def their_snooping(matrix):
    import holdout

    def job():
        spa = holdout.superior_predictive_ability(matrix, n_bootstrap=SAMPLES, seed=0)
        stepdown = holdout.romano_wolf(matrix, n_bootstrap=SAMPLES, seed=0)
        superior = np.flatnonzero(stepdown.adjusted_pvalues <= 0.05)
        return {"p": spa.consistent, "superior": superior.tolist()}

    return job


def our_selection(matrix):
    from benchmarks.worlds import to_frame
    from edgesieve import select

    frame = to_frame(matrix)

    def job():
        result = select(frame, trials="all", risk_free=0, benchmark="cash", samples=SAMPLES)
        best = result.strategies.sort("dsr")["strategy"][-1]
        return {"pbo": result.pbo, "best": int(best[1:])}

    return job


def their_selection(matrix):
    from arch.bootstrap import StationaryBootstrap
    from phacker.cscv import cscv
    from scipy.special import ndtr, ndtri

    def dsr(returns):
        periods, trials = returns.shape
        mean = returns.mean(0)
        centred = returns - mean
        squares = centred * centred
        variance = squares.mean(0)
        skew = np.einsum("ij,ij->j", squares, centred) / periods / variance**1.5
        kurtosis = np.einsum("ij,ij->j", squares, squares) / periods / variance**2
        sharpe, gamma = mean / np.sqrt(variance), np.euler_gamma
        luck = (1 - gamma) * ndtri(1 - 1 / trials) + gamma * ndtri(1 - 1 / trials / np.e)
        error = np.sqrt((1 - skew * sharpe + (kurtosis - 1) / 4 * sharpe**2) / (periods - 1))
        return ndtr((sharpe - luck * sharpe.std()) / error)

    def job():
        StationaryBootstrap(10, matrix, seed=0).apply(dsr, SAMPLES)
        return {"pbo": cscv(matrix, BLOCKS)[0], "best": int(dsr(matrix).argmax())}

    return job


def main() -> None:
    name, *shape = sys.argv[1:]
    edge = 0.0003 if name.endswith("pbo") else 0.0016  # so that no answer is a bare zero
    job, times, cpu = globals()[name](returns(*map(int, shape), edge)), [], []
    while len(times) < 2 or (sum(times) < ENOUGH_SECONDS and len(times) < MOST_ROUNDS):
        start, busy = time.perf_counter(), time.process_time()
        answer = job()
        times.append(time.perf_counter() - start)
        cpu.append(time.process_time() - busy)
    print(json.dumps({"seconds": min(times), "cpu": min(cpu), "answer": answer}))


if __name__ == "__main__":
    main()
