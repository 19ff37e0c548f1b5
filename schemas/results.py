"""The tables that a selection must produce before anybody sees it: scores, weights and trades.

Each rule is a Polars expression that every row must meet; a null meets it. A table's rules run as
one Pandera check, since a replay validates hundreds of results and each check has a fixed cost.
"""

import pandera.polars as pa
import polars as pl

TIERS = ("core", "satellite", "watch", "rejected", "excluded")
ACTIONS = ("Open", "Add", "Hold", "Reduce", "Close")
SLACK = 1e-9

_SHARES = pl.col("score", "psr", "dsr", "stability", "edge_probability", "mix")
_weight, _change = pl.col("weight"), pl.col("change")

SCORE_RULES = {
    "each strategy appears once": pl.col("strategy").is_first_distinct(),
    "ratios are finite": pl.all_horizontal(
        pl.col("sharpe", "haircut_sharpe", "expected_sharpe").is_finite()
    ),
    "scores and probabilities are from 0 to 1": pl.all_horizontal(_SHARES.is_between(0, 1 + SLACK)),
    "the tier is known": pl.col("tier").is_in(TIERS),
    "only the excluded lack a score": pl.col("score").is_null() == (pl.col("tier") == "excluded"),
    "a cut level is a loss": pl.col("cut_level").is_finite() & (pl.col("cut_level") < 0),
}
WEIGHT_RULES = {
    "sizes are finite and never short": pl.all_horizontal(
        pl.col("weight", "units", "amount").is_between(0, float("inf"), closed="left")
    ),
    "the mix is whole or empty": pl.col("mix").sum().round(6).is_in([0.0, 1.0]),
    "what has a weight is not set aside": (_weight == 0)
    | ~pl.col("tier").is_in(["watch", "rejected"]),
}
TRADE_RULES = {
    "each strategy appears once": pl.col("strategy").is_first_distinct(),
    "sizes are finite and never short": pl.all_horizontal(
        pl.col("current", "target", "margin").is_between(0, float("inf"), closed="left")
    ),
    "a trade leads to its target": (pl.col("current") + _change).is_close(
        pl.col("target"), abs_tol=SLACK
    ),
    "the action is known": pl.col("action").is_in(ACTIONS),
}


def _schema(
    name: str, never_null: dict[str, type[pl.DataType]], rules: dict[str, pl.Expr]
) -> pa.DataFrameSchema:
    met = [rule.fill_null(True).all().alias(wording) for wording, rule in rules.items()]

    def check(data: pa.PolarsData) -> bool:
        results = data.lazyframe.collect().select(met).row(0, named=True)
        if broken := [wording for wording, holds in results.items() if not holds]:
            raise ValueError(f"the {name} break the rule that {'; that '.join(broken)}")
        return True

    columns = {column: pa.Column(dtype) for column, dtype in never_null.items()}
    return pa.DataFrameSchema(columns, pa.Check(check, name="rules"), name=name)


STRATEGIES = _schema(
    "scores and weights",
    {"strategy": pl.String, "tier": pl.String, "reason": pl.String, "weight": pl.Float64},
    SCORE_RULES | WEIGHT_RULES,
)
TRADES = _schema("trades", {"strategy": pl.String, "current": pl.Float64}, TRADE_RULES)
