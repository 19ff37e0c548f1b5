"""The table of strategies that a selection must produce before anybody sees it."""

import pandera.polars as pa
import polars as pl

TIERS = ("core", "satellite", "watch", "rejected", "excluded")
_SHARE = pa.Check.in_range(0.0, 1.0 + 1e-9)
_FINITE = pa.Check(lambda data: data.lazyframe.select(pl.col(data.key).is_finite()), name="finite")

STRATEGIES = pa.DataFrameSchema(
    {
        "strategy": pa.Column(pl.String),
        "sharpe": pa.Column(pl.Float64, _FINITE, nullable=True),
        "score": pa.Column(pl.Float64, _SHARE, nullable=True),
        "tier": pa.Column(pl.String, pa.Check.isin(TIERS)),
        "reason": pa.Column(pl.String),
        "weight": pa.Column(pl.Float64, _FINITE),
        "mix": pa.Column(pl.Float64, _SHARE),
    }
)
