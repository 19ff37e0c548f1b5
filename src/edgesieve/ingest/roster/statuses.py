"""What a user's own statuses mean."""

import json
import re
from collections.abc import Mapping

import polars as pl

from edgesieve.ingest.faults import Faults, quote
from edgesieve.ingest.formats.sheet import Sheet
from edgesieve.ingest.parsing.words import key

# Words that can mean nothing else. `Paused`, `On hold` and `Buy and hold` are asked about.
_MEANINGS = {
    "live": r"live|trading|live_trading|trading_live|real_money|(in_)?production|invested",
    "candidate": r"candidate|active|new|(in_|passed_)?incubation|incubating|passed|"
    r"paper(_trad(e|ed|ing))?|sim|demo|watch(ing|_?list)?|testing|forward_test(ing)?",
    "retired": r"retired|failed(_incubation|_live)?|dropped|discarded|rejected|dead|killed|"
    r"abandoned|archived|super[sc]eded|replaced|decommissioned|terminated",
    "benchmark": r"benchmark",
}


def meaning_of(status: str, mapping: Mapping[str, str]) -> str | None:
    """What the user's mapping says, or one of the meanings above; None if it is not certain."""
    for theirs, meaning in mapping.items():
        if (key(theirs) or theirs) == (key(status) or status):
            return meaning
    word = re.sub(r"^\d+_", "", key(status))  # as in `1 - Live`
    return next((name for name, words in _MEANINGS.items() if re.fullmatch(words, word)), None)


def interpret_statuses(sheet: Sheet, mapping: Mapping[str, str]) -> pl.Series:
    """Each row's meaning, null for a blank."""
    cells = sheet.words("status")
    spellings = cells.drop_nulls().unique(maintain_order=True)
    meanings = {status: meaning_of(status, mapping) for status in spellings}
    Faults(
        f"{sheet.origin}, row {sheet.rows[(cells == status).arg_true()[0]]}: what does the "
        f"`status` {quote(status)} mean? Under [roster_statuses] in the settings, add "
        f'{json.dumps(status, ensure_ascii=False)} = "candidate", "live" (held now), "retired", '
        '"benchmark" or "ignore" (no strategy of yours).'
        for status, meaning in meanings.items()
        if meaning is None
    ).stop()
    return cells.replace(meanings) if meanings else cells
