import polars as pl
import pytest

from edgesieve.portfolio.reasons import with_tiers

ROW = {
    "status": "candidate",
    "score": 0.5,
    "sharpe": 1.0,
    "weight": 0.0,
    "mix": 0.0,
    "dsr": 0.0,
    "stability": 0.0,
    "edge_probability": 0.0,
    "ended_probability": 0.0,
}


@pytest.mark.parametrize(
    ("row", "tier"),
    [
        ({"weight": 0.1, "dsr": 0.8, "stability": 0.7}, "core"),
        ({"weight": 0.1, "dsr": 0.79, "stability": 1.0}, "satellite"),
        ({"weight": 0.1, "dsr": 1.0, "stability": 0.69}, "satellite"),
        ({"dsr": 1.0, "stability": 1.0}, "watch"),
        ({"stability": 0.3}, "watch"),
        ({"edge_probability": 0.5}, "watch"),
        ({"mix": 0.1}, "watch"),
        ({"stability": 0.29, "edge_probability": 0.49}, "rejected"),
        ({"stability": 1.0, "sharpe": 0.0}, "rejected"),
        ({"stability": 1.0, "ended_probability": 0.5}, "rejected"),
        ({"stability": 1.0, "status": "retired"}, "rejected"),
        ({"weight": 0.1, "score": None}, "excluded"),
    ],
)
def test_tiers(row, tier):
    assert with_tiers(pl.DataFrame([ROW | row]))["tier"].item() == tier
