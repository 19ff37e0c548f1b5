"""What is written in any known way is read back; what is not, never raises."""

from datetime import date, datetime

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from edgesieve import InputError
from edgesieve.ingest.parsing.clock import instants, split_clock
from edgesieve.ingest.parsing.dates import parse_dates, readings
from edgesieve.ingest.parsing.figures import figure
from edgesieve.ingest.parsing.numbers import parse_numbers
from edgesieve.settings.reading import Format

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
STAMPS = st.lists(
    st.datetimes(datetime(2002, 1, 1), datetime(2029, 12, 31)), min_size=1, max_size=8
)
PLAIN_DATES = ["%Y-%m-%d", "%Y.%m.%d", "%Y/%m/%d", "%d %B %Y", "%d-%b-%y", "%a, %b %d, %Y"]
CLOCKS = [" %H:%M:%S", "T%H:%M:%S.%fZ", " %I:%M:%S %p", " %H:%M:%S-05:00"]
CENTS = st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8)
NEGATIVES = ["-{}", "({})", "{}-", "\u2212{}"]
AROUND = ["{}", "${}", "{} €", "CHF {}", "{}%"]
MARKS = [("", "."), (",", "."), ("'", "."), (" ", "."), ("", ","), (".", ","), ("\xa0", ",")]
NOISE = st.lists(st.none() | st.text("0123456789-/.,: %$()eEQTjan٣²", max_size=20), max_size=6)


def read_dates(cells, **given):
    return parse_dates(pl.Series(cells, dtype=pl.String), "x", Format(**given)).tolist()


@quick
@given(STAMPS, st.sampled_from(PLAIN_DATES), st.sampled_from(["", *CLOCKS]))
def test_dates_come_back(stamps, day, clock):
    assert read_dates([f"{s:{day}{clock}}" for s in stamps]) == [s.date() for s in stamps]


@quick
@given(STAMPS, st.sampled_from("/.-"), st.sampled_from(["day_first", "month_first"]))
def test_the_order_of_day_and_month_is_never_guessed_wrong(stamps, mark, order):
    pattern = ("%d/%m/%Y" if order == "day_first" else "%m/%d/%Y").replace("/", mark)
    cells, days = [f"{s:{pattern}}" for s in stamps], [s.date() for s in stamps]
    assert read_dates(cells, date_order=order) == days
    try:
        assert read_dates(cells) == days
    except InputError:
        assert all(day.day <= 12 for day in days)


@quick
@given(STAMPS, st.sampled_from([1, 1000, 10**6, 10**9]))
def test_unix_time_and_serial_numbers(stamps, scale):
    days = [s.date() for s in stamps]
    seconds = [int((s - datetime(1970, 1, 1)).total_seconds()) for s in stamps]
    assert read_dates([str(n * scale) for n in seconds]) == days
    assert read_dates([f"{(day - date(1899, 12, 30)).days}.75" for day in days]) == days


@quick
@given(STAMPS, st.sampled_from(PLAIN_DATES), st.sampled_from(CLOCKS))
def test_instants_keep_the_order_of_time(stamps, day, clock):
    stamps = sorted({s.replace(microsecond=0) for s in stamps})
    days, times = split_clock(pl.Series([f"{s:{day}{clock}}" for s in stamps]))
    assert (np.diff(instants(parse_dates(days, "x", Format()), times)) > 0).all()


@quick
@given(NOISE)
def test_a_column_of_any_text_is_read_as_its_cells_are(cells):
    try:
        days = read_dates(cells, date_order="day_first")
    except InputError as error:
        assert "one order" in str(error)
    else:
        assert all(d in readings(cell or "") for d, cell in zip(days, cells, strict=True) if d)


@quick
@given(
    CENTS,
    st.sampled_from(MARKS),
    st.sampled_from(NEGATIVES),
    st.sampled_from(AROUND),
    st.sampled_from(",;\t"),
)
def test_amounts_come_back(cents, marks, negative, around, separator):
    def written(amount):
        digits = f"{abs(amount) // 100:,}".replace(",", marks[0])
        text = around.format(f"{digits}{marks[1]}{abs(amount) % 100:02}")
        return negative.format(text) if amount < 0 else text

    found = parse_numbers(pl.Series([*map(written, cents), None]), "x", Format(), separator)
    assert found.values[:-1].tolist() == [amount / 100 for amount in cents]
    assert np.isnan(found.values[-1]) and not found.bad.any()
    assert found.percent[:-1].all() == ("%" in around)


@quick
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_floats_come_back_exactly(values):
    cells = pl.Series(list(map(repr, values)))
    assert parse_numbers(cells, "x", Format(), ",").values.tolist() == values


@quick
@given(NOISE)
def test_any_text_is_a_number_a_blank_or_marked_bad(cells):
    found = parse_numbers(pl.Series(cells, dtype=pl.String), "x", Format(decimal_mark="point"))
    for cell, value, bad in zip(cells, found.values, found.bad, strict=True):
        assert not bad or np.isnan(value)
        if any(char.isdigit() for char in cell or ""):
            assert bad or not np.isnan(value)


@quick
@given(st.lists(st.sampled_from(["net", "pnl", "(", ")", "%", "usd", "x", "log", "_", "in", "r"])))
def test_any_header_is_a_figure_or_a_name(words):
    found = figure(header := " ".join(words))
    assert found.kind or found.subject == header
