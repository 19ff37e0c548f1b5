"""What the user's own rules, `min_months` and `quit_drawdown`, would have earned or cost."""

import numpy as np

from edgesieve.arrays import Floats
from edgesieve.errors import InputError
from edgesieve.settings import Settings
from edgesieve.text import listing, percent

OWN_RULES = ("min_months", "quit_drawdown")
WITHOUT, LABEL = "without_rules", "edgesieve, without your rules"


def without_rules(settings: Settings) -> Settings | None:
    """None if there are no rules to lift."""
    window = round(12 * (settings.replay_window or 0))
    if 0 < window < (settings.min_months or 0):
        raise InputError(
            f"`min_months` is {settings.min_months}, but `replay_window` shows each decision only "
            f"{window} months. Give a longer window, or none."
        )
    given = {name: None for name in OWN_RULES if getattr(settings, name)}
    return settings.model_copy(update=given) if given else None


def in_words(ruled: Floats, free: Floats, years: float, settings: Settings) -> str:
    """From the returns with and without the rules, both at constant risk."""
    names = listing([f"{n} = {getattr(settings, n):g}" for n in OWN_RULES if getattr(settings, n)])
    gap = ruled - free
    if np.allclose(gap, 0):
        return f"Your rules ({names}) would have changed nothing."
    gain, error = gap.sum() / years, gap.std() * np.sqrt(len(gap)) / years
    clear = (
        "which is more than luck explains" if abs(gain) > 2 * error else "which luck could explain"
    )
    return (
        f"Your rules ({names}) would have {'cost' if gain < 0 else 'earned'} "
        f"{percent(abs(gain), 1)} a year at constant risk, give or take {percent(error, 1)}, "
        f"{clear}."
    )
