"""A page's cells stand where a browser shows them."""

import pytest

from edgesieve.ingest.formats.webpage import table_rows
from tests.ingest.helpers import assert_same, load, refusal, returns


def page(frame):
    rows = [frame.columns, *frame.rows()]
    lines = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<html><table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table></html>"


@pytest.mark.parametrize(
    ("markup", "rows"),
    [
        ('<tr><td style="overflow:hidden">1<td class="hidden-xs">2', [["1", "2"]]),
        ('<tr><td title="hidden > 3">1<td style="visibility:hidden">2', [["1", "2"]]),
        ('<tr><td class="a hidden" colspan=8>x<td hidden>y<td>1', [["1"]]),
        ('<tr><td><span style="DISPLAY: none">007</span>1.5<sup>2</sup>', [["1.5"]]),
        ('<tr style="display:none"><td>1<tr><td>2', [["1"], ["2"]]),
        ("<tr><td>1<!-- <td>9</td> --><script>'<td>8'</script><td><b>2</b>.5", [["1", "2.5"]]),
        ("<TR><TD>13-03-2024<BR>100<TD>&minus;1&nbsp;000", [["13-03-2024 100", "\u22121 000"]]),
        ("<tr><td colspan=2>a<td>1", [["a", "", "1"]]),
        ("<tr><th rowspan=2>a<td>1<tr><td>2<tr><td>b", [["a", "1"], ["a", "2"], ["b"]]),
        ("<tr><td>a<td rowspan=2>5.00<td>1<tr><td>b<td>2", [["a", "5.00", "1"], ["b", "", "2"]]),
        ("<tr><td>Menu<td><table><tr><td>1<td>2</table>", [["1", "2"]]),
    ],
)
def test_cells(markup, rows):
    assert table_rows(f"<table>{markup}</table>".encode(), "x") == rows


def test_a_page_cut_anywhere_in_its_table_stops(save):
    text = page(returns(5))
    assert_same(load(save(text, "x.html")), load(returns(5)))
    for end in range(text.index("2024"), text.index("</table>"), 7):
        assert "cut short" in refusal(save(text[:end], "x.html"))
