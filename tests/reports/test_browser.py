"""The HTML report in a real browser: on a phone, on a desktop and without scripts."""

import pytest

from edgesieve.reports import write_report
from tests.reports.browser import chromium, visit
from tests.reports.support import records, select

MARKUP = ['<img src=x onerror="document.title=1">', "</script><b>bold</b>", "W" * 200]
NAMES = [*MARKUP, *(f"Breakout [@NQ-{bars}min] WF(3Y-1Y,U)" for bars in range(57))]
FRAMES = {
    "desktop": 'width="1280" height="800"',
    "phone": 'width="360" height="700"',
    "scriptless": 'width="1280" height="800" sandbox="allow-same-origin"',
}
SCRIPT = """
const all = (page, selector) => [...page.querySelectorAll(selector)];
const names = (page) => all(page, ".everyone summary").filter((name) => name.checkVisibility())
  .map((name) => name.textContent);
const found = {};
for (const name of ["desktop", "phone", "scriptless"]) {
  const page = frame(name), width = page.documentElement.clientWidth;
  const sheet = page.querySelector(".everyone .sheet"), shut = !sheet.checkVisibility();
  page.querySelector(".everyone summary").click();
  found[name] = {
    names: names(page),
    opens: shut && sheet.querySelector("svg").checkVisibility(),
    sheet: sheet.innerText,
    filters: page.querySelector(".filters").checkVisibility(),
    cutOff: page.documentElement.scrollWidth > width
      || all(page, ".stacked td").some((cell) => cell.getBoundingClientRect().right > width
        || cell.scrollWidth > cell.clientWidth + 1),
    leastType: Math.min(...all(page, "p, td, th")
      .map((text) => parseFloat(page.defaultView.getComputedStyle(text).fontSize))),
    injected: all(page, "img, summary b").length,
  };
}
const page = frame("desktop"), [search, tier] = page.querySelector(".filters").children;
const sort = (title) => {
  all(page, ".everyone button").find((head) => head.textContent === title).click();
  return names(page);
};
const enter = (field, value) => {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  return names(page);
};
found.byWeight = sort("Weight");
found.byWeightAgain = sort("Weight");
found.bySharpe = sort("Sharpe in record");
found.bySharpeAgain = sort("Sharpe in record");
found.byName = sort("Strategy");
found.searched = enter(search, "nq-5 BREAK");
enter(search, "");
found.rejected = enter(tier, "rejected");
return found;
"""


@pytest.fixture(scope="module")
def selection():
    chromium()
    return select(records([3.0] * 6 + [0.0] * 54, NAMES))


@pytest.fixture(scope="module")
def visited(selection, tmp_path_factory):
    return visit(
        write_report(selection, tmp_path_factory.mktemp("web"), pdf=False).parent, FRAMES, SCRIPT
    )


@pytest.mark.parametrize("screen", FRAMES)
def test_every_strategy_is_listed_as_text_and_opens(selection, visited, screen):
    seen, first = visited[0][screen], selection.strategies.row(0, named=True)
    assert seen["names"] == selection.strategies["strategy"].to_list()
    assert seen["opens"]
    assert first["reason"] in seen["sheet"]
    assert not seen["injected"]
    assert seen["filters"] == (screen != "scriptless")


@pytest.mark.parametrize("screen", FRAMES)
def test_nothing_is_cut_off_or_tiny(visited, screen):
    assert not visited[0][screen]["cutOff"]
    assert visited[0][screen]["leastType"] >= 12


def test_the_table_sorts_both_ways_with_blanks_last(selection, visited):
    seen, table = visited[0], selection.strategies
    sharpe = {name: round(ratio, 2) for name, ratio in table["strategy", "sharpe"].rows()}
    assert [sharpe[name] for name in seen["bySharpe"]] == sorted(sharpe.values(), reverse=True)
    assert [sharpe[name] for name in seen["bySharpeAgain"]] == sorted(sharpe.values())
    held = set(selection.holdings["strategy"])
    assert set(seen["byWeight"][: len(held)]) == set(seen["byWeightAgain"][: len(held)]) == held
    assert [name for name in seen["byName"] if name not in MARKUP] == NAMES[len(MARKUP) :]


def test_the_table_filters_by_name_and_tier(selection, visited):
    assert set(visited[0]["searched"]) == {name for name in NAMES if "@NQ-5" in name}
    assert set(visited[0]["rejected"]) == set(
        selection.strategies.filter(tier="rejected")["strategy"]
    )


def test_it_loads_nothing(visited):
    assert set(visited[1]) == {"/harness.html", "/report.html"}
