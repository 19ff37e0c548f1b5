"""Polars' splitting of a long file gives what splitting it row by row does."""

import polars as pl
import pytest

from edgesieve import InputError, read
from edgesieve.ingest.layouts import headers
from tests.ingest.helpers import as_long, returns

WIDE = returns(400, scale=300).with_columns(pl.col(pl.Float64).round(2))
TEXT = WIDE.write_csv()
EUROPEAN = WIDE.write_csv(separator=";", decimal_comma=True, date_format="%d.%m.%Y")
VERSIONS = as_long(WIDE).with_columns(
    pl.col("strategy").replace({"a": "1.10", "b": "1.1", "c": "2.05"})
)
FILES = {
    "plain": TEXT,
    "european": EUROPEAN,
    "late thousands": EUROPEAN + "01.01.2026;1.250;2,5;3,5\n",
    "titles and notes": f"My book\n\n{TEXT}\n,,,\nCopyright 2024\n",
    "a stray quotation mark above": f'A 5" title\n{TEXT}',
    "a stray quotation mark within": TEXT + '2026-01-01,"1.5,2.5,3.5\n2026-01-02,1.5,2.5,3.5\n',
    "spaces": TEXT.replace(",", ", ") + '2026-01-01, "1,250.50", , 3.5 \n',
    "a second table": f"{TEXT}\nYearly\ndate,a,b,c\n2024,1.5,2.5,3.5\n",
    "a repeated header": TEXT + "date,a,b,c\n2026-01-01,1.5,2.5,3.5\n",
    "a total": TEXT + "Total,1.5,2.5,3.5\n",
    "a late fault": TEXT + "2026-01-01,oops,NA,\n",
    "a late blank date": TEXT + ",1.5,2.5,3.5\n2026-01-01,1,2,3\n",
    "month names": WIDE.write_csv(date_format="%b %d %Y"),
    "names like numbers": VERSIONS.write_csv(),
    "an open trade": TEXT.replace("date,a,b,c", "exit_time,pnl,mae,mfe") + ",1.5,2.5,3.5\n",
}


def outcome(path):
    try:
        return read(path, unit="pnl").rows()
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("name", FILES)
def test_the_same_either_way(save, monkeypatch, name):
    path = save(FILES[name])
    quick = outcome(path)
    monkeypatch.setattr(headers, "from_even_text", lambda *_: None)
    assert quick == outcome(path)
