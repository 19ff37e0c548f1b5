"""A file that is cut off stops; a whole one needs no final line break."""

import gzip

import polars as pl
import pytest

from tests.ingest.helpers import as_long, assert_same, load, refusal, returns

FRAME = returns(30, ["alpha", "beta"])
LONG = as_long(FRAME)
TEXTS = {
    "wide": FRAME.write_csv(float_precision=6),
    "long": LONG.write_csv(float_precision=6),
    "names first": LONG["strategy", "date", "value"].write_csv(float_precision=6),
    "quoted": FRAME.write_csv(quote_style="always"),
    "european": FRAME.write_csv(
        separator=";", decimal_comma=True, date_format="%d.%m.%Y", float_precision=6
    ),
}


@pytest.mark.parametrize("form", TEXTS)
def test_a_cut_anywhere_in_the_last_row(save, form):
    text = TEXTS[form].rstrip()
    assert_same(load(save(text)), load(FRAME))
    for end in range(text.rindex("\n") + 2, len(text)):
        assert "line " in (message := refusal(save(text[:end])))
        assert "cut short" in message, text[:end][-30:]


def test_a_cut_in_a_number_of_full_precision(save):
    text = returns(30).with_columns(c=returns(30)["c"] / 7).write_csv()
    assert "cut short" in refusal(save(text[:-12]))


@pytest.mark.parametrize("ending", ["Total,0.1", "Copyright 2024 Some Bank", "\nSource: a desk"])
def test_a_total_or_a_note_may_end_the_file(save, ending):
    assert_same(load(save(TEXTS["wide"] + ending)), load(FRAME))


def test_rounded_numbers_seldom_look_cut(save):
    for seed in range(40):
        frame = returns(25, "a", seed)
        assert_same(load(save(frame.write_csv().rstrip())), load(frame))


def test_zero_bytes_in_place_of_the_rest(save):
    assert "cut short" in refusal(save(TEXTS["wide"] + "\0" * 50))


def test_a_cut_inside_a_character(save):
    assert "cut short" in refusal(save(TEXTS["wide"].encode("utf-16")[:-5]))


@pytest.mark.parametrize("name", ["x.parquet", "x.xlsx", "x.csv.gz"])
@pytest.mark.parametrize("share", [0.3, 0.99])
def test_packed_formats(save, name, share):
    data = save(FRAME, name.removesuffix(".gz")).read_bytes()
    data = gzip.compress(data) if name.endswith("gz") else data
    assert "cut short" in refusal(save(data[: int(share * len(data))], name))


@pytest.mark.parametrize("row", [10, -1])
@pytest.mark.parametrize("periods", [30, 20_000])
def test_a_row_that_has_lost_a_cell(save, row, periods):
    lines = returns(periods).write_csv().splitlines()
    lines[row] = lines[row].rpartition(",")[0]
    assert "incomplete, with 3 of 4 cells" in refusal(save("\n".join([*lines, ""])))


def test_a_program_may_leave_off_the_last_blanks(save):
    frame = FRAME.with_columns(beta=pl.when(pl.int_range(30).is_between(5, 27)).then("beta"))
    assert_same(load(save(frame.write_csv().replace(",\n", "\n"))), load(frame))
