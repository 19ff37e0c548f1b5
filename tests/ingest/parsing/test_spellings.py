"""A file as people save it gives the clean file's result, or a message that names the cause."""

import csv
import io

import polars as pl
import pytest

from tests.ingest.helpers import as_long, assert_same, column, load, record, refusal, returns

WIDE = returns(30, ["Alpha", "Müller"], scale=1500).with_columns(pl.col(pl.Float64).round(2))
FORMS = {
    "wide": WIDE,
    "long": as_long(WIDE).rename({"value": "pnl"}),
    "trades": as_long(WIDE)[::3].rename({"date": "exit_time", "value": "pnl"}),
    "roster": as_long(WIDE)[[14, 50]].select(
        "strategy", incubation_start="date", margin=(pl.col("value").abs() + 1000).round(2)
    ),
}


def swapped(text):
    return text.translate(str.maketrans(",.", ".,"))


def written(
    frame, number=str, date="%Y-%m-%d", separator=",", around="{}", encoding="utf-8", end="\n"
):
    def cell(value):
        if isinstance(value, str):
            return value
        return number(value) if isinstance(value, float) else value.strftime(date)

    text = io.StringIO()
    rows = [frame.columns, *(map(cell, row) for row in frame.rows())]
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return around.format(text.getvalue()).encode(encoding)


SPELLINGS = {
    "decimal comma": {"separator": ";", "number": lambda x: swapped(str(x))},
    "quoted decimal comma": {"number": lambda x: swapped(str(x))},
    "thousands": {"number": "{:,.2f}".format},
    "euros": {"separator": ";", "number": lambda x: swapped(f"{x:,.2f} €"), "encoding": "cp1252"},
    "spaces": {"separator": "\t", "number": lambda x: f"{x:,.2f}".replace(",", "\xa0")},
    "swiss": {"separator": ";", "number": lambda x: f"CHF {x:,.2f}".replace(",", "'")},
    "accounting": {"number": lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}"},
    "typographic minus": {"number": lambda x: str(x).replace("-", "\u2212")},
    "day first": {"date": "%d/%m/%Y"},
    "month first": {"date": "%m/%d/%y 4:00 PM"},
    "dots": {"date": "%d.%m.%Y"},
    "month name": {"date": "%a, %b %d, %Y"},
    "short month name": {"date": "%d-%b-%y"},
    "compact": {"date": "%Y%m%d"},
    "titles": {"around": "My book\nExported,2024-03-01\n\n{}"},
    "total": {"around": "{}\nTotal,,\n"},
    "blank rows": {"end": "\r\n,,\r\n"},
    "carriage returns": {"end": "\r"},
    "trailing separator": {"end": ",\n"},
    "byte order mark": {"encoding": "utf-8-sig"},
    "utf-16": {"encoding": "utf-16", "separator": "\t"},
    "windows": {"encoding": "cp1252"},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("form", FORMS)
def test_spellings(save, form, spelling):
    clean, path = FORMS[form], save(written(FORMS[form], **SPELLINGS[spelling]))
    if form == "roster":
        assert load(WIDE, path, unit="pnl").roster.equals(load(WIDE, clean, unit="pnl").roster)
    else:
        assert_same(load(path, unit="pnl"), load(clean, unit="pnl"))


def test_letter_case_of_headers(save):
    assert_same(load(save(FORMS["long"].rename(str.upper)), unit="pnl"), load(WIDE, unit="pnl"))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Прорыв канала", "cp1251"),
        ("移動平均のクロス", "cp932"),
        ("均线突破", "gbk"),
        ("Café crème", "cp1252"),
    ],
)
def test_code_pages(save, name, encoding):
    text = as_long(returns(30, [name, "b"])).write_csv()
    path = save(text.encode(encoding))
    assert name in load(path, encoding=encoding).names
    if encoding == "cp1252":
        assert name in load(path).names
    else:
        assert "line 2: the text is neither" in refusal(path)


def test_a_percent_sign_settles_the_unit(save):
    assert list(record(load(save(column(["1.5%", "-2 %", "0"]))), "a").values()) == [
        0.015,
        -0.02,
        0,
    ]
    assert "no % sign" in refusal(save(column(["1.5%", "0.02"])))


def test_dates_that_fit_both_orders(save):
    path = save(column([0.01, 0.02], ["01/02/2024", "05/03/2024"]))
    assert "`date_order`" in refusal(path)
    assert list(record(load(path, date_order="day_first"), "a")) == ["2024-02-01", "2024-03-05"]


def test_spacing_settles_the_order(save):
    firsts = [f"01/{month:02}/{year}" for year in (2022, 2023) for month in range(1, 13)]
    assert load(save(column([0.01, -0.02] * 12, firsts))).periods_per_year == 12


def test_two_orders_in_one_file_stop(save):
    assert "one order" in refusal(save(column([0.01, 0.02], ["13/01/2024", "01/14/2024"])))


def test_a_mark_that_could_be_either(save):
    path = save("date;a\n2024-01-02;1.250\n2024-01-03;-2.500\n")
    assert "`decimal_mark`" in refusal(path, unit="pnl")
    assert load(path, unit="pnl", decimal_mark="comma").values.ravel().tolist() == [1250, -2500]
    assert load(path, unit="pnl", decimal_mark="point").values.ravel().tolist() == [1.25, -2.5]


def test_unquoted_commas_in_numbers_stop(save):
    assert "no header" in refusal(save("date,a\n2024-01-02,1,250.5\n2024-01-03,20\n"), unit="pnl")


def test_a_column_of_notes_is_left_out_but_a_garbled_strategy_stops(save):
    assert load(save(returns().with_columns(Notes=pl.lit("week 3")))).names == ("a", "b", "c")
    assert "'12 bp' is not a number" in refusal(save(returns().with_columns(d=pl.lit("12 bp"))))


def test_a_column_of_totals_is_no_strategy(save):
    frame = returns().with_columns(Total=pl.sum_horizontal("a", "b", "c"))
    assert load(save(frame)).names == ("a", "b", "c")


def test_a_dollar_sign_settles_a_mark_for_thousands(save):
    path = save("date;a\n2024-01-02;$12,000\n2024-01-03;$1,500\n")
    assert load(path, unit="pnl").values.ravel().tolist() == [12_000, 1500]
