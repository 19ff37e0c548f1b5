"""The user's roster: read, validated, and matched with the data."""

import difflib
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from edgesieve.errors import InputError
from edgesieve.ingest.faults import Faults, quote
from edgesieve.ingest.formats.sheet import Sheet, read_sheet
from edgesieve.ingest.parsing.words import TOTALS, folded
from edgesieve.schemas.roster import COLUMNS, plain_roster
from edgesieve.settings.reading import Format, Reading
from edgesieve.text import listing, printable
from edgesieve.universe import Finding, Source

_NAME_HEADERS = ("strategy", "strategy_name", "name")
_YES, _NO = ["true", "yes", "y", "x", "1", "wahr"], ["false", "no", "n", "0", "falsch"]
# Headers that users write for one of ours.
_MEANT = {
    **dict.fromkeys(("start_date", "live_date", "live_since", "oos_start"), "incubation_start"),
    "banned": "ban",
    "pinned": "pin",
    "capped": "cap",
    "holding": "held",
    "retired": "status",
}
_MOST_MISMATCHES = 25  # that are reported one by one
_MOST_COMPARED = 5_000  # names, in the search for a near match
_REMEDIES = {
    "strategy": "the name is blank or repeated. Give each strategy one row.",
    "status": "`status` is {value}. Give candidate, retired or benchmark.",
    "step": "`step` is {value}. Give a size above zero.",
    "record_size": "`record_size` is {value}. Give a number of contracts above zero.",
    "reason": "a pin, cap or ban needs a `reason`. Give one.",
    "allowed": "`pin` is {value}, which its cap, ban or status forbids. Remove one of them.",
}
_NO_START = "The roster gives it no incubation start, so none of its record counts as evidence."


@dataclass(frozen=True)
class Roster:
    known: pl.DataFrame  # the user's columns among COLUMNS, and `all`: the whole record counts
    others: dict[str, pl.Series]  # by their headers as written
    source: Source | None
    origin: str

    def named(self, status: str) -> list[str]:
        rows = _with_defaults(self.known).filter(status=status)
        return rows["strategy"].to_list()

    def figures(self, column: str) -> dict[str, float]:
        """By strategy, where the cell is filled."""
        if column not in self.known:
            return {}
        return dict(self.known.select("strategy", column).drop_nulls().iter_rows())


def read_roster(source: Any, settings: Reading) -> Roster:
    given: Format = Format(date_order=settings.date_order, decimal_mark=settings.decimal_mark)
    if settings.roster is not None and source is settings.roster:
        given = settings.for_file(settings.roster)
    sheet = read_sheet(source, (*_NAME_HEADERS, *COLUMNS), given, label="the roster")
    name = next((header for header in _NAME_HEADERS if header in sheet.columns), None)
    if name is None:
        raise InputError(f"{sheet.origin}: no column is headed `strategy`. Add that header.")
    _refuse_misspelt_headers(sheet)
    sheet = _without_total(sheet, name)
    faults, columns = Faults(), [sheet.text(name).alias("strategy")]
    for column in sheet.columns:
        if column in COLUMNS and column != "strategy":
            with faults.gather():
                columns += _typed(sheet, column)
    known = pl.DataFrame(columns)
    if settings.incubation_start and "all" in known and _is_unfilled(known):
        known = known.drop("incubation_start", "all")
    faults += _validate(known, sheet)
    faults.stop()
    others = {
        sheet.headers[column]: sheet.numbers(column)
        if sheet.is_numeric(column)
        else sheet.text(column)
        for column in sheet.columns
        if column not in COLUMNS and column != name
    }
    return Roster(
        known, others, Source(str(source), sheet.sha256) if sheet.sha256 else None, sheet.origin
    )


def _is_unfilled(known: pl.DataFrame) -> bool:
    """Whether `incubation_start` is as blank as `edgesieve init` left it."""
    return known["incubation_start"].is_null().all() and not known["all"].any()


def _refuse_misspelt_headers(sheet: Sheet) -> None:
    """Taken for a column of the user's own, such a header would be silently ignored."""
    absent = [
        name for name in ("incubation_start", "status", "margin") if name not in sheet.columns
    ]
    for column in sheet.columns:
        near = difflib.get_close_matches(column, absent, 1, 0.82)
        if "incubation_start" in absent and column.startswith("incubation"):
            near = ["incubation_start"]
        if column in _MEANT and _MEANT[column] not in sheet.columns:
            near = [_MEANT[column]]
        if near or column == "excluded":
            raise InputError(
                f"{sheet.origin}: is the column {quote(sheet.headers[column])} meant to be "
                f"`{near[0] if near else 'ban'}`? Give it that name, or one less like it."
            )


def _without_total(sheet: Sheet, name: str) -> Sheet:
    keep = np.ones(len(sheet), bool)
    if len(sheet) > 1 and TOTALS.fullmatch((sheet.text(name)[-1] or "").rstrip(":")):
        stated = [c for c in ("status", "incubation_start", "group") if c in sheet.columns]
        keep[-1] = len(sheet.columns) == 1 or any(sheet.text(c)[-1] for c in stated)
    return sheet.where(keep)


def _typed(sheet: Sheet, column: str) -> list[pl.Series]:
    if COLUMNS[column] == pl.Float64:
        return [sheet.numbers(column)]
    text = sheet.text(column)
    word = text.str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    if column == "incubation_start":
        whole = word.eq_missing("all")
        dates = pl.Series(column, [None] * len(sheet), pl.Date)
        dates = dates.scatter((~whole).arg_true(), sheet.where(~whole.to_numpy()).dates(column))
        return [dates, whole.alias("all")]
    if column == "ban":
        sheet.refuse(column, ~word.is_in(_YES + _NO).fill_null(True).to_numpy(), "yes or no")
        return [word.is_in(_YES)]
    if column in ("group", "symbol"):  # `Index` and `index` must share one limit
        spellings = sorted(text.drop_nulls().unique(), key=_oddness, reverse=True)
        usual = {folded(spelling): spelling for spelling in spellings}
        return [pl.Series(column, [cell and usual[folded(cell)] for cell in text], pl.String)]
    return [word if column == "status" else text]


def _oddness(spelling: str) -> tuple[bool, bool, str]:
    return spelling.isupper(), spelling.islower(), spelling


def _with_defaults(known: pl.DataFrame) -> pl.DataFrame:
    plain = plain_roster(("",) * len(known))
    columns = [known[c.name].fill_null(c) if c.name in known.columns else c for c in plain[:, 1:]]
    return pl.DataFrame([known["strategy"], *columns])


def _validate(known: pl.DataFrame, sheet: Sheet) -> list[str]:
    from edgesieve.schemas import inputs

    frame = _with_defaults(known)
    lines = []
    for row, column, check in inputs.failures(inputs.Roster, frame):
        remedy = _REMEDIES.get(check) or _REMEDIES.get(
            column, "`{column}` is {value}. Give zero or more."
        )
        place = f"{sheet.origin}, row {sheet.rows[row]}, {frame['strategy'][row] or ''}"
        problem = remedy.format(column=column, value=quote(frame[column][row]))
        lines.append(f"{printable(place).rstrip(', ')}: {problem}")
    return lines


def match(
    roster: Roster, names: list[str], yardsticks: list[str]
) -> tuple[Roster, list[str], list[Finding]]:
    """The roster with the data's spelling of names, the names to add to the data, and findings.

    The roster may list the benchmarks and the cash series, but need not.
    """
    listed = roster.known["strategy"].to_list()
    unlisted = sorted(set(names) - set(listed))
    absent = sorted(set(listed) - {*names, *yardsticks, *roster.named("benchmark")})
    by_fold: dict[str, list[str]] = {}
    for name in unlisted + absent:
        by_fold.setdefault(folded(name), []).append(name)
    lone = set(unlisted)
    same = {
        g[1]: g[0] for g in by_fold.values() if len(g) == 2 and g[0] in lone and g[1] not in lone
    }
    findings = [
        Finding(
            "roster_spelling", f"The roster's {quote(theirs)} was taken to be {quote(ours)}.", ours
        )
        for theirs, ours in same.items()
    ]
    unlisted = sorted(lone - set(same.values()))
    absent = [name for name in absent if name not in same]
    findings += _mismatches(
        "not_in_data", absent, "in the roster but not in the data", unlisted or names
    )
    findings += _mismatches("not_in_roster", unlisted, "in the data but not in the roster", absent)

    known = roster.known.with_columns(pl.col("strategy").replace(same)) if same else roster.known
    added = _with_defaults(known).filter(
        pl.col("strategy").is_in(absent),
        (pl.col("status") == "retired") | (pl.col("held") > 0) | pl.col("pin").is_not_null(),
    )
    return replace(roster, known=known), added["strategy"].to_list(), findings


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
    frame = _with_defaults(known.with_columns(strategy=pl.Series(names, dtype=pl.String)))
    if "held" in known.columns:
        frame = frame.with_columns(pl.col("held").fill_null(0.0))
    dated = rows.is_not_null() & ("incubation_start" in known.columns)
    settled = dated | (start is not None)
    if "incubation_start" in known.columns:
        blank = frame["incubation_start"].is_null() & ~known["all"].fill_null(False)
        missing = blank & (dated | (start is None))
        frame = frame.with_columns(excluded=pl.when(missing).then(pl.lit(_NO_START)))
        settled |= missing
    if isinstance(start, date):
        frame = frame.with_columns(
            incubation_start=pl.when(dated).then("incubation_start").otherwise(start)
        )
    others = [cells.gather(rows).alias(header) for header, cells in sorted(roster.others.items())]
    return frame.hstack(others), settled
