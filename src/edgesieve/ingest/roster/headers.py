"""What each column of a user's own sheet means. Where that is not certain, the user is asked."""

import difflib
import json
import re
from collections.abc import Mapping

from edgesieve.errors import InputError
from edgesieve.ingest.faults import Faults, quote
from edgesieve.ingest.formats.sheet import Sheet
from edgesieve.ingest.parsing.dates import looks_like_date
from edgesieve.ingest.parsing.words import key
from edgesieve.ingest.roster.statuses import meaning_of
from edgesieve.schemas.roster import COLUMNS
from edgesieve.settings import Settings
from edgesieve.settings.reading import Reading

GIVEN = tuple(name for name in COLUMNS if name != "excluded")  # the columns that a user fills
_OWN, _IGNORED = "parameter", "ignore"
# Headers that can mean nothing else, in order of preference.
_SYNONYMS = {
    "strategy": "strategy_name name system_name system fund_name fund manager algo strategie",
    "status": "strategy_status current_status",
    "incubation_start": "incubation_start_date incubation_begin incubation_begin_date "
    "oos_begin_date oos_begin oos_start_date oos_start out_of_sample_start "
    "out_of_sample_start_date out_of_sample_begin_date",
    "group": "sector symbol_sector asset_class",
    "symbol": "ticker instrument market symbol_data1",
    "margin": "initial_overnight_margin overnight_margin initial_margin margin_per_contract",
    "held": "contracts_held current_contracts live_contracts current_position current_weight",
    "label": "short_name nickname",
}
# Headers that may mean one of ours. Ignoring them could drop a limit or a cost.
_DOUBTFUL = {
    "ban": r"banned|excluded?",
    "pin": r"pinned",
    "cap": r"capped|max_contracts",
    "held": r"holdings?|allocation|contracts|lots|quantity|qty|(no|num|number)_(of_)?contracts",
    "status": r"retired",
    "margin": r"(.+_)?margins?_(usd|eur|gbp|req.*)|(maint.*|day|exchange|required)_margin",
    "cost_per_year": r"(annual|yearly)_(costs?|fees?)",
    "cost_per_trade": r"costs?|commissions?|slippage",
    "incubation_start": r"incubation.*|start_date|live_date|live_since",
}
_COSTS = ("cost_per_year", "cost_per_trade")
_SIZE_OF_A_LIVE_ONE = re.compile(r"size|units|position(_size)?|weight")
_A_START = re.compile(r"start|begin|inception|since|oos|sample|launch|live|release|from")
_OFTEN_MISSPELT = (
    "incubation_start",
    "status",
    "margin",
    "record_size",
    "cost_per_year",
    "cost_per_trade",
)
_ROW_NUMBERS = re.compile(r"#|(strategy_|row_)?(no|nr|num|number|id)|row|unnamed_\d+")


def synonyms(name: str) -> tuple[str, ...]:
    return (name, *_SYNONYMS.get(name, "").split())


NAMES = synonyms("strategy")
KNOWN = tuple(header for name in GIVEN for header in synonyms(name))


def interpret_headers(sheet: Sheet, settings: Reading) -> tuple[Sheet, list[str]]:
    """The sheet with our names for the columns that we know, and the user's own columns."""
    stated = _stated(sheet, settings.roster_columns)
    ours = {column: name for column, name in stated.items() if name in GIVEN}
    rest = [column for column in sheet.columns if column not in stated]
    for name in GIVEN:
        if name not in ours.values() and (found := [h for h in synonyms(name) if h in rest]):
            ours[found[0]] = name
    column_of = {name: column for column, name in ours.items()}
    if "strategy" not in column_of:
        raise InputError(
            f"{sheet.origin}: no column is headed `strategy`. Add that header, or name the column "
            'under [roster_columns] in the settings: "Your header" = "strategy".'
        )
    has_live = "status" in column_of and any(
        meaning_of(status, settings.roster_statuses) == "live"
        for status in sheet.words(column_of["status"]).drop_nulls().unique()
    )
    if has_live and "held" not in column_of and "contracts" in rest:
        ours["contracts"] = "held"
    rest = [
        column
        for column in rest
        if column not in (*ours, *GIVEN)
        and not _ROW_NUMBERS.fullmatch(column)
        and not sheet.is_blank(column)
    ]
    absent = [name for name in GIVEN if name not in ours.values()]
    Faults(filter(None, (_question(sheet, column, absent, has_live) for column in rest))).stop()
    own = [*rest, *(column for column, name in stated.items() if name == _OWN)]
    # The user's own columns get keys that none of ours can have.
    return sheet.renamed(ours | {c: f"own {c}" for c in own}), [f"own {c}" for c in own]


def _stated(sheet: Sheet, mapping: Mapping[str, str]) -> dict[str, str]:
    stated: dict[str, str] = {}
    faults = Faults()
    for header, name in mapping.items():
        column, entry = key(header) or header, f"[roster_columns] {quote(header)}"
        if column not in sheet.columns:
            near = difflib.get_close_matches(header, sheet.headers.values(), 1)
            hint = f"Did you mean {quote(near[0])}?" if near else "Remove that line."
            faults.append(f"{entry}: {sheet.origin} has no such column. {hint}")
        elif name not in (*GIVEN, _OWN, _IGNORED):
            faults.append(
                f"{entry} is {quote(name)}. Give {', '.join(GIVEN)}, {_OWN} or {_IGNORED}."
            )
        elif name in GIVEN and name in stated.values():
            faults.append(f"{entry}: another column is `{name}` already. Keep one.")
        stated[column] = name
    faults.stop()
    return stated


def _question(sheet: Sheet, column: str, absent: list[str], has_live: bool) -> str | None:
    header = sheet.headers[column]
    place, line = f"{sheet.origin}: ", f"{json.dumps(header, ensure_ascii=False)} = "
    if column in Settings.model_fields:
        return (
            f"{place}the column {quote(header)} is named like the setting `{column}`, which a "
            "roster cannot give. Put that in the settings and remove the column or, if it is "
            f'something else, add {line}"{_OWN}" under [roster_columns] there.'
        )
    if not (name := _perhaps(sheet, column, absent, has_live)):
        return None
    if name == "held":
        return (
            f"{place}is the column {quote(header)} meant to be `held`, the size that you hold now, "
            "or `record_size`, the contracts that the record was traded with? Under "
            f'[roster_columns] in the settings, add {line}"held", "record_size" or "{_IGNORED}".'
        )
    if name.startswith("cost"):
        return (
            f"{place}is the column {quote(header)} meant to be `{name}`, a cost that the records "
            f'do not hold yet? Under [roster_columns] in the settings, add {line}"{name}" if so, '
            f'"{next(cost for cost in _COSTS if cost != name)}" if it is that, or "{_IGNORED}".'
        )
    return (
        f"{place}is the column {quote(header)} meant to be `{name}`? Under [roster_columns] in the "
        f'settings, add {line}"{name}" if so, or {line}"{_IGNORED}" if not.'
    )


def _perhaps(sheet: Sheet, column: str, absent: list[str], has_live: bool) -> str | None:
    """Which of our missing columns this one may be, by its header or its cells."""
    for name, pattern in _DOUBTFUL.items():
        if name in absent and re.fullmatch(pattern, column):
            return name
    if near := difflib.get_close_matches(column, set(absent) & set(_OFTEN_MISSPELT), 1, 0.82):
        return near[0]
    if "held" in absent and has_live and _SIZE_OF_A_LIVE_ONE.fullmatch(column):
        return "held"
    if "incubation_start" in absent and _A_START.search(column):
        cells = sheet.text(column).drop_nulls()
        if looks_like_date(cells[0]):
            return "incubation_start"
    if "status" in absent and not sheet.is_numeric(column):
        spellings = sheet.text(column).drop_nulls().unique(maintain_order=True).head(50)
        if any(meaning_of(cell, {}) in ("live", "retired") for cell in spellings):
            return "status"
    return None
