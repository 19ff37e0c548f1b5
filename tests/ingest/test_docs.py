import re
from pathlib import Path

import pytest

from tests.ingest.helpers import totals

PAGE = (Path(__file__).parents[2] / "docs/inputs.md").read_text(encoding="utf-8")


def test_the_examples_of_shapes_are_read(save):
    examples = re.findall(r"```csv\n(.*?)```", PAGE, re.DOTALL)
    found = [totals(save(text), unit="pnl" if "pnl" in text else None) for text in examples]
    two = {"breakout": 1.004 * 0.998 - 1, "carry": 0.001}
    expected = [two, two, {"breakout": 170}, {"data": 0.016}, {"Alpha": 0.0098, "Beta": -0.0001}]
    assert found == [pytest.approx(each, abs=2e-5) for each in [*expected, {"data": 0.0013}]]
