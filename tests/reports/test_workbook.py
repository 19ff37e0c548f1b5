"""The workbook, read back by another library."""

import subprocess
import sys
import zipfile

import polars as pl
from pytest import approx

from edgesieve.reports import WORKBOOK, workbook
from edgesieve.reports.views.report import Report
from tests.reports.support import records, select

NAMES = ["=1+1", "@SUM(A1)", "007", "https://example.com", "{=A1}", "<r>x</r>"]


def test_it_has_the_orders_the_holdings_and_every_strategy(demo, tmp_path):
    workbook.write_workbook(Report(demo), tmp_path / WORKBOOK)
    sheets = pl.read_excel(tmp_path / WORKBOOK, sheet_id=0)
    assert list(sheets) == ["Orders", "Holdings", "All strategies"]
    assert sheets["Orders"]["Change"].to_list() == approx(demo.trades["change"].to_list())
    assert set(sheets["Orders"]["As of"]) == {demo.as_of}
    assert sheets["Holdings"]["Cut level"].to_list() == approx(list(-demo.holdings["cut_level"]))
    assert sheets["Holdings"]["Weight"].to_list() == approx(demo.holdings["weight"].to_list())
    assert sheets["All strategies"]["Strategy", "To"].rows() == (
        demo.strategies["strategy", "last_date"].rows()
    )


def test_names_stay_text(tmp_path):
    workbook.write_workbook(Report(select(records([3.0] * len(NAMES), NAMES))), tmp_path / WORKBOOK)
    assert set(pl.read_excel(tmp_path / WORKBOOK, sheet_id=3)["Strategy"]) == set(NAMES)
    with zipfile.ZipFile(tmp_path / WORKBOOK) as parts:
        cells = b"".join(parts.read(name) for name in parts.namelist() if "worksheets/" in name)
    assert b"<f" not in cells
    assert b"hyperlink" not in cells


def test_it_says_what_it_leaves_out(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_STRATEGIES", 10)
    workbook.write_workbook(Report(demo), tmp_path / WORKBOOK)
    names = pl.read_excel(tmp_path / WORKBOOK, sheet_id=3)["Strategy"]
    assert (len(names), names[-1]) == (11, "8 more are in scores.csv.")


def test_without_the_pdf_the_rest_is_written_and_weasyprint_is_not_needed(tmp_path):
    program = (
        "import sys; sys.modules['weasyprint'] = None\n"
        "from edgesieve.reports import write_report\n"
        "from tests.reports.support import records, select\n"
        "print(write_report(select(records([3.0, 0.0])), sys.argv[1], pdf=False).name)"
    )
    root = __file__.rsplit("tests", 1)[0]
    printed = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path], cwd=root, text=True
    )
    assert printed.strip() == "report.html"
    assert {path.name for path in tmp_path.iterdir()} == {"report.html", WORKBOOK}
