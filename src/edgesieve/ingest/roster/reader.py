"""From the user's sheet or frame to a validated roster."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from edgesieve.ingest.faults import Faults, quote
from edgesieve.ingest.formats.sheet import Sheet, read_sheet
from edgesieve.ingest.formats.table import name_of
from edgesieve.ingest.parsing.words import TOTALS, folded, key
from edgesieve.ingest.roster.headers import KNOWN, NAMES, interpret_headers
from edgesieve.ingest.roster.statuses import interpret_statuses
from edgesieve.schemas.roster import COLUMNS, plain_roster
from edgesieve.settings.reading import Format, Reading
from edgesieve.text import listing, printable
from edgesieve.universe import Finding, Source

_YES, _NO = ["true", "yes", "y", "x", "1", "wahr"], ["false", "no", "n", "0", "falsch"]
_CONTINUOUS = re.compile(r"^@|\.d$")  # TradeStation's @ES and @ES.D are both ES


@dataclass(frozen=True)
class Roster:
    """`known` has those of COLUMNS that the user gave.

    Beside `incubation_start` it has `start_word`: all or default, where the cell says so.
    """

    known: pl.DataFrame
    others: pl.DataFrame  # the user's own columns, by their headers as written
    origin: str
    source: Source | None = None
    ignored: tuple[str, ...] = ()  # records that are no strategies of the user's
    findings: tuple[Finding, ...] = ()

    def named(self, status: str) -> list[str]:
        return with_defaults(self.known).filter(status=status)["strategy"].to_list()

    def figures(self, column: str) -> dict[str, float]:
        """By strategy, where the cell is filled."""
        if column not in self.known:
            return {}
        return dict(self.known.select("strategy", column).drop_nulls().iter_rows())


def read_roster(source: Any, settings: Reading) -> Roster:
    given: Format = Format(date_order=settings.date_order, decimal_mark=settings.decimal_mark)
    if settings.roster is not None and source is settings.roster:
        given = settings.for_file(settings.roster)
    expected = (*KNOWN, *map(key, settings.roster_columns))
    sheet = read_sheet(_named(source, settings), expected, given, label="the roster")
    sheet, own = interpret_headers(sheet, settings)
    sheet = _strategies_only(sheet, own)
    faults, columns = Faults(), [sheet.text("strategy")]
    for column in sheet.columns:
        if column in COLUMNS and column != "strategy":
            with faults.gather():
                columns += _typed(sheet, column, settings)
    known = pl.DataFrame(columns)
    if settings.incubation_start and "start_word" in known and _is_unfilled(known):
        known = known.drop("incubation_start", "start_word")
    known, ignored, findings = _by_status(known, sheet)
    faults += _broken_rules(known, sheet)
    faults.stop()
    others = pl.DataFrame(
        (sheet.numbers(c) if sheet.is_numeric(c) else sheet.text(c)).alias(_own_header(sheet, c))
        for c in own
    )
    roster = Roster(
        known.filter(~ignored),
        others.filter(~ignored) if own else others,
        sheet.origin,
        Source(str(source), sheet.sha256) if sheet.sha256 else None,
        tuple(known["strategy"].filter(ignored)),
        tuple(findings),
    )
    return _without_shared_labels(roster)


def _named(source: Any, settings: Reading) -> Any:
    """A frame may be keyed as the data's columns are: by its index, and by tuples."""
    mapped = [key(h) for h, name in settings.roster_columns.items() if name == "strategy"]

    def names_in(headers: Any) -> list[Any]:
        return [header for header in headers if key(str(header)) in (mapped or NAMES)]

    if isinstance(source, pl.DataFrame):
        nested = [h for h in names_in(source.columns) if source[h].dtype.is_nested()]
        for header in nested:
            labels = (
                c and tuple(c.values() if isinstance(c, dict) else c)
                for c in source[header].to_list()
            )
            source = source.with_columns(pl.Series(header, [c and name_of(c) for c in labels]))
    elif hasattr(source, "iloc"):
        source = source.to_frame() if source.ndim == 1 else source.copy()
        for header in (found := names_in(source.columns)):
            source[header] = [name_of(c) if isinstance(c, tuple) else c for c in source[header]]
        index = source.index
        counts_rows = type(index).__name__ == "RangeIndex" and index.name is None
        if not found and not counts_rows and (index.nlevels > 1 or not names_in(index.names)):
            source["strategy"] = [name_of(label) for label in index]
    return source


def _strategies_only(sheet: Sheet, own: list[str]) -> Sheet:
    """Without a last row of totals, and rows that only the sheet's numbering reaches."""
    names = sheet.text("strategy")
    keep = np.array(names.is_not_null())
    if not keep.all():
        for column in sheet.columns:
            keep |= sheet.words(column).is_not_null().to_numpy() & (column not in own)
    if keep.sum() > 1:
        last = int(np.flatnonzero(keep)[-1])
        stated = [c for c in ("status", "incubation_start", "group") if c in sheet.columns]
        is_total = names[last] is None or TOTALS.fullmatch(names[last].rstrip(":"))
        if is_total and len(sheet.columns) > 1 and (stated or names[last] is not None):
            cells = [sheet.text(column)[last] for column in stated]
            keep[last] = any(cell and not TOTALS.fullmatch(cell.rstrip(":")) for cell in cells)
    return sheet.where(keep)


def _own_header(sheet: Sheet, column: str) -> str:
    header = sheet.headers[column]
    return f"{header} (own)" if header in COLUMNS else header


def _typed(sheet: Sheet, column: str, settings: Reading) -> list[pl.Series]:
    if COLUMNS[column] == pl.Float64:
        return [sheet.numbers(column)]
    if column == "status":
        return [interpret_statuses(sheet, settings.roster_statuses)]
    text = sheet.words(column)
    word = text.str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    if column == "incubation_start":
        worded = word.is_in(["all", "default"]).fill_null(False)
        dates = pl.Series(column, [None] * len(sheet), pl.Date)
        dates = dates.scatter((~worded).arg_true(), sheet.where(~worded.to_numpy()).dates(column))
        return [dates, word.set(~worded, None).alias("start_word")]
    if column == "ban":
        sheet.refuse(column, ~word.is_in(_YES + _NO).fill_null(True).to_numpy(), "yes or no")
        return [word.is_in(_YES)]
    return [one_spelling(text) if column in ("group", "symbol") else text]


def one_spelling(text: pl.Series) -> pl.Series:
    """`Index` and `index` must share one limit."""

    def plain(spelling: str) -> str:
        return _CONTINUOUS.sub("", folded(spelling)) if text.name == "symbol" else folded(spelling)

    def oddness(spelling: str) -> tuple[int, bool, bool, str]:
        return len(spelling), spelling.isupper(), spelling.islower(), spelling

    spellings = sorted(text.drop_nulls().unique(), key=oddness, reverse=True)
    usual = {plain(spelling): spelling for spelling in spellings}
    return text.replace({s: usual[plain(s)] for s in spellings}) if spellings else text


def _is_unfilled(known: pl.DataFrame) -> bool:
    """Whether `incubation_start` is as `edgesieve init` left it."""
    stated = known["incubation_start"].is_not_null() | known["start_word"].eq_missing("all")
    return not stated.any()


def _by_status(known: pl.DataFrame, sheet: Sheet) -> tuple[pl.DataFrame, pl.Series, list[Finding]]:
    """The roster with our three statuses, and the rows to leave out.

    Beside a status of live, a sheet's `Contracts` is often filled for every strategy, with the size
    at which it would be traded. Only the live ones hold theirs.
    """
    if "status" not in known:
        return known, pl.repeat(False, len(known), eager=True), []
    live, ignored = (known["status"].eq_missing(meaning) for meaning in ("live", "ignore"))
    findings = []
    if "held" in known and live.any() and not re.search("held|current", key(sheet.headers["held"])):
        sized = known.filter(~live, ~ignored, pl.col("held") > 0)
        if idle := sized["strategy"].drop_nulls().to_list():
            message = (
                f"{quote(sheet.headers['held'])} counts as held only where the roster's status is "
                f"live, so none is held of {listing(idle)}."
            )
            findings.append(Finding("not_live", message))
        known = known.with_columns(held=pl.when(live).then("held"))
    ours = pl.col("status").replace({"live": "candidate", "ignore": "candidate"})
    return known.with_columns(ours), ignored, findings


def _without_shared_labels(roster: Roster) -> Roster:
    """A report must not show two strategies under one name."""
    if "label" not in roster.known:
        return roster
    label, name = pl.col("label"), pl.col("strategy")
    shared = label.is_duplicated() | (label.is_in(name.implode()) & (label != name))
    labels = roster.known.filter(shared)["label"].drop_nulls().unique().sort().to_list()
    if not labels:
        return roster
    message = f"A label is not shown where it fits several strategies: {listing(labels)}."
    known = roster.known.with_columns(label=pl.when(~shared).then(label))
    return replace(roster, known=known, findings=(*roster.findings, Finding("label", message)))


def with_defaults(known: pl.DataFrame) -> pl.DataFrame:
    """Every one of COLUMNS, and no other."""
    plain = plain_roster(("",) * len(known))
    columns = [known[c.name].fill_null(c) if c.name in known.columns else c for c in plain[:, 1:]]
    return pl.DataFrame([known["strategy"], *columns])


def _broken_rules(known: pl.DataFrame, sheet: Sheet) -> list[str]:
    from edgesieve.schemas.inputs import failures
    from edgesieve.schemas.roster_rules import ROSTER

    frame, lines = with_defaults(known), []
    for row, column, message in failures(ROSTER, frame):
        place = f"{sheet.origin}, row {sheet.rows[row]}, {frame['strategy'][row] or ''}"
        problem = message.format(value=quote(frame[column][row]))
        lines.append(f"{printable(place).rstrip(', ')}: {problem}")
    return lines
