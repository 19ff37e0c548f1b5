"""A zip file gives what a folder of its files would."""

import gzip
import io
import zipfile

import pytest

from tests.ingest.exports import text, tradingview
from tests.ingest.helpers import assert_same, found, load, refusal, returns


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_every_format_at_any_depth(save):
    frame = returns(names="abcd")
    files = {
        "book/a.CSV": frame["date", "a"].rename({"a": "return"}).write_csv(),
        "book/more/x.csv.gz": gzip.compress(frame["date", "b"].write_csv().encode()),
        "y.xlsx": save(frame["date", "c"], "y.xlsx").read_bytes(),
        "z.parquet": save(frame["date", "d"], "z.parquet").read_bytes(),
        "__MACOSX/book/._a.CSV": b"\0\5\26\7",
        "README.txt": "Monthly figures",
        "roster.csv": "strategy\na\n",
        "rules.py": "",
    }
    path = save(zipped(files), "in/book.zip")
    for entry in (path, path.parent):
        universe = load(entry)
        assert_same(universe, load(frame))
        assert [source.path for source in universe.sources] == [str(path)]


def test_a_platforms_export_is_named_after_its_own_file(save):
    path = save(zipped({"gold.csv": text(tradingview("2025"))}), "x.zip")
    assert load(path, incubation_start="all").names == ("gold",)


@pytest.mark.parametrize("pattern", ["x.zip", "p.csv", "x.zip/*.csv"])
def test_settings_for_an_archive_or_a_file_in_it(save, pattern):
    path = save(zipped({"p.csv": returns(scale=1).write_csv()}), "x.zip")
    assert "p.csv: the values" in refusal(path)
    given = load(path, files={pattern: {"unit": "percent"}})
    assert_same(given, load(returns(scale=1), unit="percent"))


def test_an_archive_beside_its_unpacked_file_counts_once(save):
    data = returns().write_csv()
    universe = load([save(data), save(zipped({"data.csv": data}), "x.zip")])
    assert_same(universe, load(returns()))
    assert found(universe, "same_file")


def test_an_archive_of_other_things_is_left_out_with_a_warning(save):
    other = save(zipped({"rules.py": "", "chart.png": ""}), "x.zip")
    assert "x.zip holds no records" in found(load([save(returns()), other]), "no_data")[0]
    assert "no observation" in refusal(other)


def test_refusals(save):
    whole = zipped({"a.csv": returns().write_csv()})
    locked = bytearray(whole)
    locked[whole.index(b"PK\1\2") + 8] |= 1
    for content, cause in [
        (whole[:-30], "cut short"),
        (whole[:60] + bytes(20) + whole[80:], "damaged"),
        (bytes(locked), "password"),
        (zipped({"inner.zip": whole}), "within another"),
        (zipped({"a.csv": b"0" * 70_000_000}), "once unpacked"),
    ]:
        assert cause in refusal(save(content, "x.zip"))
