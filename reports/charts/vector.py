"""A chart as SVG that can stand inside an HTML page."""

import io
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from markupsafe import Markup
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from edgesieve.reports.charts.style import styled

# The reader's own fonts: none is shipped or fetched.
FONTS = "Helvetica Neue, Arial, Liberation Sans, DejaVu Sans Condensed, sans-serif"
_XLINK = "{http://www.w3.org/1999/xlink}href"


class Size(NamedTuple):
    """In points, with the margins that hold tick labels, axis labels and the legend."""

    width: float
    height: float
    left: float = 36
    bottom: float = 28
    top: float = 16
    right: float = 8


FULL, HALF, THIRD = Size(504, 130), Size(243, 130), Size(158, 120, left=30)
DATED = HALF._replace(bottom=16)  # for dates, which need no label


def svg(draw: Callable[..., None], size: Size, *data: Any) -> Markup:
    """`draw(axes, *data)`. The same drawing always gives the same text."""
    width, height, left, bottom, top, right = size
    with styled():
        figure = Figure((width / 72, height / 72))
        inner = (width - left - right) / width, (height - bottom - top) / height
        axes = figure.add_axes((left / width, bottom / height, *inner))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        draw(axes, *data)
        text = io.StringIO()
        FigureCanvasSVG(figure).print_svg(text)  # type: ignore[no-untyped-call]
    return _inline(text.getvalue(), "chart wide" if width > HALF.width else "chart")


def _inline(document: str, classes: str) -> Markup:
    """Without bare groups and inline CSS, which WeasyPrint is slow to read and warns about."""
    source = ElementTree.fromstring(document)
    root = ElementTree.Element("svg", {"class": classes, "viewBox": source.attrib["viewBox"]})
    root.attrib |= {"font-family": FONTS, "stroke-linejoin": "round"}
    root.extend(_content(source, prefix=f"c{zlib.crc32(_drawing(document)):x}"))
    return Markup(ElementTree.tostring(root, "unicode"))


def _drawing(document: str) -> bytes:
    """What follows the metadata, which holds the time."""
    return document.partition("</metadata>")[2].encode()


def _content(parent: ElementTree.Element, prefix: str) -> Iterator[ElementTree.Element]:
    """`prefix` keeps one chart's identifiers apart from those of the others on the page."""
    for old in parent:
        tag = old.tag.rpartition("}")[2]
        if tag == "g" and not old.attrib.keys() - {"id"}:
            yield from _content(old, prefix)
        elif tag not in ("metadata", "style"):
            new = ElementTree.Element(tag, _attributes(old, prefix))
            new.text = (old.text or "").strip()
            new.extend(_content(old, prefix))
            yield new


def _attributes(element: ElementTree.Element, prefix: str) -> dict[str, str]:
    attributes = dict(element.attrib)
    rules = [rule.split(":", 1) for rule in attributes.pop("style", "").split(";") if rule.strip()]
    attributes |= {name.strip(): value.strip() for name, value in rules}
    attributes.pop("font-family", None)
    if "id" in attributes:
        attributes["id"] = prefix + attributes["id"]
    if _XLINK in attributes:
        attributes["href"] = attributes.pop(_XLINK).replace("#", f"#{prefix}")
    return {
        name: " ".join(value.replace("url(#", f"url(#{prefix}").split())
        for name, value in attributes.items()
    }
