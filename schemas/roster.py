"""The roster, as every stage after reading sees it."""

import polars as pl

STATUSES = ("candidate", "retired", "benchmark")
# Columns of the user's that are not named here follow these: numbers among them are parameters.
COLUMNS: dict[str, pl.DataType] = {
    "strategy": pl.String(),
    "status": pl.String(),  # one of STATUSES; never null
    "incubation_start": pl.Date(),
    "group": pl.String(),
    "symbol": pl.String(),
    "margin": pl.Float64(),  # money for one unit
    "step": pl.Float64(),  # the smallest size; never null, 1 by default
    "held": pl.Float64(),  # units for P&L data, a share of capital for returns; null if not given
    "pin": pl.Float64(),  # hold exactly this size, in the same terms as `held`
    "cap": pl.Float64(),  # hold at most this size
    "ban": pl.Boolean(),  # never null
    "reason": pl.String(),  # the user's reason for a pin, cap or ban
    "label": pl.String(),  # a short name for reports
    "record_size": pl.Float64(),  # contracts that the record was traded with; it is divided by them
    "cost_per_year": pl.Float64(),  # in place of the setting
    "cost_per_trade": pl.Float64(),
    "excluded": pl.String(),  # set by the reader: why the record cannot be evidence, a sentence
}


def plain_roster(names: tuple[str, ...]) -> pl.DataFrame:
    """The roster of strategies about which the user said nothing."""
    defaults = {"status": "candidate", "step": 1.0, "ban": False}
    return pl.DataFrame({"strategy": names}, schema={"strategy": pl.String}).with_columns(
        pl.lit(defaults.get(name), dtype).alias(name)
        for name, dtype in COLUMNS.items()
        if name != "strategy"
    )
