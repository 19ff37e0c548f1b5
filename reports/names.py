"""Short names that still tell the strategies apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from edgesieve.reports.formats import ELLIPSIS, day, shorten
from edgesieve.text import printable

WIDTH = 36
SHORTEST_QUOTED = 8  # a shorter name may be an ordinary word or figure of a sentence
_DATE = re.compile(r"(?<![\w/-])\d{4}-\d\d-\d\d(?![\w/-]|\.\w)")
_WORDS = re.compile(r"[^ _]+[ _]*|[ _]+")
_PIECES = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[\d.]+|.)[\W_]*")


class ShortNames:
    """One short name for each strategy: its label, or its name less what the others have too."""

    def __init__(self, names: Iterable[str], labels: Mapping[str, str] | None = None) -> None:
        given = {name: (labels or {}).get(name) or name for name in names}
        short = _abridge_all(sorted(set(given.values())))
        self._short = {name: short[text] for name, text in given.items()}
        self._all = "\n".join(given)
        changed = (name for name, text in self._short.items() if text != name)
        self._quoted = sorted((name for name in changed if len(name) >= SHORTEST_QUOTED), key=len)

    def __call__(self, name: str) -> str:
        return self._short.get(name) or printable(name)

    def within(self, sentence: str) -> str:
        """The sentence, with its names made short and its dates written as the report's are."""
        sentence = _DATE.sub(self._day, sentence)
        found = [re.escape(name) for name in reversed(self._quoted) if name in sentence]
        if not found:
            return sentence
        return re.sub(rf"(?<!\w)(?:{'|'.join(found)})(?!\w)", lambda hit: self(hit[0]), sentence)

    def _day(self, hit: re.Match[str]) -> str:
        """What is part of a name, or no real date, stays as it is."""
        with suppress(ValueError):
            if hit[0] not in self._all:
                return day(hit[0])
        return hit[0]


def _abridge_all(names: list[str]) -> dict[str, str]:
    """Names that come out alike try again: first keeping what differs, then in finer pieces."""
    short = {name: name for name in names if len(name) <= WIDTH and name.isprintable()}
    groups = [[name for name in names if name not in short]]
    for pattern in (_WORDS, _WORDS, _PIECES, _PIECES):
        parts = {name: pattern.findall(printable(name)) for group in groups for name in group}
        frequency = Counter(part for own in parts.values() for part in set(own))
        alike = defaultdict(list)
        for group in filter(None, groups):
            shared = set.intersection(*(set(parts[name]) for name in group))
            for name in group:
                alike[_abridge(parts[name], shared, frequency)].append(name)
        taken = set(short.values())
        short |= {own[0]: text for text, own in alike.items() if not own[1:] and text not in taken}
        groups = [group for group in alike.values() if group[0] not in short]
    rest = (name for group in groups for name in group)
    return short | {name: f"{shorten(name, WIDTH - 6)} #{n}" for n, name in enumerate(rest, 1)}


def _abridge(parts: list[str], shared: set[str], frequency: Counter[str]) -> str:
    """Drops what is shared, then the commonest parts, from the end. The first goes last."""
    order = sorted(
        range(len(parts)),
        key=lambda at: (parts[at] not in shared, at == 0, -frequency[parts[at]], -at),
    )
    kept, text = list(parts), "".join(parts)
    for at in order[:-1]:
        if len(text) <= WIDTH:
            break
        kept[at] = "\0"
        text = re.sub("[ _]*\0+", ELLIPSIS, "".join(kept))
    if kept[0] == "\0":  # what room is left goes to the name's start
        text = parts[0].rstrip(" _")[: max(WIDTH - len(text), 0)] + text
    return shorten(text, WIDTH)
