"""The cash series and the benchmarks that have files or frames of their own."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from edgesieve.errors import InputError
from edgesieve.ingest.block import Block
from edgesieve.ingest.faults import Faults, quote
from edgesieve.ingest.parsing.words import key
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


@dataclass
class Yardsticks:
    """Each block holds one series, which bears no costs."""

    cash: Block | None = None
    benchmarks: list[Block] = field(default_factory=list)
    named: list[str] = field(default_factory=list)  # further benchmarks, yet to be found; or cash
    sources: list[Source] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [*self.benchmarks, *filter(None, [self.cash])]


def is_called_cash(name: str) -> bool:
    return bool(_CASH.fullmatch(key(name)))


def is_excess(benchmark: Block) -> bool:
    """Whether cash must stay on it: taken off twice, it would count as the strategies' alpha."""
    names = (benchmark.names[0], str(benchmark.settings.value_column or ""))
    return not benchmark.compounds or any(_EXCESS.fullmatch(key(name)) for name in names)


def read_apart(settings: Reading, risk_free: Any, benchmark: Any) -> Yardsticks:
    """Frames take the place of the settings' files."""
    found, faults = Yardsticks(), Faults()
    given: list[Any] = list(settings.benchmark)
    if benchmark is not None:
        given = list(benchmark) if isinstance(benchmark, list | tuple) else [benchmark]
        texts = tuple(source for source in given if isinstance(source, str))
        given = [s for s in given if not isinstance(s, str)] + [*Reading(benchmark=texts).benchmark]
    for source in given:
        if isinstance(source, str):
            found.named.append(source)
        else:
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
    shared = {"date_order", "decimal_mark", "trailing_zeros", "as_of", "files"}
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
    return [block.take(np.array([c])) for block in records.blocks for c in range(len(block.names))]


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


def _the_cash(series: list[Block]) -> Block:
    named = series if len(series) == 1 else [b for b in series if is_called_cash(b.names[0])]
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
