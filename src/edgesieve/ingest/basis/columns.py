"""Cash and benchmarks leave the data, so that the rest are strategies."""

import difflib
from dataclasses import replace
from pathlib import Path

import numpy as np

from edgesieve.errors import InputError
from edgesieve.ingest.basis.series import Yardsticks, check_cash, is_called_cash
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import quote
from edgesieve.ingest.normalise.inference import looks_cumulative
from edgesieve.ingest.parsing.words import folded, tidy
from edgesieve.settings.reading import Reading
from edgesieve.text import listing
from edgesieve.universe import Finding

_LARGEST_CASH_RETURN = 0.05  # in one period; only cash changes as slowly as levels do
_MONEY = 100  # no return is so large
_MOST_COMPARED = 5_000  # names, in the search for a near match


def separate(
    blocks: list[Block], apart: Yardsticks, listed: list[str], settings: Reading
) -> tuple[list[Block], Yardsticks]:
    """The strategies' blocks, and all the yardsticks. `listed` are the roster's benchmarks."""
    cash_only = apart.named == ["cash"]
    if cash_only and (listed or apart.benchmarks):
        raise InputError(
            f"`benchmark` is cash, but {listing(listed or apart.benchmarks[0].names)} is given as "
            "a benchmark too. Remove the setting, or take that series out of the roster and data."
        )
    named = [] if cash_only else apart.named + listed
    wants_cash = isinstance(settings.risk_free, str) and apart.cash is None
    if not (named or wants_cash or apart.blocks):
        return blocks, apart
    series, homes = _by_name(apart.benchmarks), {n: b for b in blocks for n in b.names}
    for name, block in series.items():
        if name in homes and not _is_column(block, homes[name]) and not is_called_cash(name):
            raise _clash(homes[name], block, name)
    known, cash = [*series, *homes], apart.cash

    def find(name: str) -> Block:
        return series.get(name) or _column(homes[name], name)

    if wants_cash:
        cash = find(_spelling(str(settings.risk_free), known, "`risk_free` is"))
    # A factor file holds the return on cash beside the factors.
    spare = [n for n in series if is_called_cash(n) and len(series) > 1]
    benchmarks = {name: block for name, block in series.items() if name not in spare}
    for name in named:
        who = "The roster's benchmark is" if name in listed else "`benchmark` is"
        name = _spelling(name, known, who)
        benchmarks[name] = find(name)
    taken = {*benchmarks, *series}
    if cash is not None:
        benchmarks.pop(cash.names[0], None)
        if (home := homes.get(cash.names[0])) and _is_column(cash, home):
            taken.add(cash.names[0])
    rest = without(blocks, taken)
    if cash is not None and (benchmarks or any(block.compounds for block in rest)):
        check_cash(cash)
    notes = [
        Finding(
            "unused_cash",
            f"{name} in {Path(series[name].origin).name} is cash and no benchmark. To take it off "
            f'the returns, set `risk_free` to "{name}".',
        )
        for name in spare
        if cash is None and settings.risk_free is None
    ]
    ordered = [benchmarks[name] for name in sorted(benchmarks)]
    for block in ordered:
        _refuse_levels(block)
    return rest, replace(apart, cash=cash, benchmarks=ordered, findings=apart.findings + notes)


def _by_name(series: list[Block]) -> dict[str, Block]:
    named: dict[str, Block] = {}
    for block in series:
        first = named.setdefault(name := block.names[0], block)
        if first is not block and not is_called_cash(name):
            raise _clash(first, block, name)
    return named


def _is_column(series: Block, home: Block) -> bool:
    """Whether the data's column of that name is this very series, as `data["SPY"]` is."""
    _, ours, theirs = np.intersect1d(series.dates, home.dates, return_indices=True)
    column = home.values[theirs, home.names.index(series.names[0])]
    return len(ours) > 0 and np.allclose(series.values[ours, 0], column, equal_nan=True)


def _column(home: Block, name: str) -> Block:
    """In a sheet of money, a series that never reaches 1 holds returns."""
    series = home.take(np.array([home.names.index(name)]))
    if home.unit == "pnl" and series.profile().peak[0] < 1 and home.profile().peak.max() > _MONEY:
        series.unit = "return"
    return series


def _refuse_levels(benchmark: Block) -> None:
    profile = benchmark.profile()
    if looks_cumulative(profile)[0] and profile.peak[0] > _LARGEST_CASH_RETURN:
        raise InputError(
            f"{benchmark.origin}: the benchmark {quote(benchmark.names[0])} looks like levels, not "
            "like each period's result. Give it a file of its own, and that file a `unit` of "
            "equity under [files]."
        )


def _clash(one: Block, other: Block, name: str) -> InputError:
    return InputError(
        f"{one.origin} and {other.origin}: duplicate name: each holds a series called "
        f"{quote(name)}. Rename one, or give that benchmark only once."
    )


def _spelling(name: str, known: list[str], who: str) -> str:
    """The data's spelling of a name."""
    if name in known:
        return name
    alike = {other for other in known if folded(other) == folded(tidy(name))}
    if len(alike) == 1:
        return alike.pop()
    near = difflib.get_close_matches(name, known[:_MOST_COMPARED], 1)
    raise InputError(
        f"{who} {quote(name)}, but there is no such column in the data, nor such a file. "
        + (f"Did you mean {quote(near[0])}?" if near else "Correct the name or the path.")
    )


def without(blocks: list[Block], names: set[str]) -> list[Block]:
    """The blocks, less these records."""
    rest = [
        block
        if names.isdisjoint(block.names)
        else block.take(np.flatnonzero([name not in names for name in block.names]))
        for block in blocks
    ]
    if not (rest := [block for block in rest if block.names]):
        raise InputError(
            f"{blocks[0].origin}: every series is a benchmark, is cash or is ignored. Add the "
            "strategies' records."
        )
    return rest
