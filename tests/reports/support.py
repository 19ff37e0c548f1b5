"""Generated selections, and reports read back from their files."""

from html.parser import HTMLParser
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl
from pypdf import PdfReader

import edgesieve
from edgesieve.reports import write_report


def records(sharpes, names=None, days=756):
    """Independent daily returns with these true annual Sharpe ratios."""
    noise = np.random.default_rng(0).standard_normal((days, len(sharpes)))
    values = 0.006 * (noise + np.asarray(sharpes) / np.sqrt(252))
    names = names or [f"variant {place:04d}" for place in range(len(sharpes))]
    dates = np.busday_offset(np.datetime64("2026-12-31"), np.arange(1 - days, 1))
    return pl.DataFrame({"date": dates, **dict(zip(names, values.T, strict=True))})


def select(data, trials="all", **settings):
    settings = {"risk_free": 0, "benchmark": "cash"} | settings
    answers = {"benchmark": "cash"} | ({} if settings.get("unit") == "pnl" else {"risk_free": 0})
    return edgesieve.select(data, trials=trials, samples=100, blocks=8, **answers | settings)


class Pages(list):
    """The text of each page of a PDF. Spaces are dropped, since extraction guesses at them."""

    def __init__(self, path):
        super().__init__(Text(page.extract_text()) for page in PdfReader(path).pages)

    @property
    def text(self):
        return Text("".join(self))


class Text(str):
    def __new__(cls, text):
        plain = text.replace("\N{LATIN SMALL LIGATURE FI}", "fi")
        return super().__new__(cls, "".join(plain.split()))

    def __contains__(self, phrase):
        return super().__contains__(Text(phrase))


class Page(HTMLParser):
    """An HTML file's tags, attributes and text."""

    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes, self.pieces = source, set(), [], []
        self.feed(source)
        self.text = Text("".join(self.pieces))

    @property
    def first(self):
        """The text of page one."""
        return Text(self.text.partition("thisisnotinvestmentadvice")[0].rpartition("}")[2])

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.pieces.append(data)


class Report(NamedTuple):
    pages: Pages
    html: Page


def printed(selection, folder, **parts):
    path = write_report(selection, folder, **parts)
    return Report(Pages(path), Page(path.with_suffix(".html").read_text("utf-8")))


def html_only(selection, **parts):
    with TemporaryDirectory() as folder:
        return Page(write_report(selection, folder, pdf=False, **parts).read_text("utf-8"))


def least_type(path):
    """The size of the smallest type on page one, in points."""
    sizes = []

    def note(text, matrix, text_matrix, font, size):
        sizes.extend([size * abs(matrix[0] * text_matrix[0])] * bool(text.strip()))

    PdfReader(path).pages[0].extract_text(visitor_text=note)
    return min(sizes)
