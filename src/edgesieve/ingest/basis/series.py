"""The cash series and the benchmarks: found among the data's columns, or read apart from them."""

import difflib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults, quote
from edgesieve.ingest.parsing.words import folded, key, tidy
from edgesieve.ingest.records import Records, interpret, read_files, read_records
from edgesieve.settings.reading import Reading
from edgesieve.text import listing, percent
from edgesieve.universe import Finding, Source

_CASH = re.compile(r"rf|rfr|r_f|cash|risk_?free(_rate|_return)?|(us_)?t_?bills?(_.*)?")
# By its name, such a series is a long-short portfolio or is above cash already.
_EXCESS = re.compile(
    r"(.+_)?(smb|hml|rmw|cma|mom|umd|wml|bab|qmj|[sl]t_?rev|mktrf|long_short)(_?\d)?(_.+)?"
    r"|.+_rf(_.+)?|.*excess.*"
)
_UNNAMED = ("0", "strategy")  # what a series without a name is called when it is read
_HIGHEST_LIKELY_RATE, _HIGHEST_RATE, _LOWEST_RATE = 0.25, 1.0, -0.05
_MOST_CASH_VOLATILITY = 0.05
_MOST_COMPARED = 5_000  # names, in the search for a near match


@dataclass
class Yardsticks:
    """Each block holds one series, which bears no costs."""

    cash: Block | None = None
    benchmarks: list[Block] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [*self.benchmarks, *filter(None, [self.cash])]


def is_excess(benchmark: Block) -> bool:
    """Whether cash must stay on it: taken off twice, it would count as the strategies' alpha."""
    names = (benchmark.names[0], str(benchmark.settings.value_column or ""))
    return not benchmark.compounds or any(_EXCESS.fullmatch(key(name)) for name in names)


def read_apart(settings: Reading, risk_free: Any, benchmark: Any) -> Yardsticks:
    """The series that have files or frames of their own."""
    found, faults = Yardsticks(), Faults()
    given = settings.benchmark if benchmark is None else benchmark
    for source in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(source, str):
            with faults.gather():
                found.benchmarks += _read(source, "benchmark", settings, found)
    source = settings.risk_free if risk_free is None else risk_free
    if not isinstance(source, float | str | None):
        with faults.gather():
            found.cash = _the_cash(_read(source, "risk_free", settings, found))
    faults.stop()
    return found


def _read(source: Any, setting: str, settings: Reading, found: Yardsticks) -> list[Block]:
    """How the strategies' files are laid out says nothing about this one."""
    inputs = (source,) if isinstance(source, Path) else ()
    shared = {"date_order", "decimal_mark", "as_of", "files"}
    own = Reading(inputs=inputs, **{name: getattr(settings, name) for name in shared})
    if not inputs:
        try:
            records = read_records(own, source, label=f"the `{setting}` frame")
        except InputError as error:
            raise InputError(
                f"{error}\nSettings do not reach the `{setting}` frame: give it dates and decimal "
                "returns."
            ) from None
        for block in records.blocks:
            block.names = [setting if name in _UNNAMED else name for name in block.names]
    else:
        try:
            records = _read_file(own, settings, is_cash=setting == "risk_free")
        except InputError as error:
            raise InputError(
                f"{error}\n{source} is the `{setting}` file: give its settings under "
                f'[files."{source.name}"] in the settings file.'
            ) from None
    found.sources += records.sources
    found.findings += records.findings
    return [_alone(block, column) for block in records.blocks for column in range(len(block.names))]


def _read_file(own: Reading, settings: Reading, *, is_cash: bool) -> Records:
    """The general `unit` holds only if it suits the values, and they are no decimal returns."""

    def read(given: Reading) -> Records:
        faults = Faults()
        records = interpret(read_files(given, faults), given, faults)
        if is_cash and len(records.blocks[0].names) == 1:
            check_cash(records.blocks[0])
        return records

    try:
        records = read(own)
    except InputError:
        lows = [block.profile().low.min() for block in read_files(own, Faults()).blocks]
        positive = min(lows, default=0) > 0
        suits = {"equity": positive, "percent": is_cash or not positive}
        if not suits.get(settings.unit or ""):
            raise
        return read(own.model_copy(update={"unit": settings.unit}))
    block = records.blocks[0]
    guessed = block.unit == "return" and not block.settings.unit and len(block.names) == 1
    if is_cash and guessed and settings.unit == "percent":
        raise InputError(
            f"{block.origin}: the strategies are in percent, and so small a return on cash could "
            "be in percent or a decimal. Set `unit` to percent or return."
        )
    return records


def _alone(block: Block, column: int) -> Block:
    return block.take(np.array([column]))


def _the_cash(series: list[Block]) -> Block:
    named = series if len(series) == 1 else [b for b in series if _CASH.fullmatch(key(b.names[0]))]
    if len(named) != 1:
        raise InputError(
            f"{series[0].origin}: `risk_free` takes one series, but this holds "
            f"{listing([quote(block.names[0]) for block in series], 6)}. Head the returns on cash "
            "`RF`, or give them alone."
        )
    return named[0]


def check_cash(cash: Block) -> None:
    """Refuse what cannot be each period's return on cash, such as a yield or the wrong column."""
    profile, per_year = cash.profile(), cash.per_year or 12
    rate, volatility = profile.mean[0] * per_year, np.sqrt(profile.variance[0] * per_year)
    highest = _HIGHEST_RATE if cash.settings.unit == "return" else _HIGHEST_LIKELY_RATE
    if not cash.compounds:
        problem = "is read as money. Give returns on cash in a file of their own, or an annual rate"
    elif not _LOWEST_RATE <= rate <= highest:
        problem = (
            f"earns {percent(rate)} a year. Give each period's return and not an annual yield; "
            "set `unit` to percent if it is in percent, or to return if it is right"
        )
    elif volatility > _MOST_CASH_VOLATILITY:
        problem = f"has a volatility of {percent(volatility)}, so it is not cash. Name another"
    else:
        return
    raise InputError(f"{cash.origin}: the `risk_free` series {quote(cash.names[0])} {problem}.")


def separate(
    blocks: list[Block], apart: Yardsticks, listed: list[str], settings: Reading
) -> tuple[list[Block], Yardsticks]:
    """The strategies' blocks, and all the yardsticks. `listed` are the roster's benchmarks."""
    if settings.above_cash_only and (listed or apart.benchmarks):
        raise InputError(
            f"`benchmark` is cash, but {listing(listed or apart.benchmarks[0].names)} is given as "
            "a benchmark too. Remove the setting, or take that series out of the roster and data."
        )
    named = [name for name in settings.benchmark if isinstance(name, str)]
    named = listed if settings.above_cash_only else named + listed
    wants_cash = isinstance(settings.risk_free, str) and apart.cash is None
    if not (named or wants_cash or apart.blocks):
        return blocks, apart
    series, homes = _by_name(apart.benchmarks), {n: b for b in blocks for n in b.names}
    _refuse_clashes(series, homes)
    known, cash = [*series, *homes], apart.cash

    def find(name: str) -> Block:
        return series.get(name) or _alone(homes[name], homes[name].names.index(name))

    if wants_cash:
        cash = find(_spelling(str(settings.risk_free), known, "`risk_free` is"))
    # A factor file holds the return on cash beside the factors.
    spare = [n for n in series if _CASH.fullmatch(key(n)) and len(series) > 1]
    benchmarks = {name: block for name, block in series.items() if name not in spare}
    for name in named:
        who = "The roster's benchmark is" if name in listed else "`benchmark` is"
        name = _spelling(name, known, who)
        benchmarks[name] = find(name)
    taken = {*benchmarks, *series}
    if cash is not None:
        benchmarks.pop(cash.names[0], None)
        if (home := homes.get(cash.names[0])) and home.origin == cash.origin:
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
    return rest, replace(apart, cash=cash, benchmarks=ordered, findings=apart.findings + notes)


def _by_name(series: list[Block]) -> dict[str, Block]:
    named: dict[str, Block] = {}
    for block in series:
        first = named.setdefault(name := block.names[0], block)
        if first is not block and not _CASH.fullmatch(key(name)):
            raise _clash(first, block, name)
    return named


def _refuse_clashes(series: dict[str, Block], homes: dict[str, Block]) -> None:
    for name, block in series.items():
        if name in homes and homes[name].origin != block.origin and not _CASH.fullmatch(key(name)):
            raise _clash(homes[name], block, name)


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
