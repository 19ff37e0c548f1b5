"""A selection as terminal text."""

from edgesieve.cli.terminal import table
from edgesieve.result import Selection
from edgesieve.text import count, number, percent, printable

ROWS, WARNINGS = 25, 8
FIGURES = {
    "sharpe": "Sharpe",
    "expected_sharpe": "Expected",
    "dsr": "DSR",
    "haircut_sharpe": "Haircut",
    "stability": "Stability",
    "score": "Score",
}


def summary(selection: Selection, rows: int = ROWS) -> str:
    """The decision, then the holdings and the best of the rest, up to `rows` in all."""
    everyone, warnings = selection.strategies, selection.warnings
    shown = everyone.head(max(rows, len(selection.holdings)))
    figures = FIGURES if everyone["units"].is_null().all() else {"units": "Units"} | FIGURES
    cells = [
        [row["strategy"], row["tier"], percent(row["weight"], 1)]
        + [number(row[column]) for column in figures]
        + [row["reason"]]
        for row in shown.iter_rows(named=True)
    ]
    header = ["Strategy", "Tier", "Weight", *figures.values(), "Reason"]
    lines = [
        f"As of {selection.as_of}: {count(len(everyone), 'strategy', 'strategies')}, "
        f"{count(selection.trials, 'trial')}. Verdict: {selection.verdict}.",
        selection.headline,
        selection.forecast_in_words,
        selection.pbo_in_words,
        selection.wider_in_words,
        "\n" + table(header, cells, f"<<>{'>' * len(figures)}<") if cells else None,
        f"... and {len(everyone) - len(shown):,} more" if 0 < len(shown) < len(everyone) else None,
        *(f"Warning: {printable(finding.message)}" for finding in warnings[:WARNINGS]),
        f"... and {count(len(warnings) - WARNINGS, 'more warning')}"
        if warnings[WARNINGS:]
        else None,
    ]
    return "\n".join(filter(None, lines))
