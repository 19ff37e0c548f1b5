"""The sizing section's sentences; its template reaches them as `draw.sizing`."""

import polars as pl

from edgesieve.portfolio.statement import Scenario, Sizing, Usage
from edgesieve.reports.formats import clip, money, shorten
from edgesieve.result import Selection
from edgesieve.text import count, listing, percent

CHANGES_ON_PAGE_ONE = 7
MEANINGS = {
    "max_positions": "Holdings",
    "max_correlation": "The closest pair",
    "max_weight": "One strategy",
    "max_group_weight": "One group",
    "max_symbol_weight": "One symbol",
    "cap": "The roster's cap",
    "evidence": "Capital that the verdict allows",
    "target_volatility": "Volatility: the deployed share of the target",
    "max_margin": "Margin, as a share of capital",
    "capital": "Margin, as a share of capital",
}


def changes(selection: Selection) -> str:
    sizing = selection.sizing
    moves = selection.trades.filter(pl.col("change") != 0)
    unsized = selection.trades["change"].null_count()
    if moves.is_empty():
        return "Sizes need contracts; nothing is to be closed." if unsized else "No trades."
    if not sizing.holdings_given:
        return f"Open {count(len(moves), 'position')}; no current holdings were given."
    words = [
        f"{shorten(name, 24)} ({sizing.show(current)} to {sizing.show(target)})"
        for name, current, target in moves.select("strategy", "current", "target").rows()
    ]
    turnover = f" Turnover is {percent(sizing.turnover)}." * (sizing.turnover is not None)
    return f"{listing(words, CHANGES_ON_PAGE_ONE)}.{turnover}"


def exposure(sizing: Sizing) -> str | None:
    """Volatility, margin and a bad month, where they can be given in capital's terms."""
    if sizing.volatility is None or not sizing.scenarios:
        return None
    usual, stressed = sizing.usual, sizing.stressed
    margin = ""
    if sizing.margin is not None:
        margin = (
            f"Margin used is {money(sizing.margin)}, {percent(sizing.margin_share)} of capital. "
        )
    return (
        f"{margin}Volatility is {percent(sizing.volatility, 1)} a year. One month in twenty, "
        f"expect to lose {loss(usual)} or more; {loss(stressed)} under stressed correlations."
    )


def loss(scenario: Scenario) -> str:
    amount = scenario.bad_month_money
    return percent(scenario.bad_month, 1) if amount is None else money(float(f"{amount:.3g}"))


def breaches(sizing: Sizing) -> str:
    words = [
        f"{clip(usage.label, 70)} at {usage.show(usage.used)} against {usage.show(usage.limit)}"
        for usage in sizing.breaches
    ]
    return f"Pinned or frozen holdings break {listing(words, 5)}. Nothing is added to those limits."


def frozen(sizing: Sizing) -> str:
    names = listing([shorten(name) for name in sizing.frozen], 4)
    return f"Held unchanged for want of a fresh, scorable record: {names}. Check the data."


def takeaway(sizing: Sizing) -> str:
    if sizing.breaches:
        return f"Pinned or frozen holdings break {count(len(sizing.breaches), 'limit')}."
    binding = list(dict.fromkeys(usage.setting for usage in sizing.binding))
    if not binding:
        return "Every limit holds, and none binds."
    names = ["the verdict" if setting == "evidence" else setting for setting in binding]
    return f"Every limit holds; {listing(names, 8)} {'binds' if len(names) == 1 else 'bind'}."


def limits(sizing: Sizing) -> list[Usage]:
    """Breaches first, then those that bind."""
    return sorted(sizing.limits, key=lambda usage: (not usage.breached, not usage.binds))
