"""The terms of page one, explained at its foot."""

import re

# The term, the pattern that finds it, and its meaning.
TERMS = (
    ("Sharpe ratio", "Sharpe", "a year's average gain over its volatility; 1 is good"),
    ("Information ratio", r"info(rmation|\.) ratio", "a year's alpha over that alpha's volatility"),
    ("Volatility", "volatilit|Sharpe|information ratio", "the usual swing of a year's result"),
    ("Alpha", "alpha|information ratio", "the gain that the benchmark does not explain"),
    ("Beta", r"betas?\b", "the move for each 1 that the benchmark moves"),
    ("Edge", "edge", "skill that will last, as against luck; it can end"),
    ("Trial", "trial", "any strategy that was tried, kept or not"),
    ("80% interval", "80% (interval|range)", "should hold the truth four times in five"),
    ("Drawdown", "drawdown", "the fall from the last peak"),
    ("Cut level", "cut level", "the drawdown at which to stop trading a strategy"),
    ("Correlation", "correlation", "how far two move together, from -1 to 1"),
    ("Mix", r"mix\b", "the strategies chosen, in their proportions"),
    ("Risk budget", "risk budget", "the volatility you allow; the reserve is left unused"),
    ("Deployed", "deployed", "put to work"),
    ("Margin", "margin", "what the broker holds against the contracts"),
    ("Backtest", "backtest", "the record from before a strategy's rules were fixed"),
    ("Incubation", "incubation", "the record since its rules were fixed"),
    ("Resamples", "resample", "the history, redrawn at random from its own pieces"),
    ("PBO", "PBO", "the probability of backtest overfitting"),
    ("DSR", "DSR", "the confidence that a record beats the best of luck"),
    ("Score", r"scores?\b", "the expected edge, less what four tests doubt, from 0 to 1"),
    ("Roster", "roster", "your list of strategies and holdings"),
    ("Pinned", r"pin(ned|s)\b", "held at a size that you fixed"),
    ("Frozen", "frozen", "left as it is, for want of fresh data"),
    ("Stale", "stale", "without recent data"),
)


def used_in(text: str) -> list[tuple[str, str]]:
    return [
        (term, meaning)
        for term, pattern, meaning in TERMS
        if re.search(rf"\b(?:{pattern})", text, re.IGNORECASE)
    ]
