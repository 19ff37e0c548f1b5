"""A result that breaks a rule never reaches the user."""

import polars as pl
import pytest
from pandera.errors import SchemaError

from edgesieve.schemas.results import STRATEGIES, TRADES


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("strategy", "twin", "appears once"),
        ("sharpe", float("nan"), "finite"),
        ("dsr", 1.01, "from 0 to 1"),
        ("tier", "gold", "tier is known"),
        ("tier", "rejected", "set aside"),
        ("score", None, "lack a score"),
        ("cut_level", 0.1, "is a loss"),
        ("weight", -0.1, "never short"),
        ("weight", float("inf"), "finite"),
        ("weight", None, "null"),
        ("mix", 0.5, "whole"),
    ],
)
def test_broken_scores_and_weights_are_refused(chosen, column, value, words):
    table = chosen.strategies
    with pytest.raises(SchemaError, match=words):
        STRATEGIES.validate(table.with_columns(pl.lit(value, table[column].dtype).alias(column)))


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [("change", 9.0, "leads to"), ("current", -1.0, "never short"), ("action", "Buy", "known")],
)
def test_broken_trades_are_refused(chosen, column, value, words):
    with pytest.raises(SchemaError, match=words):
        TRADES.validate(chosen.trades.with_columns(pl.lit(value).alias(column)))
