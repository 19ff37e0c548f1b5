from dataclasses import replace

import pytest

from edgesieve.forecast.questions import Advice, unearned
from edgesieve.scoring.screen import screen
from edgesieve.settings import Settings
from edgesieve.universe import Basis
from tests.portfolio.books import exact
from tests.portfolio.by_hand import universe


@pytest.mark.parametrize(
    ("given", "other", "lowered"),
    [
        (("strong", 0.4), ("weak", 0.4), True),
        (("weak", 0.4), ("strong", 0.4), False),
        (("weak", 0.7), ("weak", 0.5), True),
        (("weak", 0.7), ("weak", 0.51), False),
    ],
)
def test_advice_is_lowered_by_a_lower_verdict_or_by_twenty_points(given, other, lowered):
    assert Advice(*given).is_lowered_to(Advice(*other)) == lowered


@pytest.mark.parametrize(
    ("unit", "cash_rate", "doubted"),
    [("return", None, True), ("return", 0.02, False), ("pnl", None, False)],
)
def test_interest_is_in_doubt_only_in_returns_that_no_cash_was_taken_off(unit, cash_rate, doubted):
    records = replace(universe(exact([1], 0.1), unit), basis=Basis(cash_rate=cash_rate))
    doubts = unearned(records, screen(records, records.values, 1), None, Settings())
    assert ("risk_free" in doubts) == doubted
