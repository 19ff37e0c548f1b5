"""What looks wrong in the evidence. These reach the report's first page, so the bars are high."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from edgesieve.arrays import Bools, Dates
from edgesieve.ingest.block import Block
from edgesieve.ingest.normalise.inference import looks_cumulative
from edgesieve.ingest.normalise.profile import MIN_OBSERVATIONS, Profile, by_column
from edgesieve.text import count, listing, number, percent
from edgesieve.universe import Finding, Universe, is_stale

# The gravest first; other kinds follow.
_ORDER = (
    *(
        "incubation_start",
        "mixed_units",
        "risk_free",
        "benchmark",
        "cumulative",
        "mixed_currency",
        "padded",
        "empty",
        "stale",
    ),
    *(
        "no_start",
        "not_in_data",
        "not_in_roster",
        "rarely_loses",
        "outlier",
        "mixed_frequency",
        "gap",
        "duplicate",
        "idle",
    ),
)
_MOST_OF_A_KIND = 200
_LONGEST_CLOSURE_DAYS = 14
_MOST_MISSING = 0.15  # of a daily record's days; holidays are about 0.04
_OUTLIER_RATIO = 12  # to the third largest move
_SPLITS = (2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 50)
_SPLIT_TOLERANCE, _LEAST_SPLIT = 0.05, 0.45
_SPLIT_RATIO = 3  # to the third largest move
_IDLE_DAYS = 90
_ROUNDING = 1e-14  # left by taking cash off and putting it back
_FEW_LOSSES = 0.05  # of the periods that are not flat


def in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    rank = {kind: place for place, kind in enumerate(_ORDER)}
    kinds = defaultdict(list)
    for finding in sorted(set(findings), key=lambda f: (f.strategy is None, f.strategy, f.message)):
        kinds[finding.kind].append(finding)
    kept = []
    for kind in sorted(kinds, key=lambda kind: (rank.get(kind, len(rank)), kind)):
        kept += kinds[kind][:_MOST_OF_A_KIND]
        if rest := len(kinds[kind][_MOST_OF_A_KIND:]):
            kept.append(
                Finding(kind, f"{rest:,} more warnings of the kind '{kind}' are not listed.")
            )
    return tuple(kept)


def about_files(blocks: Sequence[Block]) -> Iterator[Finding]:
    if closed := sorted(
        name for block in blocks if block.trades is not None for name in block.names
    ):
        yield Finding(
            "closed_trades",
            f"{listing(closed)} {'lists' if len(closed) == 1 else 'list'} closed trades only, "
            "which hides the drawdowns within a trade.",
            closed[0] if len(closed) == 1 else None,
        )
    currencies: dict[str, list[str]] = defaultdict(list)
    for block in blocks:
        for currency in () if block.compounds else block.currencies:
            currencies[currency] += block.names
    if len(currencies) > 1:
        groups = [f"{code} ({listing(sorted(currencies[code]), 2)})" for code in sorted(currencies)]
        message = (
            f"P&L is in {listing(groups)}, which cannot be added up. Give the files of all but one "
            "currency an `exchange_rate` under `files`, or run them apart."
        )
        yield Finding("mixed_currency", message)


def about_values(universe: Universe, profile: Profile) -> Iterator[Finding]:
    status = universe.roster["status"].to_numpy()
    usable = (
        profile.usable(universe.periods_per_year) & universe.roster["excluded"].is_null().to_numpy()
    )
    scored = usable & (status != "benchmark")
    if scored.any():
        yield from _stale(universe, profile, scored, scored & (status == "candidate"))
    yield from _gaps(universe, profile, scored & (status == "candidate"))
    yield from _idle(universe, profile, scored & (status == "candidate"))
    yield from _outliers(universe, profile)
    yield from _duplicates(universe, profile, scored)
    rates = cash_like(universe, profile)
    levels = usable & looks_cumulative(profile) & ~rates
    yield from _rarely_losing(universe, profile, scored & (status == "candidate") & ~levels)
    for column in np.flatnonzero(levels):
        name = universe.names[column]
        message = f"{name} barely changes between periods, like a running total; check `unit`."
        yield Finding("cumulative", message, name)


def cash_like(universe: Universe, profile: Profile) -> Bools:
    """Returns so steady that interest alone would give them a high Sharpe ratio."""
    per_year = universe.periods_per_year
    mean, volatility = profile.mean * per_year, np.sqrt(profile.variance * per_year)
    steady: Bools = (volatility < 0.015) & (mean > np.maximum(0.005, 3 * volatility)) & (mean < 0.2)
    return steady & profile.usable(per_year) & (universe.unit == "return")


def _stale(universe: Universe, profile: Profile, scored: Bools, asked: Bools) -> Iterator[Finding]:
    ends = profile.dates[profile.last]
    latest = ends[scored].max()
    for column in np.flatnonzero(asked & is_stale(ends, latest, universe.periods_per_year)):
        name = universe.names[column]
        message = f"{name} is stale: it ends on {ends[column]}, while others run to {latest}."
        yield Finding("stale", message, name)


def _gaps(universe: Universe, profile: Profile, asked: Bools) -> Iterator[Finding]:
    for dates, columns in profile.calendars():
        if asked[columns].any() and (problem := _describe_gaps(dates, universe.periods_per_year)):
            names = [universe.names[column] for column in columns if asked[column]]
            if len(names) > 3:  # the file has the gap, and not a strategy
                yield Finding("gap", f"{listing(names)} have {problem}.")
            else:
                yield from (Finding("gap", f"{name} has {problem}.", name) for name in names)


def _describe_gaps(dates: Dates, per_year: int) -> str | None:
    days = np.diff(dates).astype(int)
    longest = int(days.argmax())
    if per_year == 252:
        missing = int(np.busday_count(dates[0], dates[-1])) + 1 - len(dates)
    else:
        missing = int(np.maximum(np.round(days * per_year / 365.25) - 1, 0).sum())
    if per_year >= 252:
        if days[longest] <= _LONGEST_CLOSURE_DAYS and missing < _MOST_MISSING * (
            missing + len(dates)
        ):
            return None
    elif not missing:
        return None
    return (
        f"no value for {count(missing, 'period')}, which count as missing and not as flat; the "
        f"longest gap is from {dates[longest]} to {dates[longest + 1]}"
    )


def _idle(universe: Universe, profile: Profile, asked: Bools) -> Iterator[Finding]:
    """A flat period repeats the last value: zero, less any running cost."""
    values, columns = profile.values, np.flatnonzero(asked)
    cash = np.zeros(len(values)) if universe.cash is None else universe.cash
    last = profile.last[columns]
    flat = values[last, columns] + cash[last]
    idle = flat <= _ROUNDING
    for back in range(1, min(universe.periods_per_year // 6, len(values)) + 1):  # a cheap screen
        columns, last, flat = columns[idle], last[idle], flat[idle]
        idle = ~(np.abs(values[last - back, columns] + cash[last - back] - flat) > _ROUNDING)
    for column, end, level in zip(columns[idle], last[idle], flat[idle], strict=True):
        active = profile.dates[np.abs(values[:, column] + cash - level) > _ROUNDING]
        if not len(active):
            continue
        days = int((profile.dates[end] - active[-1]).astype(int))
        pause = np.diff(active).astype(int).max(initial=0)
        if days > max(_IDLE_DAYS, 2 * pause):
            name = universe.names[column]
            message = (
                f"{name} has not traded since {active[-1]}; the {days:,} days since count as "
                "flat, so check that it still runs."
            )
            yield Finding("idle", message, name)


def _rarely_losing(universe: Universe, profile: Profile, asked: Bools) -> Iterator[Finding]:
    wins, losses = by_column(profile.values, lambda x: ((x > 0).sum(0), (x < 0).sum(0)))
    active = wins + losses
    for column in np.flatnonzero(
        asked & (active >= MIN_OBSERVATIONS) & (losses < _FEW_LOSSES * active)
    ):
        name = universe.names[column]
        message = (
            f"{name} lost in {int(losses[column]) or 'none'} of its {int(active[column]):,} active "
            "periods. If it risks a rare large loss, as selling options does, its Sharpe ratio, "
            "forecast and size are far too high."
        )
        yield Finding("rarely_loses", message, name)


def _outliers(universe: Universe, profile: Profile) -> Iterator[Finding]:
    """In any record, however short: a wrong value is easiest to put right while it is new."""
    is_return = universe.unit == "return"
    suspect = (is_return & (profile.peak > _LEAST_SPLIT)) | (
        profile.peak**2 > 0.05 * profile.sums[1]
    )
    for column in np.flatnonzero(suspect):
        record = np.nan_to_num(universe.values[:, column])
        sizes, row = np.sort(np.abs(record[record != 0])), np.abs(record).argmax()
        usual = sizes[-3] if len(sizes) > 2 else 0.0
        if len(sizes) >= MIN_OBSERVATIONS and sizes[-1] > _OUTLIER_RATIO * usual:
            why = "far beyond its other moves"
        elif is_return and profile.low[column] < -1:
            row, why = record.argmin(), "a loss of more than everything"
        elif (
            is_return
            and _is_like_a_split(record[row], universe.periods_per_year)
            and sizes[-1] > _SPLIT_RATIO * usual
        ):
            why = "as a split that was not adjusted for would"
        else:
            continue
        name, shown = universe.names[column], (percent if is_return else number)(record[row], 1)
        message = f"{name} shows {shown} on {universe.dates[row]}, {why}; check that it is right."
        yield Finding("outlier", message, name)


def _is_like_a_split(move: float, per_year: int) -> bool:
    """Whether a price was divided or multiplied by a small whole number, near enough."""
    growth = 1 + move
    if growth > 1 and per_year <= 12:  # in a month or more, it may really double
        return False
    factor = max(growth, 1 / growth) if growth > 0 else 1
    return any(abs(factor / shares - 1) < _SPLIT_TOLERANCE for shares in _SPLITS)


def _duplicates(universe: Universe, profile: Profile, scored: Bools) -> Iterator[Finding]:
    columns = np.flatnonzero(scored)
    extremes = list(zip(profile.low[columns].tolist(), profile.high[columns].tolist(), strict=True))
    times = Counter(extremes)
    groups = defaultdict(list)
    for column, pair in zip(columns, extremes, strict=True):
        if times[pair] > 1:
            record = np.nan_to_num(universe.values[:, column], nan=np.inf) + 0.0
            groups[hashlib.sha256(record.data).digest()].append(universe.names[column])
    for original, *copies in groups.values():
        for name in copies:
            yield Finding("duplicate", f"{name} has exactly the same record as {original}.", name)
