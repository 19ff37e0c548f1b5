"""Settings that the data or the roster contradict."""

import polars as pl

from edgesieve.errors import InputError
from edgesieve.portfolio.constraints import BASKETS, terms_of
from edgesieve.settings.limits import Limits
from edgesieve.text import listing, printable
from edgesieve.universe import Universe


def check_limits(universe: Universe, limits: Limits) -> None:
    """Refuse a limit that could not be kept track of. Tight limits are no fault: cash fits all."""
    roster = universe.roster
    faults = [
        f"`{setting}` is set, but the roster gives no strategy a `{column}`. Fill in that column, "
        "or remove the setting."
        for setting, column in BASKETS.items()
        if getattr(limits, setting) and roster[column].is_null().all()
    ]
    if limits.max_margin and universe.unit == "return":
        faults.append(
            "`max_margin` needs money P&L per contract, but the data's `unit` is returns, which "
            "have no contracts to post margin on. Remove `max_margin`, or correct `unit`."
        )
    if terms_of(universe.unit, limits) == "contracts":
        faults += _contract_faults(roster, limits)
    if faults:
        raise InputError("\n".join(map(printable, faults)))


def _contract_faults(roster: pl.DataFrame, limits: Limits) -> list[str]:
    steps = pl.col("pin") / pl.col("step")
    uneven = roster.filter((steps - steps.round()).abs() > 1e-6).select("strategy", "pin", "step")
    faults = [
        f"The roster's `pin` of {pin:g} for {name} is not a multiple of its `step` of {step:g}. "
        "Change one of them."
        for name, pin, step in uneven.head(10).rows()
    ]
    unknown = roster.filter(pl.col("margin").is_null())
    if len(unknown) < len(roster):
        kept = (pl.col("status") != "retired") & ~pl.col("ban")
        unknown = unknown.filter(kept, pl.coalesce("pin", "held") > 0)
    if limits.max_margin and len(unknown):
        faults.append(
            "`max_margin` is set, but the roster gives no `margin` for "
            f"{listing(unknown['strategy'].to_list())}. Fill it in, or remove the setting."
        )
    return faults
