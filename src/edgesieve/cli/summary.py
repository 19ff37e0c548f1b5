"""A selection as terminal text."""

from collections.abc import Sequence

from edgesieve.cli.terminal import table
from edgesieve.result import Selection
from edgesieve.text import count, number, percent, printable

ROWS, WARNINGS = 25, 8
SIZES = {"units": "Units", "amount": "Amount"}
TRADES = ("strategy", "current", "target", "change", "reason")
FIGURES = {
    "sharpe": "Sharpe",
    "expected_sharpe": "Expected",
    "dsr": "DSR",
    "haircut_sharpe": "Haircut",
    "stability": "Stability",
    "score": "Score",
}


def summary(selection: Selection, rows: int = ROWS, opening: Sequence[str] | None = None) -> str:
    """The decision, then the holdings and the best of the rest, up to `rows` in all.

    A saved run knows more than the selection does, so its `opening` replaces the alarms.
    """
    everyone, warnings = selection.strategies, selection.warnings
    alarms = [f"Alarm: {finding.message}" for finding in warnings if finding.kind == "past_cut"]
    warnings = tuple(finding for finding in warnings if finding.kind != "past_cut")
    shown = everyone.head(max(rows, len(selection.holdings)))
    sized = {name: title for name, title in SIZES.items() if everyone[name].is_not_null().any()}
    figures = sized | FIGURES
    if selection.basis.benchmarks:
        figures |= {"sharpe": "IR", "alpha": "Alpha", "beta": "Beta"}
    cells = [
        [row["strategy"], row["tier"], percent(row["weight"], 1)]
        + [
            percent(row[column], 1)
            if column == "alpha" and selection.unit == "return"
            else number(row[column])
            for column in figures
        ]
        + [row["reason"]]
        for row in shown.iter_rows(named=True)
    ]
    header = ["Strategy", "Tier", "Weight", *figures.values(), "Reason"]
    lines = [
        *(f"{printable(line)}\n" for line in (alarms if opening is None else opening)),
        f"As of {selection.as_of}: {count(len(everyone), 'strategy', 'strategies')}, "
        f"{count(selection.trials, 'trial')}. Verdict: {selection.verdict}.",
        selection.headline,
        selection.forecast_in_words,
        selection.exposure_in_words and printable(selection.exposure_in_words),
        printable(selection.basis_in_words),
        selection.pbo_in_words,
        selection.wider_in_words,
        selection.books.in_words if selection.sizing.holdings_given else None,
        "\n" + table(header, cells, f"<<>{'>' * len(figures)}<") if cells else None,
        f"... and {len(everyone) - len(shown):,} more" if 0 < len(shown) < len(everyone) else None,
        _trades(selection) if selection.sizing.holdings_given else None,
        *(f"Warning: {printable(finding.message)}" for finding in warnings[:WARNINGS]),
        f"... and {count(len(warnings) - WARNINGS, 'more warning')}"
        if warnings[WARNINGS:]
        else None,
    ]
    return "\n".join(filter(None, lines))


def _trades(selection: Selection) -> str | None:
    cells = [
        [name, *(selection.sizing.show(size) for size in sizes), reason]
        for name, *sizes, reason in selection.trades.select(TRADES).rows()
    ]
    header = ["Trades", "Current", "Target", "Change", "Reason"]
    return "\n" + table(header, cells, "<>>><") if cells else None
