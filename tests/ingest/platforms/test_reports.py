import io
import re
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter

import edgesieve
from edgesieve.ingest import platforms
from edgesieve.ingest.platforms.layout import Layout
from tests.ingest import exports as make
from tests.ingest.exports import DAILY, SECRET, page, text
from tests.ingest.helpers import found, load, record, refusal


def workbook(rows):
    """With a sheet of other things first, and with numbers as numbers."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"strings_to_numbers": True}) as book:
        book.add_worksheet("Performance").write_row(0, 0, ["Net profit", 1000.25])
        sheet = book.add_worksheet("Trades")
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    return data.getvalue()


def euros(amount):
    return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))


RUSSIAN = ("Чистая прибыль", "Общая прибыль", "Общий убыток")
EXPORTS = {
    "tradestation": text(make.tradestation()),
    "tradestation us": text(make.tradestation("%m/%d/%Y %I:%M:%S %p")),
    "tradestation list": text(make.tradestation()[3:-4]),
    "tradestation workbook": workbook(make.tradestation()),
    "multiwalk": text(make.multiwalk()),
    "ninjatrader 8": text(make.ninjatrader("8")),
    "ninjatrader 7": text(make.ninjatrader("7", str)),
    "ninjatrader german": text(make.ninjatrader("german", euros, "%d.%m.%Y %H:%M"), ";").encode(
        "cp1252"
    ),
    "ninjatrader taiwanese": text(make.ninjatrader("8", when="%Y/%m/%d 下午 %I:%M:%S")),
    "ninjatrader finnish": text(make.ninjatrader("8", euros, "%d.%m.%Y %H.%M.%S"), ";"),
    "ninjatrader french": text(make.ninjatrader("8", lambda x: euros(x)[:-1] + "$US"), ";"),
    **{f"tradingview {name}": text(make.tradingview(name)) for name in make.TRADINGVIEW},
    "tradingview workbook": workbook(make.tradingview("2025")),
    "tradingview columns moved": text(row[::-1] for row in make.tradingview("2025")),
    "tradingview month names": re.sub(
        r"2024-03-(\d\d)", r"Mar \1 2024", text(make.tradingview("2021"))
    ),
    "metatrader 4 from a browser": "<!-- saved from url -->" + page(make.metatrader4_test()),
    "metatrader 4 workbook": workbook([["Strategy Tester Report"], *make.metatrader4_test()]),
    "metatrader 4": page(make.metatrader4_test()),
    "metatrader 4 russian": page(make.metatrader4_test(RUSSIAN)).encode("cp1251"),
    "metatrader 4 polish": page(
        make.metatrader4_test(("Całkowity zysk", "Zysk", "Strata łączna"))
    ).encode("cp1250"),
    "metatrader 4 korean": page(make.metatrader4_test(("총 순이익", "총 이익", "총 손실"))).encode(
        "cp949"
    ),
    "metatrader 4 thai": page(make.metatrader4_test(("กำไรสุทธิ", "กำไร", "ขาดทุน"))).encode("cp874"),
    "metatrader 4 statement": page(make.metatrader4_statement()),
    "metatrader 5": page(make.metatrader5()).encode("utf-16"),
    "metatrader 5 russian": page(make.metatrader5(RUSSIAN, fee=True)).encode("utf-16"),
    "metatrader 5 workbook": workbook(make.metatrader5()),
    "metatrader 5 russian workbook": workbook(make.metatrader5(RUSSIAN)[1:]),
    "metatrader 5 spaced minus": page(make.metatrader5()).replace(">-", ">- "),
    "metatrader 5 text": text(make.metatrader5(), "\t"),
}


def read(save, content):
    return load(save(content, "x.csv"), incubation_start="all")


@pytest.mark.parametrize("name", EXPORTS)
def test_net_profit_by_day(save, name):
    universe = read(save, EXPORTS[name])
    assert universe.unit == "pnl"
    assert record(universe, "x") == pytest.approx(DAILY)
    assert bool(found(universe, "closed_trades")) == (name != "multiwalk")


@pytest.mark.parametrize(
    "content",
    [
        text(make.tradestation(still_open=["Sell", "Open"])),
        text(make.tradestation(still_open=["Open", "15/03/2024 16:00"])),
        text(make.tradingview("2021", still_open="Open")),
        text(make.tradingview("2025", still_open="2024-03-15 18:00")),
        text(make.tradingview("chinese", still_open="2024-03-15 18:00")),
        page(make.metatrader4_statement()),
    ],
    ids=range(6),
)
def test_open_trades_are_left_out_and_reported(save, content):
    universe = read(save, content)
    assert record(universe, "x") == pytest.approx(DAILY)
    assert "1 open trade left out" in found(universe, "open_trades")[0]


@pytest.mark.parametrize(
    "content",
    [
        text(make.tradestation()).replace("$1200.50", "$1100.50"),
        text(make.ninjatrader("8")).replace("($300.25)", "$300.25"),
        text(make.tradingview("2026")).replace("-300.25", "300.25"),
        page(make.metatrader4_test(RUSSIAN)[:-1]),
        page(make.metatrader5()).replace("1 208.50", "208.50"),
    ],
    ids=range(5),
)
def test_a_total_that_does_not_match_stops(save, content):
    message = refusal(save(content), incubation_start="all")
    assert "states a total of 1,000.25" in message
    assert SECRET not in message


def test_a_report_without_trades_shows_none_of_its_inputs(save):
    message = refusal(save(page(make.metatrader4_test()[:3]), "x.htm"))
    assert "no closed trade" in message
    assert SECRET not in message


def test_a_workbook_without_deals_is_not_read_by_its_other_tables(save):
    rows = [["Trade History Report"], ["Name:", SECRET], ["Time", "Profit"], ["2024.03.11", "5"]]
    assert "no closed trade" in refusal(save(workbook(rows), "x.xlsx"))


def test_flat_days_run_to_the_stated_end_or_the_runs(save):
    stated = save(text(make.tradestation(end=datetime(2024, 3, 20))), "x.csv")
    universe = load(
        [stated, save(EXPORTS["ninjatrader 8"], "y.csv"), save(EXPORTS["tradestation"], "z.csv")],
        incubation_start="all",
    )
    assert [max(record(universe, name))[-2:] for name in "xyz"] == ["20", "20", "15"]


def test_a_selection_needs_a_start_but_read_does_not(save):
    path = save(EXPORTS["tradestation"])
    assert "`incubation_start`" in refusal(path)
    assert edgesieve.read(path)["value"].sum() == 1000.25
    assert edgesieve.read(path, as_of="2024-03-14")["value"].to_list() == [1200.5, 0, -300.25, 0]


def test_profit_in_points_stops(save):
    assert "points" in refusal(save(text(make.ninjatrader("7", lambda _: 10))))


@pytest.mark.parametrize(("example", "name"), [(0, "parse"), (1, "ACME")])
def test_the_documented_examples_add_a_platform(save, monkeypatch, example, name):
    manual = (Path(__file__).parents[3] / "docs" / "platforms.md").read_text(encoding="utf-8")
    module = {"Layout": Layout}
    exec(re.findall(r"```python\n(.*?)```", manual, re.S)[example], module)
    monkeypatch.setattr(platforms, "PARSERS", [*platforms.PARSERS, module[name]])
    sample = re.search(r"```csv\n(.*?)```", manual, re.S)[1]
    assert list(record(read(save, sample), "x").values()) == [245.5, 0, -84.5]
