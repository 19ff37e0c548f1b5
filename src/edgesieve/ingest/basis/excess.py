"""Benchmarks join the strategies' calendar, and cash is taken off."""

from dataclasses import replace

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.ingest.basis.alignment import Calendar, line_up
from edgesieve.ingest.basis.series import Yardsticks, is_excess
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults, quote
from edgesieve.text import listing
from edgesieve.universe import Finding, Universe


def cash_returns(cash: Block | float, calendar: Calendar) -> tuple[Floats, float, list[Finding]]:
    """The return on cash in every period, its mean annual rate over the evidence, and any stop."""
    if not isinstance(cash, Block):
        return np.full(len(calendar.dates), cash / calendar.per_year), cash, []
    returns, problem = line_up(cash, calendar)
    known = np.flatnonzero(~np.isnan(returns))
    if problem or not len(known):
        return np.zeros(len(returns)), 0.0, [_stop("risk_free", [cash], problem)] if problem else []
    # A backtest may reach further back than the series, and gets its nearest value.
    returns = np.interp(np.arange(len(returns)), known, returns[known])
    judged = returns[calendar.evidence] if calendar.evidence.any() else returns
    return returns, float(judged.mean() * calendar.per_year), []


def above_cash(
    universe: Universe, yardsticks: Yardsticks, rate: float | None, calendar: Calendar
) -> tuple[Universe, list[Finding]]:
    """Fill the benchmarks' columns, and take cash off whatever holds it. Changes the matrices."""
    cash = yardsticks.cash or rate
    total_returns = [block.names[0] for block in yardsticks.benchmarks if not is_excess(block)]
    returns = None
    stops: list[Finding] = []
    benchmarks = tuple(block.names[0] for block in yardsticks.benchmarks)
    basis = replace(universe.basis, benchmarks=benchmarks, less_cash=tuple(total_returns))
    if cash is not None and (universe.unit == "return" or total_returns):
        returns, rate, stops = cash_returns(cash, calendar)
        series = cash.names[0] if isinstance(cash, Block) else None
        basis = replace(basis, cash_rate=rate, cash_series=series)
        if not returns.any():
            returns = None
    if returns is not None and universe.unit == "return":
        universe = replace(universe, cash=returns)
        for matrix in (universe.values, universe.backtest):
            if matrix is not None:
                matrix -= returns[:, None]
    unfit: dict[tuple[str, str], list[Block]] = {}
    for block in yardsticks.benchmarks:
        column, problem = line_up(block, calendar)
        if returns is not None and not is_excess(block):
            column -= returns
        universe.values[:, universe.names.index(block.names[0])] = column
        if problem:
            unfit.setdefault((block.origin, problem), []).append(block)
    stops += [_stop("benchmark", blocks, problem) for (_, problem), blocks in unfit.items()]
    return replace(universe, basis=basis), stops


def _stop(setting: str, series: list[Block], problem: str) -> Finding:
    names = listing([quote(block.names[0]) for block in series])
    return Finding(setting, f"{series[0].origin}: the `{setting}` series ({names}) {problem}")


def take_cash_off(block: Block, cash: Block | float) -> None:
    """From whole records at their own frequency. P&L is above cash already."""
    if block.compounds:
        observed = np.asarray(~np.isnan(block.values).all(1))
        calendar = Calendar(block.dates, block.per_year or 252, observed, block.settings.as_of)
        returns, _, stops = cash_returns(cash, calendar)
        Faults(stop.message for stop in stops).stop()
        block.update(block.dates, block.values - returns[:, None])
