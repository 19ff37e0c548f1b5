"""What a roster must satisfy once its cells have their types. Each rule carries its message."""

import pandera.polars as pa
import polars as pl

from edgesieve.schemas.roster import COLUMNS, STATUSES

_NAME = (
    "the name is blank or repeated. Give each strategy one row or, if the names are in another "
    'column, map its header to "strategy" under [roster_columns] in the settings.'
)


def _rule(holds: pl.Expr, message: str) -> pa.Check:
    """`{value}` in the message stands for the cell. A blank cell passes unless `holds` says no."""
    return pa.Check(
        lambda data: data.lazyframe.select(holds.fill_null(True)), error=message, ignore_na=False
    )


def _amount(name: str) -> pa.Check:
    return _rule(pl.col(name) >= 0, f"`{name}` is {{value}}. Give zero or more.")


def _size(name: str) -> pa.Check:
    return _rule(pl.col(name) > 0, f"`{name}` is {{value}}. Give a size above zero.")


_overridden = pl.col("pin").is_not_null() | pl.col("cap").is_not_null() | pl.col("ban")
_barred = pl.col("ban") | (pl.col("status") != "candidate")
_RULES = {
    "strategy": [_rule(pl.col("strategy").is_not_null() & pl.col("strategy").is_unique(), _NAME)],
    "status": [
        _rule(
            pl.col("status").is_in(STATUSES),
            "`status` is {value}. Give candidate, retired or benchmark.",
        )
    ],
    "step": [_size("step")],
    "record_size": [_size("record_size")],
    "pin": [
        _amount("pin"),
        _rule(
            pl.col("pin") <= pl.when(_barred).then(0).otherwise("cap"),
            "`pin` is {value}, which its cap, ban or status forbids. Remove one of them.",
        ),
    ],
    "reason": [
        _rule(
            ~_overridden | pl.col("reason").is_not_null(),
            "a pin, cap or ban needs a `reason`. Give one.",
        )
    ],
    **{
        name: [_amount(name)]
        for name in ("margin", "held", "cap", "cost_per_year", "cost_per_trade")
    },
}

ROSTER = pa.DataFrameSchema(
    {name: pa.Column(dtype, _RULES.get(name), nullable=True) for name, dtype in COLUMNS.items()},
    name="roster",
)
