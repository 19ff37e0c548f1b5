"""Bad input stops with every fault, its place and a remedy."""

import gzip
import io
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from edgesieve import InputError
from edgesieve.ingest import grid
from edgesieve.ingest.formats import files
from tests.ingest.helpers import as_long, assert_same, load, refusal, returns


def test_all_faults_at_once_with_file_strategy_and_date(save):
    wide = save("date,a,b\n2024-01-02,inf,0.01\n2024-01-03,0.01,oops\n2024-13-45,0,0\n", "wide.csv")
    long = save("date,strategy,value\n2024-01-02,c,0.01\n2024-01-02,c,0.02\n", "long.csv")
    message = refusal([wide, long], save("strategy,status\na,odd\n", "book.csv"))
    for fault in (
        "wide.csv, row 2, a, 2024-01-02: the value is infinite",
        "wide.csv, row 3, b, 2024-01-03: 'oops' is not a number",
        "wide.csv, row 4, a: '2024-13-45' is not a date",
        "long.csv, row 3, c, 2024-01-02: duplicate date",
        "book.csv, row 2: what does the `status` 'odd' mean",
    ):
        assert fault in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"date,a\n", "no rows"),
        (b"a,b\n0.1,0.2\n0.1,0.3\n", "no column of dates"),
        (b"date,a,a\n2024-01-02,0.01,0.02\n", "duplicate name"),
        (b"date,a\n2024-01-02,0.01\n2024-01-02,0.01\n", "duplicate date"),
        (b"date,a\n2024-01-02,0.01\n,0.02\n2024-01-04,0.03\n", "date is blank"),
        (b"date,a\n2024-01-02,\n", "no observation"),
        (b"date,a\n2024-01-02,0.01\n2024-01-03,1e300\n", "too large"),
        (b'date,a\n2024-01-02,"0.01\n2024-01-03,0.02\n', "never ends"),
        (b"name,2024-01-02,2024-01-03,2024-01-04\na,0.1,0.2,0.1\n", "Transpose"),
        (b"date,strategy,value\n2024-01-02,a,0.01\n2024-01-03,A,0.01\n", "one strategy"),
        (b"PAR1 and no more", "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
        (gzip.compress(b"date,a\n" * 99)[:30], "cut short"),
        (bytes(range(256)) * 9, "data.csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_causes(save, content, cause):
    message = refusal(save(content))
    assert "data.csv" in message
    assert cause in message


def test_missing_inputs(tmp_path):
    for path in (tmp_path, tmp_path / "none.csv", tmp_path / "*.csv"):
        assert "Check the path" in refusal(path)


def test_one_name_in_two_files(save):
    message = refusal([save(returns(), "x.csv"), save(returns(names="cd"), "y.csv")])
    assert "x.csv and" in message
    assert "y.csv: duplicate name" in message


def test_a_flood_of_faults_is_cut_short():
    assert len(refusal(as_long(returns()).with_columns(value=np.inf)).splitlines()) <= 60


@pytest.mark.parametrize(
    ("piece", "times"), [(b"0", 70_000_000), (b"x,y\n", 2_000_000), (b"<table>", 2_000_000)]
)
def test_a_small_gzip_that_unpacks_huge(save, piece, times):
    assert "for a file of its size" in refusal(save(gzip.compress(piece * times, 6), "x.csv.gz"))


@pytest.mark.parametrize(
    ("name", "piece", "times", "cause"),
    [
        ("xl/worksheets/sheet1.xml", " ", 70_000_000, "once unpacked"),
        ("xl/worksheets/sheet1.xml", '<c r="XFD1048576"><v>1</v></c>', 1, "cells"),
        ("xl/worksheets/sheet1.xml", '<c r="Z1048576"><v>1</v></c>', 1, "cells"),
        ("xl/worksheets/sheet1.xml", '<c t="s"><v>0</v></c>', 10_000, "once unpacked"),
        ("content.xml", "<table/>", 1, "Save it as .xlsx"),
    ],
)
def test_a_small_workbook_that_unpacks_huge(save, name, piece, times, cause):
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", f"<si><t>{'x' * 30_000}</t></si>")
        archive.writestr(name, piece * times)
    assert cause in refusal(save(book.getvalue(), "x.xlsx"))


def test_a_format_far_below_the_data_is_harmless(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "x.xlsx") as book:
        sheet = book.add_worksheet()
        returns().write_excel(book, sheet)
        sheet.write_blank(1_048_575, 200, None, book.add_format({"bold": True}))
    assert_same(load(tmp_path / "x.xlsx"), load(returns()))


def test_a_small_parquet_file_that_unpacks_huge(save):
    frame = returns(1).select(pl.all().repeat_by(2_000_000).explode())
    assert "for a file of its size" in refusal(save(frame, "x.parquet"))


def test_a_few_rows_that_would_make_a_huge_matrix():
    count = 30_000
    dates = np.datetime64("1930-01-01") + np.arange(count)
    frame = pl.DataFrame(
        {"date": dates, "strategy": [f"s{i}" for i in range(count)], "value": 0.01}
    )
    assert "dates times strategies" in refusal(frame)


@pytest.mark.parametrize(("module", "limit"), [(files, "MAX_TEXT_BYTES"), (grid, "MAX_ROWS")])
def test_limits(save, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 100)
    assert "limit of 100" in refusal(save(returns()))


def test_damage_never_gives_a_traceback(save):
    random, refused = np.random.default_rng(0), 0
    clean = [frame.write_csv().encode() for frame in (returns(8), as_long(returns(4)))]
    for attempt in range(150):
        data = bytearray(clean[attempt % 2])
        for place in random.integers(len(data), size=3):
            data[place] = random.choice(list(b',;"\n\0%-e9\xff'))
        try:
            load(save(bytes(data)))
        except InputError:
            refused += 1
    assert refused > 100
