import numpy as np
import pytest
from pytest import approx

from edgesieve.portfolio import candidates as module
from edgesieve.settings.limits import Limits
from tests.portfolio.by_hand import candidates


def places(found):
    return found.table["index"].to_list()


def test_a_lower_score_never_has_more_conviction():
    assert candidates([2, 0.8, 1.2, 0.5]).conviction == approx([2, 1, 1, 0.5])


def test_credible_takes_both_a_score_and_an_edge():
    found = candidates([1, 1, 0], score=[0.5, 0.0, 0.1])
    assert found.credible.tolist() == [True, False, False]


@pytest.mark.parametrize(("newcomer", "order"), [(1.25, [1, 0]), (1.35, [0, 1])])
def test_a_newcomer_goes_first_only_if_it_beats_the_holding_by_the_margin(newcomer, order):
    found = candidates([newcomer, 1], Limits(incumbent_margin=0.3), held=[0, 0.1])
    assert places(found) == order
    assert found.conviction.sum() == approx(newcomer + 1)
    assert found.conviction[0] >= found.conviction[1]


@pytest.mark.parametrize(
    ("roster", "eligible", "frozen", "forced"),
    [
        ({}, True, True, 0.2),
        ({"cap": 0.1}, True, True, 0.1),
        ({"cap": 0.3}, True, True, 0.2),
        ({"pin": 0.3}, True, False, 0.3),
        ({"cap": 0}, False, False, 0),
        ({"pin": 0}, False, False, 0),
        ({"ban": True}, False, False, 0),
        ({"status": "retired"}, False, False, 0),
    ],
)
def test_a_stale_holding_is_frozen_unless_the_roster_rules(roster, eligible, frozen, forced):
    found = candidates([1], stale=True, eligible=False, held=0.2, **roster)
    assert (found.eligible[0], found.frozen[0], found.forced[0]) == (eligible, frozen, forced)


def test_a_stale_record_that_is_not_held_is_neither_eligible_nor_frozen():
    found = candidates([1], stale=True, eligible=False, held=0)
    assert (found.eligible[0], found.frozen[0]) == (False, False)


def test_a_holding_without_a_record_is_frozen_at_the_median_volatility():
    found = candidates(
        [1, 1, 1, np.nan],
        eligible=[True, True, True, False],
        volatility=[0.1, 0.2, 0.6, np.nan],
        held=[0.1, 0, 0, 0.3],
    )
    assert found.forced.tolist() == [0, 0, 0, 0.3]
    assert found.volatility == approx([0.1, 0.2, 0.6, 0.2])


def test_the_shortlist_is_the_best_ideas_a_few_variants_and_all_that_is_held(monkeypatch):
    monkeypatch.setattr(module, "BEST_IDEAS", 3)
    monkeypatch.setattr(module, "BEST_VARIANTS", 1)
    given = {"cluster": [1, 1, 1, 2, 3, 4, 5, 6], "held": [0] * 7 + [0.1]}
    for positions, kept in {1: [0, 1, 3, 4, 7], 2: [0, 1, 3, 4, 5, 7]}.items():
        assert places(candidates([1] * 8, Limits(max_positions=positions, band=0), **given)) == kept


def test_the_recent_sharpe_is_that_of_the_latest_third():
    found = candidates([1])
    latest = found.judged.values[-(260 // 3) :, 0]
    assert found.recent_sharpe(np.array([0])) == approx(
        latest.mean() / latest.std(ddof=1) * 52**0.5
    )


def test_where_nothing_is_eligible_the_best_ranked_is_still_listed():
    assert places(candidates([2, 1], eligible=False)) == [0]
    assert places(candidates([2, 1], eligible=[False, True])) == [1]
