"""Invented numbers in the layouts of real files. Each answer was added up from the file's cells."""

import numpy as np
import pytest

import edgesieve
from tests.ingest.helpers import refusal
from tests.ingest.platforms.samples import SAMPLES


@pytest.mark.parametrize(
    ("file", "total", "first", "last"),
    [
        ("amibroker_trades.html", 4.5, 14, 20),
        ("freqtrade.json", 23.5, 14, 17),
        ("ib_activity.csv", 60, 14, 29),
        ("ib_flex_sections.csv", 17, 14, 29),
        ("mql5_signal.csv", 56.6, 14, 20),
        ("mt5_cents.html", 11.25, 13, 19),
        ("mt5_equity_graph.csv", 150, 13, 15),
        ("mt5_interest.html", 975, 13, 19),
        ("mt5_utf16.xlsx", 116, 14, 18),
        ("myfxbook.csv", 28.3, 14, 20),
        ("ninjatrader_periods.csv", 325, 14, 20),
        ("option_omega.csv", 94, 14, 18),
    ],
)
def test_money_on_every_trading_day(file, total, first, last):
    frame = edgesieve.read(SAMPLES / file)
    assert frame["value"].sum() == pytest.approx(total)
    days = np.arange(f"2024-03-{first}", f"2024-03-{last + 1}", dtype="datetime64[D]")
    is_crypto = file == "freqtrade.json"
    np.testing.assert_array_equal(frame["date"], days[np.is_busday(days) | is_crypto])
    assert set(frame["strategy"]) == {"Example" if is_crypto else file.partition(".")[0]}


@pytest.mark.parametrize(
    ("file", "unit", "growth", "periods"),
    [
        ("ib_portfolioanalyst.csv", None, 1.02 * 0.99 * 1.03 * 1.005, 4),
        ("lean.json", None, 1.015, 2),
        ("mt5_equity_graph.csv", "equity", 1.03, 3),
        ("mt5_equity_graph.csv", "return", 1.03, 3),
    ],
)
def test_returns(file, unit, growth, periods):
    values = edgesieve.read(SAMPLES / file, unit=unit)["value"]
    assert ((1 + values).product(), len(values)) == (pytest.approx(growth), periods)


@pytest.mark.parametrize("unit", [None, "pnl", "percent", "return", "cumulative_pnl"])
def test_no_setting_makes_ticks_money(unit):
    message = refusal(SAMPLES / "ninjatrader_ticks.csv", unit=unit)
    assert "ticks" in message
    assert "`unit`" not in message


def test_a_flex_query_without_dated_results_says_what_to_add():
    assert "Add the section Trades" in refusal(SAMPLES / "ib_flex.xml")
