"""Matplotlib's SVG, made fit to stand inside an HTML page."""

import zlib
from collections.abc import Iterator
from xml.etree import ElementTree

from markupsafe import Markup

# The reader's own fonts: none is shipped or fetched.
FONTS = "Helvetica Neue, Arial, Liberation Sans, DejaVu Sans Condensed, sans-serif"
_XLINK = "{http://www.w3.org/1999/xlink}href"


def inline(document: str) -> Markup:
    """Without bare groups and inline CSS, which WeasyPrint is slow to read and warns about."""
    source = ElementTree.fromstring(document)
    root = ElementTree.Element("svg", {"class": "chart", "viewBox": source.attrib["viewBox"]})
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
