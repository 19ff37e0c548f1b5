"""`edgesieve diff`: what differs between two saved runs, and why."""

import argparse

from edgesieve.cli.options import add_settings, print_json, settings_from
from edgesieve.cli.terminal import table
from edgesieve.errors import InputError
from edgesieve.runs import snapshot
from edgesieve.runs.changes import VERBS, Changes, compare
from edgesieve.runs.folder import DAMAGE, find_run, list_runs
from edgesieve.runs.history import opening
from edgesieve.runs.since import result, results
from edgesieve.settings.operation import Operation
from edgesieve.text import percent, printable

REWRITES_SHOWN = 15


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", nargs="?", metavar="OLD", help="default: the run before NEW")
    parser.add_argument("new", nargs="?", metavar="NEW", help="default: the latest run")
    parser.add_argument("--json", action="store_true", help="print all the differences as JSON")
    add_settings(parser, Operation, inputs=False)


def run(arguments: argparse.Namespace) -> int:
    out = settings_from(arguments).out
    new = find_run(out, arguments.new)
    if not (name := arguments.old or new.manifest.previous):
        raise InputError(f"{out}: run {new.id} has no earlier run to compare with. Name two runs.")
    old = find_run(out, name)
    try:
        universe = snapshot.load(new)[0]
        changes = compare(old, new, universe)
        alarms = opening(new)[1]
    except DAMAGE:
        raise InputError(
            f"Run {old.id} or {new.id} is damaged. `edgesieve verify RUN` says how."
        ) from None
    earlier = [each for each in list_runs(out) if each.manifest.number < new.manifest.number]
    if not arguments.old:
        happened = results(earlier, universe, new.as_of)
    elif old.as_of < new.as_of and old.summary.unit == universe.unit:
        happened = [result(old, universe, new.as_of)]
    else:
        happened = []
    if arguments.json:
        first = {"results": [each.to_dict() for each in happened], "alarms": alarms}
        print_json(first | changes.to_dict())
    else:
        lines = [
            *(each.in_words for each in happened),
            *alarms,
            f"From run {old.id} to run {new.id}",
        ]
        print(*map(printable, lines), *_paragraphs(changes), sep="\n\n")
    return 0


def _paragraphs(changes: Changes) -> list[str]:
    found = ["\n".join(map(printable, [changes.in_words, *changes.causes]))]
    if moves := [
        [move.strategy, VERBS[move.kind], percent(move.before, 1), percent(move.after, 1), move.why]
        for move in changes.moves
    ]:
        found.append(table(["Strategy", "Change", "Before", "After", "Why"], moves, "<<>><"))
    if warning := changes.restatements_in_words:
        rows = [
            [r.strategy, *(f"{n:,}" for n in (r.changed, r.removed, r.inserted)), str(r.first)]
            for r in changes.restatements[:REWRITES_SHOWN]
        ]
        header = ["Strategy", "Changed", "Removed", "Inserted", "First"]
        more = len(changes.restatements) - len(rows)
        rest = f"\n... and {more:,} more; --json lists them all" * (more > 0)
        found += [warning, table(header, rows, "<>>><") + rest]
    return found
