"""Account numbers and account holders' names, which no report and no run folder may show.

Nothing is read from the cells that hold them. What remains is the name of the file.
"""

import html
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from edgesieve.ingest.grid import Rows

# Interactive Brokers' IDs, and the login in the name that MetaTrader gives a report.
_NUMBER = re.compile(
    r"((?<![^\W_])(?:D?U(?=\d{6})|D?F(?=\d{7}))|(?i:Report(?:History|Tester|Optimizer)[-_ ]?))"
    r"(\d{5,})"
)
# In the first rows of an export, with a bar between cells.
_STATED_NUMBER = re.compile(
    r"(?:Account:|A/C No:)[ |]*(\d{5,})|\|(\d{5,}) \([A-Z]{3}|(?<![^|\n])D?[UF](\d{6,})\b"
)
_STATED_NAME = re.compile(
    r"(?:\bName:[ |]*|Account Information\|Data\|Name\||Introduction\|Data\||\|name=\|)([^|\n]+)"
    r"|\|([^|\n]+)\n[^|\n]+\|\d{5,} \([A-Z]{3}"  # above the account, in any language
)
_BARS = str.maketrans(',;\t"', "||||")
_TOP_BYTES, _TOP_ROWS = 12_000, 20
_DIGITS_SHOWN = 3


def identities(start: bytes | Rows) -> list[str]:
    """The account numbers at the top of a text or a sheet and, with one, its holder's name."""
    if isinstance(start, bytes):
        text = start[:_TOP_BYTES].decode(json.detect_encoding(start[:4]), "ignore")
        if text.lstrip().startswith("<") and "<Flex" not in text:
            lines = " ".join(text.split()).replace("<tr", "\n<")
            text = html.unescape(re.sub("<[^<>]*>", "|", lines))
        else:
            text = text.translate(_BARS)
        start = [line.split("|") for line in text.split("\n")[:_TOP_ROWS]]
    rows = ("|".join(filter(None, map(str.strip, row))) for row in start[:_TOP_ROWS])
    top = "\n".join(filter(None, rows))
    numbers = _STATED_NUMBER.findall(top)
    names = _STATED_NAME.findall(top) if numbers else []
    return list(dict.fromkeys("".join(groups).strip() for groups in numbers + names))


def masked(text: str, private: Iterable[str] = ()) -> str:
    """With only the last digits of an account's number, and the initials of its holder."""
    for identity in private:
        words = re.findall(r"[^\W\d_]+", identity)
        if re.fullmatch(r"\d{5,}", identity):
            text = re.sub(rf"(?<!\d){identity}(?!\d)", _last_digits(identity), text)
        elif len(words) > 1:
            word = f"(?:{'|'.join(words)})"
            name = rf"(?i)(?<![^\W\d_]){word}(?:[ _.,-]*{word})+(?![^\W\d_])"
            text = re.sub(name, "".join(each[0] for each in words).upper(), text)
    return _NUMBER.sub(lambda match: match[1] + _last_digits(match[2]), text)


def without_accounts(settings: dict[str, Any], renamed: Mapping[str, str]) -> dict[str, Any]:
    """The settings as a run stores them. `renamed` has the names that reading gave to files."""

    def shown(path: str) -> str:
        for old, new in renamed.items():
            path = path.replace(old, new)
        return masked(path)

    files = {shown(pattern): given for pattern, given in settings["files"].items()}
    return settings | {"inputs": [*map(shown, settings["inputs"])], "files": files}


def _last_digits(number: str) -> str:
    return number[-_DIGITS_SHOWN:].rjust(len(number), "x")
