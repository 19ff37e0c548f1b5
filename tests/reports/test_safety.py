"""Users' text stays text, and the report depends on nothing outside itself."""

import socket
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader

from edgesieve.errors import EdgesieveError
from edgesieve.reports import formats, pdf, require_pdf
from edgesieve.reports.charts import style, vector
from edgesieve.text import chance
from edgesieve.universe import Source
from tests.reports.support import Page, html_only, printed, records, select

NAMES = ["<img src=x>", "$a_b_c$", "=1+1", "_hidden", "{{ 7 * 7 }}", "</style>&amp;", "Ελλάδα"]


def test_names_stay_text(tmp_path):
    selection = select(records([3.0] * len(NAMES), NAMES))
    source = Source("/home/someone/<script>.csv", "ab" * 32)
    report = printed(selection, tmp_path, sources=[source])
    assert "img" not in report.html.tags
    assert report.html.source.count("<script") == 1
    for name in NAMES:
        assert name in report.html.text
        assert name in report.pages[0]
    assert "<script>.csv" in report.pages[-1]
    assert "someone" not in report.html.source


def test_names_stay_text_in_a_chart():
    def lines(axes):
        for name in [*NAMES, "日経"]:
            axes.plot([0, 1], label=style.label(name))
        style.legend(axes)

    drawing = Page(vector.svg(lines, vector.HALF))
    assert "img" not in drawing.tags
    assert all(name in drawing.text for name in [*NAMES, "日経"])


def test_the_html_refers_to_nothing_outside_itself(demo_report):
    html = demo_report.html
    assert not {"link", "img", "image"} & html.tags
    links = [value for name, value in html.attributes if name.endswith(("href", "src"))]
    assert all(link.startswith("#") for link in links)
    assert "url(" not in html.source.replace("url(#", "")


def test_the_pdf_reads_no_file_and_fetches_nothing(tmp_path):
    Figure((1, 1)).savefig(tmp_path / "picture.png")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/picture.png"
        page = f'<img src="{(tmp_path / "picture.png").as_uri()}"><img src="{address}">'
        pdf.lay_out(page).write_pdf(tmp_path / "out.pdf")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not PdfReader(tmp_path / "out.pdf").pages[0].images


def test_the_same_selection_gives_the_same_html_in_any_thread_and_style(demo, demo_report):
    with (
        matplotlib.rc_context({"font.size": 30, "text.usetex": True}),
        ThreadPoolExecutor() as pool,
    ):
        assert pool.submit(html_only, demo).result().source == demo_report.html.source


def test_without_pango_the_error_names_the_remedy(monkeypatch, capsys):
    def missing(name):
        print("WeasyPrint could not import some external libraries")
        raise OSError("cannot load library 'libpango-1.0-0'")

    monkeypatch.setattr(pdf.importlib, "import_module", missing)
    with pytest.raises(EdgesieveError, match=r"Pango.*Install it with"):
        require_pdf()
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (formats.shorten("momentum lookback=250 skip=21", 18), "momentum lo…kip=21"),
        (formats.shorten("two\nlines"), "two lines"),
        (formats.clip("It lost 12,345. It made 67,890 more.", 28), "It lost 12,345."),
        (formats.clip("It lost 12,345 in all.", 12), "It lost…"),
        (chance(0.9999), ">99%"),
        (chance(0.9797), "97.9%"),
        (chance(0.0), "<1%"),
        (formats.brief(1250), "1.25k"),
        (formats.file_name(r"C:\exports\gold.csv"), "gold.csv"),
    ],
)
def test_formats(shown, expected):
    assert shown == expected
