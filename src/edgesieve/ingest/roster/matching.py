"""The roster, matched with the data."""

import difflib
from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import polars as pl

from edgesieve.ingest.faults import quote
from edgesieve.ingest.parsing.words import folded
from edgesieve.ingest.roster.multiwalk import project_name
from edgesieve.ingest.roster.reader import Roster, with_defaults
from edgesieve.schemas.roster import plain_roster
from edgesieve.text import listing
from edgesieve.universe import Finding

_MOST_MISMATCHES = 25  # that are reported one by one
_MOST_COMPARED = 5_000  # names, in the search for a near match
_NO_START = "The roster gives it no incubation start, so none of its record counts as evidence."


def respell(roster: Roster, names: list[str], renamed: Mapping[str, str]) -> Roster:
    """The roster with the data's spelling of names. `renamed` has those that reading masked."""
    roster = _replace_names(roster, renamed)
    listed = {*roster.known["strategy"].to_list(), *roster.ignored}
    unlisted = set(names) - listed
    alike: dict[str, list[str]] = {}
    for name in sorted(unlisted) + sorted(listed.difference(names)):
        alike.setdefault(folded(project_name(name)), []).append(name)
    same = {
        g[1]: g[0]
        for g in alike.values()
        if len(g) == 2 and g[0] in unlisted and g[1] not in unlisted
    }
    findings = [
        Finding(
            "roster_spelling", f"The roster's {quote(theirs)} was taken to be {quote(ours)}.", ours
        )
        for theirs, ours in same.items()
        if theirs != project_name(ours)
    ]
    return replace(_replace_names(roster, same), findings=(*roster.findings, *findings))


def _replace_names(roster: Roster, new: Mapping[str, str]) -> Roster:
    if not new:
        return roster
    known = roster.known.with_columns(pl.col("strategy").replace(new))
    return replace(roster, known=known, ignored=tuple(new.get(n, n) for n in roster.ignored))


def match(
    roster: Roster, names: list[str], yardsticks: list[str]
) -> tuple[list[str], list[Finding]]:
    """The names that stay in the run without a record, and what is on one side only.

    The roster may list the benchmarks and the cash series, but need not.
    """
    listed = set(roster.known["strategy"].to_list())
    unlisted, absent = sorted(set(names) - listed), sorted(listed - {*names, *yardsticks})
    findings = [
        *_mismatches("not_in_data", absent, "in the roster but not in the data", unlisted or names),
        *_mismatches("not_in_roster", unlisted, "in the data but not in the roster", absent),
    ]
    added = with_defaults(roster.known).filter(
        pl.col("strategy").is_in(absent),
        (pl.col("status") == "retired") | (pl.col("held") > 0) | pl.col("pin").is_not_null(),
    )
    return added["strategy"].to_list(), findings


def _mismatches(kind: str, names: list[str], problem: str, others: list[str]) -> list[Finding]:
    """One finding for each name with a near match, and one for the rest together."""
    findings, rest = [], []
    spellings = {folded(other): other for other in others[:_MOST_COMPARED]}
    for name in names[:_MOST_MISMATCHES]:
        if near := difflib.get_close_matches(folded(name), spellings, 1, 0.5):
            hint = f"the nearest match is {quote(spellings[near[0]])}"
            findings.append(Finding(kind, f"{name} is {problem}; {hint}.", name))
        else:
            rest.append(name)
    rest += names[_MOST_MISMATCHES:]
    if len(rest) == 1:
        findings.append(Finding(kind, f"{rest[0]} is {problem}.", rest[0]))
    elif rest:
        findings.append(Finding(kind, f"{listing(rest, 10)} are {problem}."))
    return findings


def complete(
    roster: Roster | None, names: tuple[str, ...], start: date | str | None, benchmarks: list[str]
) -> tuple[pl.DataFrame, pl.Series]:
    """A row for each name, and whether anything says where its evidence starts."""
    frame, settled = _rows(roster, names, start)
    if not benchmarks:
        return frame, settled
    is_benchmark = frame["strategy"].is_in(benchmarks)
    return frame.with_columns(
        pl.when(~is_benchmark).then(pl.col("incubation_start", "excluded")),
        status=pl.when(is_benchmark).then(pl.lit("benchmark")).otherwise("status"),
    ), settled | is_benchmark


def _rows(
    roster: Roster | None, names: tuple[str, ...], start: date | str | None
) -> tuple[pl.DataFrame, pl.Series]:
    if roster is None:
        frame, settled = plain_roster(names), pl.repeat(start is not None, len(names), eager=True)
        if isinstance(start, date):
            frame = frame.with_columns(incubation_start=start)
        return frame, settled
    row_of = {name: row for row, name in enumerate(roster.known["strategy"])}
    rows = pl.Series([row_of.get(name) for name in names], dtype=pl.UInt32)
    known = pl.DataFrame(column.gather(rows) for column in roster.known)
    frame = with_defaults(known.with_columns(strategy=pl.Series(names, dtype=pl.String)))
    if "held" in known.columns:
        frame = frame.with_columns(pl.col("held").fill_null(0.0))
    dated = rows.is_not_null() & ("incubation_start" in known.columns)
    settled = dated | (start is not None)
    if "incubation_start" in known.columns:
        blank = frame["incubation_start"].is_null() & known["start_word"].is_null()
        missing = blank & (dated | (start is None))
        frame = frame.with_columns(excluded=pl.when(missing).then(pl.lit(_NO_START)))
        dated &= known["start_word"].ne_missing("default")
        settled = dated | missing | (start is not None)
    if isinstance(start, date):
        frame = frame.with_columns(
            incubation_start=pl.when(dated).then("incubation_start").otherwise(start)
        )
    others = [roster.others[header].gather(rows) for header in sorted(roster.others.columns)]
    return frame.hstack(others), settled
