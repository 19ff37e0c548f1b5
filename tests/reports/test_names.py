"""Shortening keeps what tells names apart."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgesieve.demo import futures
from edgesieve.reports.names import WIDTH, ShortNames

TAIL = "Inputs(Len,Stop) Fit(NP/AvgDD,PMx)"


def test_the_futures_demo_keeps_each_market_and_bar_size():
    names = futures.generate()[1]["strategy"].to_list()
    short = ShortNames(names)
    assert all(name.split()[3] in short(name) and name[:7] in short(name) for name in names)


@pytest.mark.parametrize(
    "pattern",
    [
        "2024-03 Breakout v2 [@NQ-719min] WF({}Y-{}Y,U) " + TAIL,
        "cross_sectional_momentum_lookback={}_holding_period={}_rebalance=monthly",
        "AVeryLongNameWithoutAnySeparators{}InTheMiddleOfIt{}AndThenSomeMoreWords",
    ],
)
def test_the_parameters_of_a_sweep_survive(pattern):
    grid = list(product((11, 12, 13), (57, 58)))
    short = ShortNames(pattern.format(*point) for point in grid)
    for first, second in grid:
        shown = short(pattern.format(first, second))
        assert str(first) in shown and str(second) in shown and len(shown) <= WIDTH


def test_twins_among_many_keep_the_common_word_that_parts_them():
    names = [
        f"20{n}-03 Breakout{n} [@NQ-{n}0min] WF({window}) {TAIL}"
        for n, window in product(range(10, 30), ("3Y-1Y,U", "5Y-2Y,A"))
    ]
    short = ShortNames(names)
    assert all(name.split()[3] in short(name) for name in names)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.text("aB1 _\n…", min_size=1, max_size=5), max_size=12), st.integers(0, 40))
def test_different_names_never_print_alike(middles, padding):
    names = [f"{'W' * padding}{middle}{'W' * padding}" for middle in middles]
    shown = list(map(ShortNames(names), names))
    assert len(set(shown)) == len(names)
    assert all(len(name) <= WIDTH and name.isprintable() for name in shown)


def test_dates_are_written_one_way_unless_they_are_part_of_a_name():
    said = ShortNames(["Gold 2024-03-01"]).within(
        "Gold 2024-03-01 ends on 2026-10-29, not 2026-13-45."
    )
    assert said == "Gold 2024-03-01 ends on 29 Oct 2026, not 2026-13-45."


def test_a_label_stands_for_the_name_in_sentences_too():
    one, other = f"Gold {TAIL} 1", f"Gold {TAIL} 12"
    short = ShortNames([one, other, "1", "Plain"], {one: "Gold fast", other: "Gold slow", "1": "X"})
    assert (short(one), short("1"), short("Plain")) == ("Gold fast", "X", "Plain")
    assert short.within(f"{other} beats {one}, 1 time.") == "Gold slow beats Gold fast, 1 time."
