"""The warnings about the data."""

from collections import defaultdict

from edgesieve.result import Selection
from edgesieve.universe import Finding

TITLE = "Warnings"


def groups(selection: Selection, without: tuple[str, ...] = ()) -> list[list[Finding]]:
    """By kind, so that 400 stale files do not hide one duplicate.

    Those about a holding or the whole input come first. A frozen holding's warning says that
    it is stale, so the other is left out.
    """
    kinds, pressing = defaultdict(list), {None, *selection.holdings["strategy"]}
    for finding in sorted(selection.warnings, key=lambda finding: finding.strategy not in pressing):
        if finding.kind != "stale" or finding.strategy not in selection.sizing.frozen:
            kinds[finding.kind].append(finding)
    return [group for kind, group in kinds.items() if kind not in without]
